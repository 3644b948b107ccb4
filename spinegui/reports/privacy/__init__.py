"""What may leave a collection, and the packs that are sent out."""
