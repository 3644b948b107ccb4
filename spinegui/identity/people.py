"""Whether the subjects of several collections are the same person.

It is known from an image that both have, from the codes of a pack, and from a DICOM header that can still be read.
A name that two collections share is only a hint, since every study has a subject 2.
"""

from collections.abc import Sequence

import numpy as np

from spinegui.formats.discovery.own_exports import is_code
from spinegui.identity.patients import Headers, header_of, is_generated_subject
from spinegui.records import Array
from spinegui.store.rows import code_of
from spinegui.store.store import IN_LIST, Store, listed


def has_codes(store: Store) -> bool:
    """True for a pack, and for a collection that has taken in a coded export."""
    return bool(store.select("SELECT 1 FROM shapes WHERE id GLOB ? LIMIT 1", ("X" + "[0-9a-f]" * 14,)))


def number_people(
    stores: Sequence[Store],
    owners: Array,
    subjects: Array,
    names: Sequence[str],
    images: Array,
    by_name: Array,
) -> Array:
    """Give each of n shapes a number that is equal for one person's.

    The arrays are (n,): each shape's place in `stores`, its subject's place in `names`, a number for its image or -1,
    and whether its subject is to be taken for any other of that name.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # The nodes of a graph: each collection's subjects, then the names, then the images.
    people, first_name = owners * len(names) + subjects, len(stores) * len(names)
    first_image = first_name + len(names)
    codes = {name: n for n, name in enumerate(names) if is_code(name)}
    is_unique = np.array([name in codes or is_generated_subject(name) for name in names], bool)
    named, pictured = by_name | is_unique[subjects], images >= 0
    links = [
        np.stack([people[named], first_name + subjects[named]], 1),
        np.stack([people[pictured], first_image + images[pictured]], 1),
    ]
    secrets = [store.secret for store in stores]
    for person in np.unique(people).tolist() if codes else ():
        owner, subject = divmod(person, len(names))
        if (code := code_of(secrets[owner], names[subject])) in codes:
            links.append(np.array([[person, first_name + codes[code]]]))
    starts, ends = np.concatenate(links).T
    size = first_image + images.max(initial=-1) + 1
    graph = coo_array((np.ones(len(starts), bool), (starts, ends)), (size, size))
    return connected_components(graph, directed=False)[1][people]


def subjects_by_header(store: Store, subject: str, other: Store) -> tuple[list[str], bool]:
    """Find the subjects of `other` whose DICOM headers name this subject's patient.

    Also returns whether that settles it, as it does if a header could be read and all films of `other` have one.
    The stored codes cannot be compared, since each collection keys them with its own secret.
    """
    rows = store.select("SELECT * FROM films WHERE patient != '' AND subject = ?", (subject,))
    infos = [info for row in rows if (info := header_of(row, store.path.parent))]
    if not infos:
        return [], False
    films = listed(Headers(other).films_of(infos))
    found = other.select(f"SELECT DISTINCT subject FROM films WHERE id {IN_LIST}", films)
    unknown = other.select("SELECT 1 FROM films WHERE coalesce(patient, '') = '' LIMIT 1")
    return [row[0] for row in found], not unknown
