"""Cells, relations, near misses, triads and bilateral values. Pure: no input or output."""
