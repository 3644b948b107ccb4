"""The files of annotation tools: one module a tool, and what they have in common."""
