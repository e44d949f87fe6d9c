"""The cache ``c`` of ``zeta_c``: samples by assertion, briefing, evaluator and their number."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from famulus_pipeline.bilateral.assertions import Assertion, as_assertion
from famulus_pipeline.bilateral.briefing import Briefing
from famulus_pipeline.bilateral.errors import ArgumentError
from famulus_pipeline.bilateral.evaluators import Samples
from famulus_pipeline.bilateral.llm_evaluators import REPLIES
from famulus_pipeline.bilateral.sampling import Voting
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.logic.bilateral import GeneralizedTruthValue
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import digest

_VALUES = "bilateral-values"

#: An assertion, or ``(assertion, system_prompt, context)``.
Key = Assertion | str | tuple[object, ...]


@dataclass(frozen=True)
class Source:
    """Where samples come from. The tie-break is no part of it, since votes are counted anew."""

    evaluator: Hashable
    samples: int
    briefing: Briefing


class ZetaCache:
    """A cache of the caller's own, in memory, which starts empty.

    ``zeta_c`` keeps each evaluator's values apart in it. A value that you put in yourself holds
    for all of them::

        cache = ZetaCache().update(Assertion("Mars has two moons"), GeneralizedTruthValue("t", "f"))
        assert Assertion("Mars has two moons") in cache
    """

    def __init__(self) -> None:
        self._samples: dict[Key, dict[Source | None, Samples]] = {}
        self._latest: dict[Key, GeneralizedTruthValue] = {}

    def __len__(self) -> int:
        return sum(map(len, self._samples.values()))

    def __contains__(self, key: Key) -> bool:
        return self.get(key) is not None

    def get(self, key: Key) -> GeneralizedTruthValue | None:
        """The value last kept for an assertion, or for ``(assertion, system_prompt, context)``."""
        return self._latest.get(_whole(key))

    def update(self, key: Key, value: GeneralizedTruthValue) -> Self:
        """Fix the value under a key such as ``get`` takes, and return this cache."""
        if not isinstance(value, GeneralizedTruthValue):
            raise ArgumentError(f"The cache holds a GeneralizedTruthValue, not {value!r}.")
        self._samples[_whole(key)] = {None: (value,)}
        self._latest[_whole(key)] = value
        return self

    def clear(self) -> None:
        """Forget all values."""
        self._samples.clear()
        self._latest.clear()

    def find(self, source: Source, assertions: Sequence[Assertion]) -> dict[Assertion, Samples]:
        """The samples that there are for these assertions."""
        held = {a: self._samples.get(_briefed(a, source.briefing), {}) for a in assertions}
        return {a: found for a, by in held.items() if (found := by.get(None) or by.get(source))}

    def keep(self, source: Source, drawn: Mapping[Assertion, Samples], voting: Voting) -> None:
        """Keep these samples."""
        for assertion, samples in drawn.items():
            key = _briefed(assertion, source.briefing)
            self._samples.setdefault(key, {})[source] = samples
            self._latest[key] = voting.value(assertion, samples)


class _ProjectCache(ZetaCache):
    """Values in the project's answer cache; in memory those of evaluators with no lasting name."""

    def __init__(self, home: Path) -> None:
        super().__init__()
        self._home = home

    def __len__(self) -> int:
        with self._stored() as stored:
            return super().__len__() + stored.count(_VALUES)

    def clear(self) -> None:
        super().clear()
        with self._stored() as stored:
            stored.clear(REPLIES)
            stored.clear(_VALUES)

    def find(self, source: Source, assertions: Sequence[Assertion]) -> dict[Assertion, Samples]:
        if not isinstance(source.evaluator, str):
            return super().find(source, assertions)
        by_key = {_hashed(source, assertion): assertion for assertion in assertions}
        with self._stored() as stored:
            found = stored.get_results(_VALUES, by_key)
        return {
            by_key[key]: tuple(GeneralizedTruthValue(*letters) for letters in text.split())
            for key, text in found.items()
        }

    def keep(self, source: Source, drawn: Mapping[Assertion, Samples], voting: Voting) -> None:
        if not isinstance(source.evaluator, str):
            super().keep(source, drawn, voting)
            return
        texts = {
            _hashed(source, assertion): " ".join(value.u + value.v for value in samples)
            for assertion, samples in drawn.items()
        }
        with self._stored() as stored:
            stored.put_results(_VALUES, texts)

    def _stored(self) -> AnswerCache:
        # The settings say where the cache is, and may change while a notebook is open.
        return AnswerCache(Project.open(self._home))


_project_caches: dict[Path, ZetaCache] = {}


def project_cache() -> ZetaCache:
    """The cache of the current project folder, which ``zeta_c`` uses unless given another."""
    home = Project.open().home
    return _project_caches.setdefault(home, _ProjectCache(home))


def get_cache_size() -> int:
    """How many values the project's cache holds."""
    return len(project_cache())


def clear_cache() -> None:
    """Forget the project's values and the replies behind them. The benchmark's answers stay."""
    project_cache().clear()


def _briefed(assertion: Assertion, briefing: Briefing) -> Key:
    return assertion, briefing.system_prompt, briefing.context


def _whole(key: Key) -> Key:
    return key if isinstance(key, tuple) else (as_assertion(key), None, None)


def _hashed(source: Source, assertion: Assertion) -> str:
    briefing = [source.briefing] if source.briefing != Briefing() else []
    return digest(source.evaluator, source.samples, assertion.signature, str(assertion), *briefing)
