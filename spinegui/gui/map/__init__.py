"""The map: a scatter plot of the main modes of shape."""
