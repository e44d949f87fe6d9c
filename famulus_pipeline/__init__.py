"""Benchmarks for classifiers that judge logical relations between sentences."""
