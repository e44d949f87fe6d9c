"""Distractors: the next fitting sentences on a hash ring, one ring for each language.

A probe enters the ring at its own hash. A new or changed sentence thus displaces a distractor
only in the few lists that enter just before it, and the answers paid for elsewhere stay valid.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import polars as pl

from famulus_pipeline.gold.rules.quotable import may_be_necessary
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.settings import Task
from famulus_pipeline.words.lists import any_language

_LISTS = {"probe_id": pl.String, "sentence_id": pl.String, "position": pl.Int64}
_THEOREM = re.compile(any_language("probes", "theorem"))


class _Sentence(NamedTuple):
    rank: str
    id: str
    document: str
    words: str


class _Ring:
    """Sentences in the order of their ranks, the last followed by the first."""

    def __init__(self, sentences: Sequence[_Sentence]) -> None:
        self._sentences = sentences
        self._ranks = [sentence.rank for sentence in sentences]
        # Where each stretch of one document ends, so that a huge document is passed in one step.
        self._stretch_ends = list(range(1, len(sentences) + 1))
        for index in reversed(range(len(sentences) - 1)):
            if sentences[index].document == sentences[index + 1].document:
                self._stretch_ends[index] = self._stretch_ends[index + 1]

    def walk(self, rank: str, *, without: str | None = None) -> Iterator[_Sentence]:
        """Once round from ``rank``, leaving out the document ``without``."""
        start = bisect(self._ranks, rank)
        for index, end in (start, len(self._ranks)), (0, start):
            while index < end:
                if self._sentences[index].document == without:
                    index = self._stretch_ends[index]
                else:
                    yield self._sentences[index]
                    index += 1


def _words(text: str) -> str:
    """A sentence as it would stand inside another one."""
    return text.casefold().strip(" .;:!")


def draw_lists(
    sources: pl.DataFrame, pool: pl.DataFrame, task: Task, reviewed: Iterable[tuple[str, str]] = ()
) -> pl.DataFrame:
    """For each probe, its source sentence at a seeded position among distractors from ``pool``.

    ``sources`` has ``probe_id``, ``probe``, ``uses``, ``sentence_id``, ``reading``, ``document``
    and ``language``. A distractor in another language would give itself away. One that is true by
    meaning alone is not independent of any probe, and a judge who saw that would lose by it.

    A distractor among the ``reviewed`` pairs of sentence and probe stays in its list when the
    pool grows, so that a reviewed sample does not shrink.
    """
    probes_of = defaultdict(list)
    for reading, probe in reviewed:
        probes_of[reading].append(probe)
    members: dict[tuple[str, str | None], list[_Sentence]] = defaultdict(list)
    pinned = defaultdict(list)
    candidates = pool.select("id", "document", "reading", "language").iter_rows()
    for rank, id_, document, reading, language in sorted(
        (short_id(task.seed, "ring", row[0]), *row) for row in candidates
    ):
        sentence = _Sentence(rank, id_, document, _words(reading))
        for probe in probes_of.get(reading, ()):
            pinned[probe].append(sentence)
        if not (may_be_necessary(reading) or _THEOREM.search(reading.lower())):
            members[language, document].append(sentence)
            members[language, None].append(sentence)
    rings = defaultdict(lambda: _Ring([]), {key: _Ring(own) for key, own in members.items()})

    # A sentence that has gold of its own with this probe text cannot be assumed independent of it.
    labelled = defaultdict(set)
    for probe, reading in sources.select("probe", "reading").iter_rows():
        labelled[probe].add(_words(reading))

    lists = []
    placed: set[tuple[str, str]] = set()
    columns = ["probe_id", "probe", "uses", "sentence_id", "document", "language"]
    for probe_id, probe, uses, source_id, document, language in sources.select(columns).iter_rows():
        rank = short_id(task.seed, "entry", probe_id)
        fitting = _Fitting(probe, uses or [], labelled[probe])
        near = rings[language, document].walk(rank)
        far = rings[language, None].walk(rank, without=document)
        same = list(islice(filter(fitting, near), task.same_doc_distractors))
        other = list(islice(filter(fitting, far), task.other_doc_distractors))
        lists.append((probe_id, probe, source_id, document, rank, fitting, same, other))
        if probe in pinned:
            placed.update((probe, each.words) for each in same + other)

    # Only now, since two lists may have the same probe, and a pair needs a place in just one.
    rows = []
    for probe_id, probe, source_id, document, rank, fitting, same, other in lists:
        for lost in pinned.get(probe, ()):
            if (probe, lost.words) not in placed and fitting(lost):
                placed.add((probe, lost.words))
                _put_back(lost, same if lost.document == document else other, pinned[probe])
        ids = [distractor.id for distractor in same + other]
        ids.insert(int(rank, 16) % (len(ids) + 1), source_id)
        rows += [(probe_id, id_, position) for position, id_ in enumerate(ids)]
    return pl.DataFrame(rows, schema=_LISTS, orient="row")


def _put_back(lost: _Sentence, drawn: list[_Sentence], pinned: Sequence[_Sentence]) -> None:
    """In place of the last distractor that has no verdict, if there is one."""
    reviewed = {sentence.words for sentence in pinned}
    if free := [index for index, each in enumerate(drawn) if each.words not in reviewed]:
        drawn[free[-1]] = lost


class _Fitting:
    """Accepts a sentence that does not stand in the probe, and each wording only once."""

    def __init__(self, probe: str, uses: Sequence[str], labelled: set[str]) -> None:
        self._probe, self._uses, self._labelled = probe.casefold(), uses, labelled
        self._taken: set[str] = set()

    def __call__(self, sentence: _Sentence) -> bool:
        words = sentence.words
        if words in self._labelled or words in self._taken:
            return False
        self._taken.add(words)
        return sentence.id not in self._uses and words not in self._probe
