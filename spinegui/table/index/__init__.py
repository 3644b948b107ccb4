"""What is derived from the store and kept beside it, to be made again whenever it is missing or stale."""
