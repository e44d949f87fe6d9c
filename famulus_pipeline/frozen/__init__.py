"""A result frozen for citation: one archive that gives the same tables anywhere."""
