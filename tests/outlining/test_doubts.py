import numpy as np
import pytest

from spinegui.outlining.doubts import judged
from spinegui.outlining.layout import Box
from spinegui.outlining.outliner import Mask
from spinegui.outlining.picture import Picture
from spinegui.records import Doubt


@pytest.mark.parametrize(
    ("score", "wrong_tips", "reason"),
    [(0.7, (0.8, 0.9), Doubt.NO_BODY), (0.9, (0.8, 0.9), None), (0.7, (0.5, 0.9), None)],
)
def test_a_body_is_doubtful_when_the_finder_is_unsure_and_neither_corner_shows(score, wrong_tips, reason):
    corners = np.array([80 + 80j, 120 + 80j, 120 + 110j, 80 + 110j])
    box, tips = Box.through(corners), dict(zip(("superior", "inferior"), wrong_tips, strict=True))
    mask = Mask(box, box.crop(True), np.zeros((1, 1)), corners, np.array([1, 0, 0]), 0.03, 0.5, tips)
    body = judged(Picture(np.zeros((200, 200), np.uint8)), mask, corners, score)
    assert (body.reason, body.unclear) == (reason, {"superior", "inferior"})
