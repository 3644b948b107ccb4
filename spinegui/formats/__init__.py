"""One module a file format, into plain records, and the writers."""
