"""The small models that run in this process when the judge is ``nli``."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from famulus_pipeline.judges.nli import Score
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress

#: For some texts, the cosine of each one's embedding with each other's.
Similarities = Callable[[Sequence[str]], Sequence[Sequence[float]]]


class LocalModels(NamedTuple):
    """Each is loaded only when a result is missing from the project's cache."""

    score: Score | None = None
    similarities: Similarities | None = None


def local_models(project: Project, judge: str, progress: Progress) -> LocalModels:
    """The judge's NLI model and the project's embeddings; for another judge, neither."""
    kind, _, model = judge.partition(":")
    if kind != "nli":
        return LocalModels()
    from famulus_pipeline.classifiers.nli.scores import NliScorer

    scorer = NliScorer(project, model or None, progress)
    return LocalModels(
        lambda pairs: scorer.score(pairs).probabilities.tolist(),
        partial(_similarities, project, progress) if project.settings.search.embeddings else None,
    )


def _similarities(
    project: Project, progress: Progress, texts: Sequence[str]
) -> Sequence[Sequence[float]]:
    from famulus_pipeline.search.directions import as_units
    from famulus_pipeline.search.models import Embeddings

    vectors = as_units(Embeddings(project, progress).of_sentences(texts))
    cosines: list[list[float]] = (vectors @ vectors.T).tolist()
    return cosines
