"""The generator ``rules``: probes whose labels follow from a truth table. No model is asked."""
