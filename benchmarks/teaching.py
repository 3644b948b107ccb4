"""What teaching gains on whole-spine films that it was not shown.

python -m benchmarks.teaching

Each half of the films is outlined by a model that was taught on the other half's corners. It takes ten minutes.
"""

import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.outlining import WHOLE_SPINE, count_whole_spines, labelled_corners, print_whole_spines
from spinegui import Collection


def main() -> None:
    names, taught = [*labelled_corners()], Counter[str]()
    for half in (0, 1):
        with tempfile.TemporaryDirectory() as folder, Collection.create(Path(folder) / "lab.spine") as study:
            study.import_sources(WHOLE_SPINE / "corners.csv")
            for name in names[half::2]:
                study.edit.delete_film(name)
            start = time.perf_counter()
            print(study.outlining.teach(model := Path(folder) / "taught.model"))
            print(f"That took {time.perf_counter() - start:.0f} s.", flush=True)
            taught += count_whole_spines(names[half::2], model)
    print_whole_spines(
        "Whole-spine films", {"As shipped": count_whole_spines(names, None), "After `teach`": taught}
    )


if __name__ == "__main__":
    main()
