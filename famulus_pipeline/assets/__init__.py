"""The stages as Dagster assets."""
