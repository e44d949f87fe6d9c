"""The one way to a language model: providers, retries, budget and the answer cache."""
