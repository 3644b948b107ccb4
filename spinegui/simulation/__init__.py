"""Simulated radiographs: drawn bones and soft tissue whose shadows add up. No real image goes into them."""
