"""Telling whether two films, two bodies or two people are the same."""
