"""From image pixels to the frames in which a film is matched and shown: `points @ matrix.T`."""

import numpy as np

from spinegui.records import Array, Film

_QUARTER_TURN = np.array([[0.0, -1.0], [1.0, 0.0]])  # Clockwise on screen, where y points down.


def upright_matrix(film: Film) -> Array:
    """Gives the (2, 2) map to square pixels in the film's unit, with superior up and anterior towards +x."""
    return _matrix(film.spacing, film.turns, mirrored=film.facing == "left")


def display_matrix(film: Film) -> Array:
    """Gives the (2, 2) map to the picture as it is shown, with a pixel's width as 1."""
    width, height = film.spacing
    return _matrix((1.0, height / width), film.turns, mirrored=film.flipped)


def _matrix(spacing: tuple[float, float], turns: int, mirrored: bool) -> Array:
    matrix = np.array([[spacing[0], 0.0], [0.0, spacing[1]]])
    for _ in range(turns % 4):
        matrix = _QUARTER_TURN @ matrix
    if mirrored:
        matrix[0] *= -1
    return matrix
