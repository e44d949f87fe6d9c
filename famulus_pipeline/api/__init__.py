"""The functions that ``famulus_pipeline`` offers at its top level, and the commands call."""
