"""The stages, and the fingerprints that say which are stale. Knows nothing of Dagster."""
