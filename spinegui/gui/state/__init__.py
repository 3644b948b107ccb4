"""What is open, searched for, reviewed and graded. Panels watch these objects and never each other."""
