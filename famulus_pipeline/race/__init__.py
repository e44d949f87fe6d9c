"""Ordering classifiers on as few pairs as will settle it."""
