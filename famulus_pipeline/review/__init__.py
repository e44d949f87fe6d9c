"""Mending the gold: the audit queue and the review page."""
