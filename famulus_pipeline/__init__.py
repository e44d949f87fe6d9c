"""famulus-logic: which classifier can be trusted to judge logical relations between sentences?

>>> import famulus_pipeline as famulus
>>> famulus.refresh().filter(board="constructed", rank=1)["classifier"].item()
'fast'

Every function works on the project in the current folder, unless it is given another as
``project``. A name's module is loaded when the name is first used, so the import is instant.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from famulus_pipeline.api.building import bench, harvest, probe, refresh
    from famulus_pipeline.api.reading import compare, leaderboard, predictions, sentences
    from famulus_pipeline.argument.api import argue
    from famulus_pipeline.ask.asking import ask
    from famulus_pipeline.project.errors import FamulusError
    from famulus_pipeline.project.folder import open_project
    from famulus_pipeline.race.racing import race

__all__ = [
    "FamulusError",
    "argue",
    "ask",
    "bench",
    "compare",
    "harvest",
    "leaderboard",
    "open_project",
    "predictions",
    "probe",
    "race",
    "refresh",
    "sentences",
]
_HOMES = {
    "FamulusError": "project.errors",
    **dict.fromkeys(["bench", "harvest", "probe", "refresh"], "api.building"),
    **dict.fromkeys(["compare", "leaderboard", "predictions", "sentences"], "api.reading"),
    "argue": "argument.api",
    "ask": "ask.asking",
    "open_project": "project.folder",
    "race": "race.racing",
}


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the subpackage `ask` or `race` would put it in the place of the function.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Package
