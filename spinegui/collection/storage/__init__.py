"""The SQLite file of a collection: its schema, rows, images, upgrades and backups."""
