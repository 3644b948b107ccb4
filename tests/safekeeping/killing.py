"""A program that kills workers at random moments, and checks the collection after each.

It forks, so that each worker starts with its code loaded. That is safe only in a process with no
threads of Qt or polars, so the tests run it as a program, and it imports records and not tables.
"""

import os
import random
import shutil
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from spinegui import Collection
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.table.index.index_file import index_folder
from tests.contents import contents, rebuilt, searchable
from tests.making import body, column


def add_films(study, prefix, count):
    films = [FoundFilm(f"{prefix}{n}", Path("simulated"), facing="right") for n in range(count)]
    shapes = [
        FoundShape(film, outline, level=level, source="simulated")
        for n, film in enumerate(films)
        for level, outline in column((ord(prefix), n)).items()
    ]
    study.add(Found(films, shapes))


def build_index(study):
    shutil.rmtree(index_folder(study.path), ignore_errors=True)
    with Collection.open(study.path) as fresh:
        fresh.table()


STEPS = [
    ("import", lambda study: add_films(study, "B", 8)),
    ("edit", lambda study: study.edit.set_outline("A0_L2", body(1, (120, 180)))),
    ("index", build_index),
    ("edit", lambda study: study.edit.set_facing("A1", "left")),
    ("edit", lambda study: study.edit.delete_film("B3")),
    ("edit", lambda study: study.history.undo()),
    ("edit", lambda study: study.edit.add_shape("A0", body(2, (120, 480)))),
    ("import", lambda study: add_films(study, "C", 8)),
    ("index", build_index),
]


def fresh_copy(folder):
    shutil.rmtree(folder / "work", ignore_errors=True)
    return shutil.copytree(folder / "start", folder / "work") / "study.spine"


def kill_a_worker(path, step, delay):
    """Kills it `delay` seconds into that step. Returns how many steps it had acknowledged."""
    reader, writer = os.pipe()
    if not (worker := os.fork()):
        try:
            with Collection.open(path) as study:
                for _, work in STEPS:
                    os.write(writer, b"[")
                    work(study)
                    os.write(writer, b"]")
        finally:
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader, "rb", buffering=0) as pipe:
        said = b"".join(pipe.read(1) for _ in range(2 * step + 1))
        assert len(said) == 2 * step + 1, "the worker failed by itself"
        time.sleep(delay)
        os.kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)
        return (said + pipe.readall()).count(b"]")


def main(folder, kills):
    (folder / "start").mkdir()
    with Collection.create(folder / "start" / "study.spine") as study:
        add_films(study, "A", 2)
    with Collection.open(fresh_copy(folder)) as study:
        states, answers, seconds = [contents(study)], [rebuilt(study, folder / "copy")], []
        for _, work in STEPS:
            started = time.perf_counter()
            work(study)
            seconds.append(time.perf_counter() - started)
            states.append(contents(study))
            answers.append(rebuilt(study, folder / "copy"))
    chance, struck = random.Random(0), Counter()
    for _ in range(kills):
        path, step = fresh_copy(folder), chance.randrange(len(STEPS))
        done = kill_a_worker(path, step, 1.3 * seconds[step] * chance.random())
        struck[STEPS[done][0] if done < len(STEPS) else "nothing"] += 1
        struck["journal"] += Path(f"{path}-journal").exists()
        with Collection.open(path) as study:
            # The step under way is there in full, or not at all.
            assert (state := contents(study)) in states[done : done + 2]
            assert searchable(study) == answers[states.index(state, done)]
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    print(*(name for name in struck if struck[name]))
    print(struck, file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
