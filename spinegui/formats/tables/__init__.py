"""Tables as cells, in and out, whatever their columns mean."""
