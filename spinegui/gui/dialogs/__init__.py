"""Dialogs. None runs an event loop of its own: each opens, and calls back when it is accepted."""
