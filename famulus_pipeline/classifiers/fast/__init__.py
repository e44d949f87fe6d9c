"""The classifier ``fast``: TF-IDF and logistic regression on how two sentences differ."""
