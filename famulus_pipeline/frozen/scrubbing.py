"""Taking keys and this machine's paths out of settings and records."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from famulus_pipeline.llm.models import PROVIDERS
from famulus_pipeline.pipeline.state import State

_PATH = re.compile(r"(?<![\w./])~?/(?:[^/\s\"']+/)+([^/\s\"']*)")
#: Local servers take any word as a key. A short one would match ordinary text, and is no secret.
_SHORTEST_KEY = 12


class Scrubber:
    """Cuts each absolute path to its last part. ``judges`` are those of stored results."""

    def __init__(self, state: State, judges: Iterable[str]) -> None:
        project, arguments = state.project, state.project.settings.arguments
        named = [
            str(project.home),
            *(archive.root for archive in project.settings.archives),
            *(of.gold or of.root for of in state.collections.values()),
            *(spec.model for spec in project.settings.classifiers),
            *(judge.partition(":")[2] for judge in (*arguments.judges, *judges)),
            *arguments.triads.values(),
            *(section.file for section in arguments.sections.values()),
        ]
        # Known paths go first and as a whole, since they may hold spaces.
        paths = {path for path in named if path and Path(path).expanduser().is_absolute()}
        keys = {project.env.get(of.key_variable, "").strip() for of in PROVIDERS.values()}
        known = {path: PurePath(path).name for path in paths if PurePath(path).name}
        known |= {key: "[key]" for key in keys if len(key) >= _SHORTEST_KEY}
        self._known = sorted(known.items(), key=lambda item: -len(item[0]))

    def text(self, text: str) -> str:
        """For text that may quote a page, whose slashes are punctuation: known paths only."""
        for secret, stand_in in self._known:
            text = text.replace(secret, stand_in)
        return text

    def column(self, texts: pl.Expr) -> pl.Expr:
        """As ``text``, for a column."""
        for secret, stand_in in self._known:
            texts = texts.str.replace_all(secret, stand_in, literal=True)
        return texts

    def value(self, value: Any) -> Any:
        """A JSON value without known paths, and without whatever else looks like one."""
        if isinstance(value, dict):
            return {self.text(key): self._part(key, part) for key, part in value.items()}
        if isinstance(value, list):
            return [self.value(part) for part in value]
        return _PATH.sub(r"\1", self.text(value)) if isinstance(value, str) else value

    def _part(self, key: str, part: Any) -> Any:
        # An XPath looks like a path, and a slice may be named after a rule that quotes a page.
        return part if key in ("xpath", "index-query", "metrics") else self.value(part)
