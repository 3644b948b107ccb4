"""Reading a radiograph, showing it, and tracing the edge of a vertebra on it."""
