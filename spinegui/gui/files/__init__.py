"""Opening, importing, exporting and backing up."""
