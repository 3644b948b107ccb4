import numpy as np

from spinegui.outlining.checks import seen_facing
from spinegui.outlining.picture import Picture


def test_the_picture_says_which_way_given_outlines_face(model, lumbar):
    outlines = [vertebra.outline for vertebra in lumbar.vertebrae]
    mirrored = [(lumbar.pixels.shape[1], 0) + each * (-1, 1) for each in outlines]
    assert seen_facing(model, Picture(lumbar.pixels), outlines) == "right"
    assert seen_facing(model, Picture(np.ascontiguousarray(lumbar.pixels[:, ::-1])), mirrored[:1]) == "left"
    assert seen_facing(model, Picture(np.zeros_like(lumbar.pixels)), outlines) is None
