"""What the left mouse button does on the film: one class a tool."""
