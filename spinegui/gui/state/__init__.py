"""What is open and what is being searched for. Panels watch these objects and never each other."""
