"""A race from the names of its classifiers to their order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.llm.session import Session
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.kept_benchmarks import mark_as_paid
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.prepare import prepare
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project, Where, open_project
from famulus_pipeline.race.course import Course, choose_course, entered
from famulus_pipeline.race.entrants import Entrant
from famulus_pipeline.race.sequential import SequentialRanking, plan_stages
from famulus_pipeline.scoring.subsets import ranked_groups


@dataclass(frozen=True)
class Finish:
    """How far one classifier was asked."""

    pairs: int
    macro_f1: float | None
    """On its own pairs. Stopping at a clear lead exaggerates the lead: cite the order, not this."""
    tokens: int | None
    """In and out, those of cached answers included; None without a language model."""
    cost: float | None


@dataclass(frozen=True)
class RaceResult:
    """The outcome of a race."""

    order: list[str]
    """The best first."""
    settled: bool
    """Whether every two were told apart."""
    undecided: list[tuple[str, str]]
    board: str
    pairs: int
    """Of the board: what a full run would ask."""
    classifiers: dict[str, Finish]


def race(
    names: Sequence[str],
    *,
    board: str | None = None,
    sample: int | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    project: Where = None,
    listener: Listener | None = None,
) -> RaceResult:
    """Ask classifiers in stages, each until its place by macro F1 is settled.

    Parameters
    ----------
    names
        As on the leaderboard. Naming a remote model agrees to pay for it.
    board
        By default the one that says most about meaning.
    sample
        Stop after so many groups, settled or not.
    workers, max_requests
        The most requests in flight to one endpoint, and in all.
    project
        The project or its folder. Its benchmarks are brought up to date first.
    listener
        Gets messages and progress, and approves the most that the race could ask.

    Returns
    -------
    RaceResult
        The order, and what each classifier was asked.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> famulus.race(["fast", "lexical"]).order
    ['fast', 'lexical']
    """
    project, listener = open_project(project), listener or Listener()
    specs = entered(project, names)
    benchmarks = prepare(project, listener.tell).partitions("benchmark")
    update(
        project.reopened(), Scope(benchmarks, workers=workers, max_requests=max_requests), listener
    )
    state = read_state(project.reopened())
    course = choose_course(state, specs, board, listener)
    stages = _stages(course, sample)
    paid = [spec.language_model for spec in specs if spec.language_model]
    with Session(
        state.project,
        paid=paid,
        workers=workers,
        max_requests=max_requests,
        progress=listener.progress,
    ) as session:
        entrants = {
            spec.name: Entrant(spec, course.pairs, session, course.private) for spec in specs
        }
        if paid and listener.approve:
            listener.tell("Only equally good models are asked all pairs. --sample N stops sooner.")
            listener.approve(_estimate(entrants.values(), stages[-1]))
        for name in course.pairs["collection"].unique() if paid else ():
            mark_as_paid(state.project, name)
        ranking = SequentialRanking(list(entrants), [len(groups) for groups in stages])
        for groups in stages:
            answered = {name: entrants[name].answers(groups) for name in ranking.running}
            ranking.look({name: course.outcomes(frame) for name, frame in answered.items()})
            if not ranking.running:
                break
    return RaceResult(
        order=ranking.order(),
        settled=not ranking.undecided,
        undecided=ranking.undecided,
        board=course.board,
        pairs=len(course.pairs),
        classifiers={
            name: _finish(entrants[name], ranking.scores[name]) for name in ranking.order()
        },
    )


def estimate_race(
    project: Project,
    names: Sequence[str],
    *,
    board: str | None = None,
    sample: int | None = None,
    listener: Listener | None = None,
) -> tuple[Estimate, Estimate]:
    """The least and the most that ``race`` would ask on the benchmarks as they are built."""
    specs = entered(project, names)
    course = choose_course(read_state(project), specs, board, listener or Listener())
    stages = _stages(course, sample)
    with Session(project) as session:
        entrants = [Entrant(spec, course.pairs, session, course.private) for spec in specs]
        return _estimate(entrants, stages[0]), _estimate(entrants, stages[-1])


def _stages(course: Course, sample: int | None) -> list[list[str]]:
    """The groups that each stage has reached."""
    if sample is not None and sample < 1:
        raise InputError(f"--sample must be 1 or more, not {sample}.")
    groups = ranked_groups(course.pairs)[:sample]
    sizes = dict(course.pairs["group"].value_counts().iter_rows())
    return [groups[:count] for count in plan_stages(np.array([sizes[name] for name in groups]))]


def _estimate(entrants: Iterable[Entrant], groups: Sequence[str]) -> Estimate:
    return sum((entrant.estimate(groups) for entrant in entrants), Estimate())


def _finish(entrant: Entrant, macro_f1: float | None) -> Finish:
    tokens = [entrant.spent(figure) for figure in ("tokens_in", "tokens_out")]
    total = None if None in tokens else int(sum(filter(None, tokens)))
    return Finish(entrant.pairs_asked, macro_f1, total, entrant.spent("cost"))
