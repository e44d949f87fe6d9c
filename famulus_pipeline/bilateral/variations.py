"""Other wordings of a context, to see whether a value depends on how the context is put."""

from famulus_pipeline.bilateral.errors import ArgumentError
from famulus_pipeline.bilateral.providers import AnthropicEvaluator
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema
from famulus_pipeline.llm.request import Request

_MOST_VARIANTS = 50


class SituationVariationGenerator:
    """Has a model of Anthropic's reword a situation.

    Example::

        for context in SituationVariationGenerator().generate("It is the year 1610.", n=3):
            print(zeta_c("Jupiter has four known moons", evaluator, context=context))
    """

    def __init__(self, api_key: str | None = None, model: str = "claude-opus") -> None:
        self._evaluator = AnthropicEvaluator(api_key, model)
        self.model = self._evaluator.model

    def generate(self, situation: str, n: int = 5) -> list[str]:
        """``n`` different wordings, asked for afresh. A failure raises ``UnfinishedError``."""
        if not situation.strip() or not 1 <= n <= _MOST_VARIANTS:
            raise ArgumentError(f"Give a situation in words, and n from 1 to {_MOST_VARIANTS}.")

        def parse(reply: dict[str, list[str]]) -> list[str]:
            variants = list(dict.fromkeys(filter(None, map(str.strip, reply["variants"]))))
            if len(variants) < n:
                raise ValueError(f"it must hold {n} variants that differ")
            return variants[:n]

        return self._evaluator.ask_afresh(
            Request(
                system=load_prompt(__file__, "prompts/variants.txt"),
                user=as_data({"situation": situation.strip(), "count": n}),
                schema=object_schema(variants={"type": "array", "items": {"type": "string"}}),
                parse=parse,
            )
        )
