"""Searching, and the matches: the grid, the comparison and the filters."""
