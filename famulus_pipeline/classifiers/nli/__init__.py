"""The classifier ``nli``: a Hugging Face model of natural language inference."""
