"""The error for a wrong argument."""

from famulus_pipeline.project.errors import InputError


class ArgumentError(InputError, ValueError):
    """Programs for the package ``bilateral-truth`` catch it as ``ValueError``."""
