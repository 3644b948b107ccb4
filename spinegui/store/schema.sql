-- Format version 3. Coordinates are little-endian float64 x, y pairs in image pixels.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE films (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,          -- as the source had it; the id may carry a number to make it distinct
    subject TEXT NOT NULL,
    facing TEXT,
    image TEXT,                  -- absolute path
    relative_image TEXT,         -- from the collection's folder, for when both have moved
    image_name TEXT,             -- known even if the image was never found
    fingerprint TEXT,
    embedded INTEGER NOT NULL,
    width INTEGER,
    height INTEGER,
    pixel_width REAL NOT NULL,
    pixel_height REAL NOT NULL,
    unit TEXT NOT NULL,
    turns INTEGER NOT NULL,
    flipped INTEGER NOT NULL,
    attributes TEXT NOT NULL,    -- a JSON object
    patient TEXT,                -- keyed hash of its DICOM header's patient; empty for none, NULL if not read
    header TEXT,                 -- a JSON object: age and sex from that header, which `attributes` overrides
    origin TEXT,                 -- digest of where its outlines came from
    outlined INTEGER,            -- set once the networks have been run on it
    reason TEXT,                 -- why they gave nothing searchable, until a person has seen to it
    negative INTEGER NOT NULL DEFAULT 0, -- its image has bone dark, and is inverted whenever it is read
    numbered INTEGER NOT NULL DEFAULT 0, -- a person has given levels, which outlining it again keeps
    by_level TEXT                -- JSON: level to the attributes that a table gave to whichever body has it
);
CREATE INDEX films_by_content ON films (fingerprint) WHERE fingerprint NOT NULL;
CREATE INDEX films_by_patient ON films (patient) WHERE patient != '';
CREATE INDEX films_to_review ON films (id) WHERE reason NOT NULL;

CREATE TABLE pictures (film TEXT PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE shapes (
    id TEXT PRIMARY KEY,
    film TEXT NOT NULL,
    level TEXT,                  -- empty when a user has taken it away
    source TEXT NOT NULL,
    excluded TEXT,               -- the reason
    attributes TEXT NOT NULL,    -- a JSON object
    imported TEXT,               -- digest of the outline in the file that it came from
    corrected INTEGER NOT NULL,  -- bit n - 1 is set when a user has placed landmark n
    landmarks BLOB NOT NULL,
    outline BLOB NOT NULL,
    review TEXT NOT NULL DEFAULT 'checked',
    reason TEXT,                 -- why it is doubtful: a code of records/doubts.py, or a file's own words
    doubt REAL,
    body_fingerprint TEXT,       -- see identity/fingerprints.py; kept once the outline is no longer the first
    corners INTEGER NOT NULL DEFAULT 0, -- which are unclear, and which a person has settled: see corners.py
    first_place TEXT,            -- JSON: where its first outline lay, once it has been edited
    set_aside TEXT,              -- JSON: the grades of a corner or a bone that it does not have now
    given BLOB                   -- the six landmarks that its file gave beside the outline; NaN where that is edited
);
CREATE INDEX shapes_by_film ON shapes (film, level, id);
CREATE INDEX shapes_to_review ON shapes (film, review, doubt, excluded) WHERE review != 'checked';
CREATE INDEX shapes_with_grades_set_aside ON shapes (id) WHERE set_aside NOT NULL;

-- What a user has deleted, so that importing its file again does not bring it back.
CREATE TABLE deleted (
    kind TEXT NOT NULL,          -- film or shape
    id TEXT NOT NULL,            -- digest of a shape's id or a film's name, which may be a patient's
    imported TEXT NOT NULL,      -- a shape's digest, or a film's fingerprint
    PRIMARY KEY (id, kind, imported)
) WITHOUT ROWID;

-- Where deleted shapes lay, so that outlining the film again does not bring them back.
CREATE TABLE deleted_places (
    film TEXT NOT NULL,
    x REAL NOT NULL,
    y REAL NOT NULL,
    side REAL NOT NULL,
    PRIMARY KEY (film, x, y, side)
) WITHOUT ROWID;

CREATE TABLE grades (
    shape TEXT NOT NULL,
    corner TEXT NOT NULL,        -- superior, inferior, or empty for the whole shape
    rater TEXT NOT NULL,
    name TEXT NOT NULL,
    value,                       -- NULL: withdrawn, which must reach a colleague's copy too
    time TEXT NOT NULL,          -- ISO 8601, UTC
    PRIMARY KEY (shape, corner, rater, name)
) WITHOUT ROWID;

CREATE TABLE queries (
    name TEXT PRIMARY KEY,
    query TEXT NOT NULL,         -- JSON
    marks TEXT NOT NULL,         -- JSON: shape id to true (right) or false (wrong)
    outline TEXT NOT NULL,       -- digest of the query's outline when it was saved
    time TEXT NOT NULL,
    other_marks TEXT NOT NULL DEFAULT '[]'  -- JSON: [spans, marks] for each other part that was judged
);

-- Networks taught on this collection.
CREATE TABLE models (name TEXT PRIMARY KEY, data BLOB NOT NULL);

-- Digests of the paths and contents of the files that were imported, which no export may replace.
CREATE TABLE sources (mark TEXT PRIMARY KEY) WITHOUT ROWID;

-- One for each row of films, pictures, shapes, grades, queries and models: see checksums.py.
CREATE TABLE checksums (
    kind TEXT NOT NULL,          -- the table
    id TEXT NOT NULL,
    value INTEGER NOT NULL,
    PRIMARY KEY (kind, id)
) WITHOUT ROWID;

-- The last row names the collection's state. Its token tells apart copies that have gone separate
-- ways, and the rows after a state are the shapes and films that have changed since.
CREATE TABLE changes (
    number INTEGER PRIMARY KEY,
    token INTEGER NOT NULL DEFAULT (random()),
    shape TEXT,
    film TEXT
);

CREATE TRIGGER shape_added AFTER INSERT ON shapes
BEGIN INSERT INTO changes (shape, film) VALUES (new.id, new.film); END;
CREATE TRIGGER shape_changed AFTER UPDATE ON shapes
BEGIN INSERT INTO changes (shape, film) VALUES (new.id, new.film); END;
CREATE TRIGGER shape_deleted AFTER DELETE ON shapes
BEGIN INSERT INTO changes (shape, film) VALUES (old.id, old.film); END;
CREATE TRIGGER grade_added AFTER INSERT ON grades
BEGIN INSERT INTO changes (shape) VALUES (new.shape); END;
CREATE TRIGGER grade_deleted AFTER DELETE ON grades
BEGIN INSERT INTO changes (shape) VALUES (old.shape); END;
CREATE TRIGGER film_added AFTER INSERT ON films
BEGIN
    INSERT INTO changes (film) VALUES (new.id);
    INSERT INTO changes (shape) SELECT id FROM shapes WHERE film = new.id;
END;
CREATE TRIGGER film_changed AFTER UPDATE ON films
BEGIN
    INSERT INTO changes (film) VALUES (new.id);
    INSERT INTO changes (shape) SELECT id FROM shapes WHERE film = new.id
        AND (old.subject, old.facing, old.pixel_width, old.pixel_height, old.unit, old.turns, old.attributes,
            old.fingerprint, old.header, old.negative)
        IS NOT (new.subject, new.facing, new.pixel_width, new.pixel_height, new.unit, new.turns, new.attributes,
            new.fingerprint, new.header, new.negative);
END;
CREATE TRIGGER film_deleted AFTER DELETE ON films
BEGIN INSERT INTO changes (film) VALUES (old.id); END;
