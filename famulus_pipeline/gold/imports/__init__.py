"""Outside gold on its way in: reading a file, merging its rows, finding its classes."""
