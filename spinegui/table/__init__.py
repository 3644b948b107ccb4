"""The table of shapes: its columns, filters, orders, modes and crops."""
