"""Segmentation masks, from their pixels to outlines."""
