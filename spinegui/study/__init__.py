"""Answers for a whole cohort, from its table of shapes: how common something is, and what changed between visits."""
