"""Outlines, landmarks, positions and measurements: arrays in, arrays out.

Coordinates are upright unless said otherwise: square pixels, superior up (y down), anterior towards +x.
"""
