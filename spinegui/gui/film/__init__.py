"""The X-ray with its outlines."""
