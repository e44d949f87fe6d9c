"""What a caller tells the model beside the assertion."""

from dataclasses import dataclass

from famulus_pipeline.bilateral.errors import ArgumentError
from famulus_pipeline.llm.prompts import as_data, load_prompt


@dataclass(frozen=True)
class Briefing:
    """A system prompt and a context. Each is None unless it has words."""

    system_prompt: str | None = None
    context: str | None = None

    def __post_init__(self) -> None:
        for name, text in vars(self).items():
            if not isinstance(text, str | None):
                raise ArgumentError(f"{name} must be text, not {text!r}. Pass a seed as seed=.")
            object.__setattr__(self, name, text if text and text.strip() else None)
        if self.system_prompt in ("random", "optimistic", "pessimistic", "conservative"):
            raise ArgumentError(f"Pass {self.system_prompt!r} as tiebreak_strategy=.")

    def system(self, task: str) -> str:
        """The caller's prompt, then the one named ``task``, which says how to answer."""
        on_context = self.context and load_prompt(__file__, "prompts/context.txt")
        parts = self.system_prompt, on_context, load_prompt(__file__, f"prompts/{task}.txt")
        return "\n\n".join(filter(None, parts))

    def user(self, assertion: object) -> str:
        """The assertion, and the context on a line below it."""
        context = f"\nContext: {as_data(self.context)}" if self.context else ""
        return as_data(str(assertion)) + context
