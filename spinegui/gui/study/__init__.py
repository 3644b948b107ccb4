"""A study in the window: the Summary tab, and the comparison of visits in the gallery."""
