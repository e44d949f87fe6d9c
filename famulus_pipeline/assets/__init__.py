"""The stages as Dagster assets, and their runs. Only this package knows Dagster."""
