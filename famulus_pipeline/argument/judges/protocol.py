"""The former home of the judgement."""

from famulus_pipeline.judges.protocol import Judgement

__all__ = ["Judgement"]
