"""A reconstructed argument as outline, JSON, Argdown and page."""
