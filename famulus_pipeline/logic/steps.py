"""Steps from premises to a conclusion, and what follows by them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal["support", "attack"]


class Step(NamedTuple):
    """One linked premise set for a conclusion, by the ids of units."""

    premises: tuple[str, ...]
    conclusion: str
    supplied: str | None = None
    """The text of a premise that the step needs and the author does not state."""
    kind: Kind = "support"
    """An attack speaks against its conclusion."""
    supposing: str | None = None
    """The text of a supposition under which the step is taken."""

    @property
    def size(self) -> int:
        """The number of premises, the supplied one included."""
        return len(self.premises) + (self.supplied is not None)

    @property
    def edges(self) -> list[tuple[str, str]]:
        """Each stated premise with the conclusion."""
        return [(premise, self.conclusion) for premise in self.premises]

    @property
    def assumed(self) -> frozenset[str]:
        """All that the step rests on, as ``closure`` takes it."""
        return frozenset((*self.premises, self.supplied) if self.supplied else self.premises)


def closure(given: Iterable[str], steps: Iterable[Step]) -> set[str]:
    """The given units and all that the steps derive from them."""
    known = set(given)
    waiting = [step for step in steps if step.kind == "support"]
    while ready := [step for step in waiting if step.assumed <= known]:
        known.update(step.conclusion for step in ready)
        waiting = [step for step in waiting if step.conclusion not in known]
    return known
