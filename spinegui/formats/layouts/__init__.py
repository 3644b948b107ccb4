"""What a table's columns mean: outlines, points, metadata and the public data sets."""
