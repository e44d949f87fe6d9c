"""Metrics, intervals and paired tests on tables of predictions."""
