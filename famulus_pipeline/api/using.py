"""Putting a classifier to work."""

from famulus_pipeline.ask import ask

__all__ = ["ask"]
