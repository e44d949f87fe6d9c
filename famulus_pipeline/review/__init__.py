"""Mending the gold: the queue of doubtful pairs, the audit file and the review page."""
