"""The version of spinegui, which exports and the index record."""

__version__ = "0.3.0"
