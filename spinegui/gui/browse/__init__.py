"""The gallery of every shape, as thumbnails, a table or a map."""
