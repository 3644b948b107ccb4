"""From files and folders to one set of films: listing, recognising and merging."""
