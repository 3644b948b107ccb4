"""What an import does with outlines that may be no lateral vertebral body."""

import numpy as np
import pytest

from tests.contents import contents, ids
from tests.making import column, write_labelme

RING = np.exp(2j * np.pi * np.arange(40) / 40)[:, None].view(float)


def test_what_is_no_body_is_passed_over_or_doubtful_also_the_second_time(study, tmp_path):
    disc, head = RING * (48, 13) + (120, 130), RING * 45 + (400, 500)
    file = write_labelme(tmp_path / "f.json", {**column(levels=("L1", "L2")), "": disc, " ": head})
    report = study.import_sources(file, facing="right")
    assert sorted(note.kind for note in report.notes if note.kind != "remark") == ["doubtful", "passed over"]
    assert "round" in study.shapes_on("f")[-1].reason
    assert set(ids(study.search("F000_L1", part="whole", where="film=f"))) == {"f_L1", "f_L2"}
    before = contents(study)
    study.import_sources(file)
    assert contents(study) == before


@pytest.mark.parametrize("quarters", [1, 2])
def test_a_turned_film_is_held_back_until_it_is_upright(empty, tmp_path, quarters):
    back = np.linalg.matrix_power([[0, -1], [1, 0]], quarters)
    file = write_labelme(tmp_path / "f.json", {level: outline @ back for level, outline in column().items()})
    assert empty.import_sources(file, facing="right").doubtful == 4
    assert "The film seems" in empty.shape("f_L1").reason
    assert empty.films_to_review() == ["f"]
    empty.edit.turn("f", quarters)
    assert {shape.review for shape in empty.shapes()} == {"checked"}
    empty.history.undo()
    assert {shape.review for shape in empty.shapes()} == {"doubtful"}


def test_a_level_within_a_label_tells_up_from_down(empty, tmp_path):
    outlines = {f"vertebra_{level}": 500 - outline for level, outline in column().items()}
    assert empty.import_sources(write_labelme(tmp_path / "f.json", outlines), facing="right").doubtful == 4
