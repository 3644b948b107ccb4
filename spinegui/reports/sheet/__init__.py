"""The reading sheet: one HTML file in which a colleague grades cases blind, with only a browser."""
