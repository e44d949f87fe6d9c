"""The three-sentence test and the reconstruction of arguments."""
