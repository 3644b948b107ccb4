"""Upgrading, checking, backing up and restoring a collection's file."""
