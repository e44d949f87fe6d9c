"""What ``triad`` and ``argue`` have stored, for a frozen result."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from famulus_pipeline.argument.triad_scores import identified
from famulus_pipeline.frozen.archive import Member
from famulus_pipeline.frozen.scrubbing import Scrubber
from famulus_pipeline.project.files import json_bytes, read_json, read_text
from famulus_pipeline.project.folder import Project

_ARGUMENTS = "arguments/*/argument.json"
_OURS = re.compile(r"/[a-z0-9_-]*_[0-9a-f]{10}(/argument)?\.json$")
#: What scoring needs of a private run, and of each of its answers.
_OF_A_RUN = ("items", "private", "judge", "version", "created_at", "metrics")
_OF_AN_ANSWER = ("key", "group", "gold", "predicted")


class ArgumentResults:
    """A text that any result calls private is so in the earlier results too."""

    def __init__(self, project: Project) -> None:
        self._home = project.home
        self._triads = _records(project.runs.glob("triads/[!.]*.json"))
        self._arguments = _records(project.runs.glob(_ARGUMENTS))
        self._private_arguments = _records(project.private_data.glob(_ARGUMENTS))

    def judges(self) -> list[str]:
        """All that these results name."""
        triads = [record["judge"] for record in self._triads.values()]
        return triads + [record["method"]["judge"] for record in self._arguments.values()]

    def members(self, public: Collection[str], scrub: Scrubber) -> Iterator[Member]:
        """Private triads come without their text, and private arguments not at all."""
        private = {record["items"] for record in self._triads.values() if record["private"]}
        for path, record in self._triads.items():
            if record["items"] not in private:
                yield from self._copies([path, path.with_suffix(".html")], scrub)
                continue
            stored = record["answers"]
            keyed = stored if "key" in stored[0] else identified(stored)  # 0.1.0 gave no keys.
            answers = [{key: of[key] for key in _OF_AN_ANSWER} for of in keyed]
            kept = {key: record[key] for key in _OF_A_RUN} | {"note": "", "answers": answers}
            yield self._name(path), json_bytes(scrub.value(kept))
        known = (self._arguments | self._private_arguments).values()
        private = {record["title"] for record in known if record["private"]}
        for path, record in self._arguments.items():
            if record["title"] not in private and record["collection"] in (None, *public):
                endings = (".json", ".argdown", ".html")
                yield from self._copies(map(path.with_suffix, endings), scrub)

    def _copies(self, paths: Iterable[Path], scrub: Scrubber) -> Iterator[Member]:
        for path in filter(Path.exists, paths):
            yield self._name(path), scrub.text(read_text(path)).encode()

    def _name(self, path: Path) -> str:
        return path.relative_to(self._home).as_posix()


def _records(paths: Iterable[Path]) -> dict[Path, dict[str, Any]]:
    """Of the files that we named; a user's copy, such as ``… copy.json``, is passed over."""
    return {path: read_json(path) for path in sorted(paths) if _OURS.search(path.as_posix())}
