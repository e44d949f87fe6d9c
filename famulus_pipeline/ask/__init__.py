"""Finding where an archive says something for or against a claim."""

from famulus_pipeline.ask.asking import ask
from famulus_pipeline.ask.findings import Finding, Findings, Precision

__all__ = ["Finding", "Findings", "Precision", "ask"]
