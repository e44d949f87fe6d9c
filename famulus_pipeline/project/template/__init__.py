"""The files that a new project starts with."""
