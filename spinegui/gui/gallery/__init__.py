"""The gallery: every shape as a thumbnail or a table row."""
