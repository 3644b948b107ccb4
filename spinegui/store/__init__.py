"""The SQLite file of a collection: its schema, connections and rows."""
