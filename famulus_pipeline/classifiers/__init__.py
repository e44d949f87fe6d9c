"""Classifiers of sentence pairs, behind one protocol."""
