"""From a query and a table of shapes to a result."""
