"""``argue`` for programs and notebooks. The command calls it too."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from famulus_pipeline.argument import jobs
from famulus_pipeline.argument.judge_names import models_named
from famulus_pipeline.argument.passage import MAX_PREMISES
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.llm.session import Session
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project, Where, open_project
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.settings import Section

_IDS = pl.List(pl.String)
_STEP = {
    "premises": _IDS,
    **dict.fromkeys(["conclusion", "supplied", "supposing", "rule"], pl.String),
}
_CLAIMED = _STEP | {"kind": pl.String, "outcome": pl.String, "spare": _IDS}
_STRICT = _STEP | {"linked": pl.Boolean, "convergent": pl.Boolean}
_UNITS = dict.fromkeys(["id", "sentence", "lead", "text", "role", "excluded"], pl.String)


@dataclass(frozen=True)
class ArgumentResult:
    """A section's argument. Steps name their premises and conclusion by the ids of ``units``."""

    thesis: str | None
    claimed: pl.DataFrame
    """The steps that the text offers, each with its ``kind`` and the test's ``outcome``."""
    steps: pl.DataFrame
    """The strict steps: the premise sets that suffice, with none to spare."""
    units: pl.DataFrame
    """The sentences and their parts; ``excluded`` says why one takes no part."""
    scores: dict[str, Any] | None = field(repr=False)
    """The agreement with the reading, if one was named."""
    outline: str = field(repr=False)
    """The argument as the command prints it."""
    files: list[Path] = field(repr=False)
    """The stored JSON, Argdown, page and section file."""


def argue(
    *,
    section: Path | str | None = None,
    item: str | None = None,
    collection: str | None = None,
    document: str | None = None,
    pages: str | None = None,
    reading: str | None = None,
    distractors: bool = False,
    thesis: str | None = None,
    proposer: str | None = None,
    judge: str | None = None,
    max_premises: int | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    progress: Progress = silent,
    project: Where = None,
) -> ArgumentResult:
    """Find the steps that a section offers for its thesis, test each, and store the result.

    Parameters
    ----------
    section, item
        A section file, plain text or published graph, and the tree to take from it.
    collection, document, pages
        In place of ``section``: harvested pages, such as ``"3-5"``.
    reading
        The reading to score against. With no judge named, it is also the judge.
    distractors
        Whether to mix in the section's distractors.
    thesis
        The id of the thesis, or some of its words. By default the text decides.
    proposer
        ``llm:MODEL``, ``discourse``, ``similar``, ``exhaustive`` or ``reading``.
    judge
        ``llm:MODEL``, ``nli``, ``nli:MODEL`` or ``oracle``. A model named here may cost money.
    max_premises
        The largest premise set, from 1 to 6.
    workers, max_requests
        The most requests in flight, and in all.
    progress
        A function that is told how far the work has come.
    project
        The project, or its folder. By default the current one.

    Returns
    -------
    ArgumentResult
        The thesis, and the claimed steps, strict steps and units as polars frames.

    Raises
    ------
    UnfinishedError
        While requests are unanswered. What was answered is kept for the next call.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> result = famulus.argue(section="examples/e57/section.json", reading="Q")
    >>> result.thesis, result.claimed["outcome"].value_counts(sort=True).rows()
    ('10', [('holds', 4), ('holds_with_supplied', 1)])
    """
    project = open_project(project)
    chosen = _section(
        section,
        item=item,
        collection=collection,
        document=document,
        pages=pages,
        reading=reading,
        distractors=distractors,
        thesis=thesis,
        proposer=proposer,
        max_premises=max_premises,
    )
    name, paid = Path(section).stem if section else str(collection), models_named(judge, proposer)
    # Each round waits for the one before, and a provider's batch may take a day.
    with Session(
        project, paid=paid, workers=workers, max_requests=max_requests, progress=progress, batch=()
    ) as session:
        stored = jobs.run_argument(project, session, judge, name, chosen, progress)
        jobs.check_finished(session)
    record = stored.record
    reasons = {each["id"]: each["reason"] for each in record["excluded"]}
    units = [unit | {"excluded": reasons.get(unit["id"])} for unit in record["units"]]
    return ArgumentResult(
        record["thesis"],
        _frame(record["claimed"], _CLAIMED),
        _frame(record["steps"], _STRICT),
        _frame(units, _UNITS),
        record["scores"],
        "\n".join(stored.lines),
        stored.files,
    )


def estimate(project: Project, *, judge: str | None = None, **options: Any) -> Estimate:
    """The next round of requests that ``argue`` would send with these options. Nothing is sent."""
    with Session(project) as session:
        found = jobs.estimate_argument(project, session, judge, _section(**options))
        jobs.check_finished(session)
    return found


def _section(section: Path | str | None = None, **options: Any) -> Section:
    if options.get("max_premises") not in (None, *range(1, MAX_PREMISES + 1)):
        raise InputError(f"max-premises must be from 1 to {MAX_PREMISES}.")
    # In a notebook, a page or an id is often typed as a number.
    options |= {
        name: str(value)
        for name in ("item", "document", "pages", "thesis")
        if (value := options.get(name)) is not None
    }
    # The other values are checked where they are used, in the words of the command line.
    return Section.model_construct(file=section and str(section), **options)


def _frame(rows: list[dict[str, Any]], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame({name: [row[name] for row in rows] for name in schema}, schema)
