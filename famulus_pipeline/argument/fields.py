"""What section files and triad files are made of."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, model_validator

from famulus_pipeline.project.rows import keyword

MAX_CHARACTERS = 3000

Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]


def single_spaced(text: str) -> str:
    """The text with single spaces, if there is any."""
    if not text.split():
        raise ValueError("the text is empty")
    return " ".join(text.split())


def within_limit(text: str) -> str:
    """The text, unless it is too long for a sentence."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"the sentence that starts {text[:40]!r} has {len(text):,} characters, and the limit "
            f"is {MAX_CHARACTERS:,}. Divide it"
        )
    return text


Text = Annotated[str, AfterValidator(single_spaced), AfterValidator(within_limit)]


class FileObject(BaseModel):
    """An object in a file that users write: unknown keys are refused, and an id may be a number."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, entry: Any) -> Any:
        """A key may be in any letter case, and null is as good as leaving it out."""
        if not isinstance(entry, dict):
            return entry
        return {keyword(key): value for key, value in entry.items() if value is not None}
