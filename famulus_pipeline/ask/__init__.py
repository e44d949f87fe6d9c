"""Finding where an archive says something for or against a claim."""

from famulus_pipeline.ask.asking import ask, ask_all
from famulus_pipeline.ask.findings import Finding, Findings, Passage, Precision

__all__ = ["Finding", "Findings", "Passage", "Precision", "ask", "ask_all"]
