"""What a call has built, and what it has left undone."""

from dataclasses import dataclass, field

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.project.errors import FamulusError, InputError, UnfinishedError


@dataclass
class Outcome:
    """A partition that fails holds back only what is made of it."""

    built: list[Partition] = field(default_factory=list)
    failures: dict[Partition, Exception] = field(default_factory=dict)
    remedies: list[str] = field(default_factory=list)
    """For each model with requests left, why, and how to get them answered."""
    gained: bool = False
    """Whether some target is current now, or further on than it was."""

    def raise_if_incomplete(self) -> None:
        """Raise one error with a line for each cause of work left undone."""
        if not self.failures:
            return
        causes: dict[str, list[Partition]] = {}
        for partition, error in self.failures.items():
            causes.setdefault(cause_of(error), []).append(partition)
        lines = [
            f"{first}{f' and {len(more)} more' if more else ''}: {cause}"
            for cause, (first, *more) in causes.items()
        ]
        errors = list(self.failures.values())
        kind = InputError if all(isinstance(e, InputError) for e in errors) else UnfinishedError
        raise kind("\n".join([*lines, *self.remedies])) from errors[0]


def cause_of(error: Exception) -> str:
    """An error in words for the user."""
    return str(error) if isinstance(error, FamulusError) else f"{type(error).__name__}: {error}"
