"""Judges mark cells as possible or impossible. Code derives all else."""
