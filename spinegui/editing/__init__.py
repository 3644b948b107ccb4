"""Changes that people and the networks make to a collection, and their undo."""
