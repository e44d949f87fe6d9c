"""How a build speaks to whoever started it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from famulus_pipeline.project.progress import Progress, silent

if TYPE_CHECKING:
    from famulus_pipeline.llm.request import Estimate
    from famulus_pipeline.pipeline.scope import Scope
    from famulus_pipeline.pipeline.state import State


@dataclass(frozen=True)
class Listener:
    """By default it ignores everything."""

    progress: Progress = silent
    tell: Callable[[str], object] = lambda message: None
    """Takes what the user should know, though the work goes on."""
    approve: "Callable[[Estimate], None] | None" = None
    """Is shown what models are about to be asked. It raises an error to prevent that."""
    show: "Callable[[State, Scope], object]" = lambda state, scope: None
    """Is given the result of a call that has achieved something, even if work is left."""
