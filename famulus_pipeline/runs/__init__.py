"""A classifier's answers on one benchmark, scored and stored."""
