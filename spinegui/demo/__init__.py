"""The demo: a collection of simulated films, made on the user's machine from a seed."""

from spinegui.demo.writer import FIRST_QUERY, write_demo

__all__ = ["FIRST_QUERY", "write_demo"]
