"""The cache ``c`` of ``zeta_c``: samples by evaluator, assertion and number of samples."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from famulus_pipeline.bilateral.assertions import Assertion
from famulus_pipeline.bilateral.evaluators import Samples
from famulus_pipeline.bilateral.llm_evaluators import REPLIES
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.logic.bilateral import GeneralizedTruthValue
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import digest

_VALUES = "bilateral-values"


@dataclass(frozen=True)
class Source:
    """Where samples come from. The tie-break is no part of it, since votes are counted anew."""

    evaluator: Hashable
    samples: int


class ZetaCache:
    """A cache of the caller's own, in memory, which starts empty."""

    def __init__(self) -> None:
        self._memory: dict[tuple[Source, Assertion], Samples] = {}

    def __len__(self) -> int:
        return len(self._memory)

    def clear(self) -> None:
        """Forget all values."""
        self._memory.clear()

    def get(self, source: Source, assertions: Sequence[Assertion]) -> dict[Assertion, Samples]:
        """The samples that there are for these assertions."""
        return {a: self._memory[source, a] for a in assertions if (source, a) in self._memory}

    def update(self, source: Source, drawn: Mapping[Assertion, Samples]) -> None:
        """Keep these samples."""
        self._memory |= {(source, assertion): samples for assertion, samples in drawn.items()}


class _ProjectCache(ZetaCache):
    """Values in the project's answer cache; in memory those of evaluators with no lasting name."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project

    def __len__(self) -> int:
        with AnswerCache(self._project) as stored:
            return super().__len__() + stored.count(_VALUES)

    def clear(self) -> None:
        super().clear()
        with AnswerCache(self._project) as stored:
            stored.clear(REPLIES)
            stored.clear(_VALUES)

    def get(self, source: Source, assertions: Sequence[Assertion]) -> dict[Assertion, Samples]:
        if not isinstance(source.evaluator, str):
            return super().get(source, assertions)
        by_key = {_key(source, assertion): assertion for assertion in assertions}
        with AnswerCache(self._project) as stored:
            found = stored.get_results(_VALUES, by_key)
        return {
            by_key[key]: tuple(GeneralizedTruthValue(*letters) for letters in text.split())
            for key, text in found.items()
        }

    def update(self, source: Source, drawn: Mapping[Assertion, Samples]) -> None:
        if not isinstance(source.evaluator, str):
            super().update(source, drawn)
            return
        texts = {
            _key(source, assertion): " ".join(value.u + value.v for value in samples)
            for assertion, samples in drawn.items()
        }
        with AnswerCache(self._project) as stored:
            stored.put_results(_VALUES, texts)


_project_caches: dict[Path, ZetaCache] = {}


def project_cache() -> ZetaCache:
    """The cache of the current project folder, which ``zeta_c`` uses unless given another."""
    project = Project.open()
    return _project_caches.setdefault(project.home, _ProjectCache(project))


def get_cache_size() -> int:
    """How many values the project's cache holds."""
    return len(project_cache())


def clear_cache() -> None:
    """Forget the project's values and the replies behind them. The benchmark's answers stay."""
    project_cache().clear()


def _key(source: Source, assertion: Assertion) -> str:
    return digest(source.evaluator, source.samples, assertion.signature, str(assertion))
