"""Outlining films automatically, and checking the outlines."""
