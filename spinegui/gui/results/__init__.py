"""The matches: grid, comparison, filters and grading."""
