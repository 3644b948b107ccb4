"""Grading shapes, the raters' agreement, and evaluating the search against grades."""
