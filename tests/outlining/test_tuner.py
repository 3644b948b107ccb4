import numpy as np
import pytest
import shapely

from spinegui.outlining import layout
from spinegui.outlining.detection import detect
from spinegui.outlining.picture import Picture
from spinegui.outlining.tally import overlaps
from spinegui.outlining.training.samples import outliner_sample
from spinegui.records import no_progress
from spinegui.simulation.scenes import Truth

tuner = pytest.importorskip("spinegui.outlining.training.tuner", reason="needs the extra `teach`")


def test_teaching_learns_a_labs_way_of_outlining(model, lumbar, monkeypatch):
    """This lab draws well outside the cortex."""
    monkeypatch.setattr(tuner, "_SIMULATED", 1)
    monkeypatch.setattr(tuner, "_REAL", 4)
    wide = [
        shapely.get_coordinates(shapely.Polygon(each.outline).buffer(0.07 * each.depth))
        for each in lumbar.vertebrae
    ]
    picture, examples = Picture(lumbar.pixels), tuner.Examples(model)
    examples.add(
        picture,
        True,
        [Truth(v.level, v.corners, o) for v, o in zip(lumbar.vertebrae[:3], wide, strict=False)],
    )
    examples.scenes["finder"].clear()
    taught = tuner.tune(model, examples, 0, 24, no_progress)
    before, after = (
        overlaps(wide[3:], [body.outline for body in detect(each, picture).bodies]).max(axis=1).mean()
        for each in (model, taught)
    )
    assert after > before + 0.05
    assert [taught.graphs[name] != graph for name, graph in model.graphs.items()] == [False, True, True]


def test_four_corners_teach_nothing_where_a_spur_may_be(model, lumbar):
    examples, rng = tuner.Examples(model), np.random.default_rng(0)
    examples.add(Picture(lumbar.pixels), True, [Truth("L3", lumbar.vertebrae[2].corners, None)])
    assert not examples.scenes["corner"]
    [scene] = examples.scenes["outliner"]
    samples = (outliner_sample(scene, scene, rng) for _ in range(20))
    sample = next(each for each in samples if each["verdict"] == layout.WHOLE)
    spur = (0.15 * layout.CROP_DEPTH, 0)
    places = np.concatenate([sample["corners"], sample["corners"][1:3] + spur]).astype(int)
    assert sample["counted"][places[:, 1], places[:, 0]].tolist() == [1, 0, 0, 1, 0, 0]
