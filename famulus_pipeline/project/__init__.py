"""The project folder: settings, paths, errors, hashes, atomic files and shared tables."""
