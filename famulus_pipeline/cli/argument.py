"""``famulus-logic support``, ``triad`` and ``argue``."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, validators

from famulus_pipeline.cli.terminal import print_json, progress_bars, say
from famulus_pipeline.logic.support import SUPPORTS
from famulus_pipeline.logic.triads import PATTERNS, TRIAD_CELLS, prime_implicants, triad_label
from famulus_pipeline.project.errors import InputError

if TYPE_CHECKING:
    from famulus_pipeline.llm.request import Estimate


def support(*, json: bool = False) -> None:
    """Print the 17 ways in which two premises can bear on a conclusion, with examples.

    Parameters
    ----------
    json
        Print the labels and all 256 patterns of impossible cells as JSON.
    """
    if json:
        print_json({"labels": list(SUPPORTS), "patterns": list(map(_pattern, PATTERNS))})
        return
    print("Support of a conclusion C by premises A and B. The cell TTF is: A, B true, C false.\n")
    for label, entry in SUPPORTS.items():
        count = sum(triad_label(pattern) == label for pattern in PATTERNS)
        cells = " ".join(entry.impossible) or "none"
        print(f"{label}  ({count} of 256 patterns; the simplest has impossible: {cells})")
        print(f"  {entry.meaning}")
        for name, sentence in zip("ABC", entry.example, strict=True):
            print(f"  {name}: {sentence}")
        implicants = prime_implicants(entry.impossible)
        forced = [f"{_in_words(condition)} => C" for condition in implicants.of_c]
        forced += [f"{_in_words(condition)} => not C" for condition in implicants.of_not_c]
        print(f"  Prime implicants: {'; '.join(forced) or 'none'}\n")


def triad(
    *,
    judge: str,
    items: Path | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
    json: bool = False,
) -> None:
    """Have a judge mark the eight cells of each triad, and score the labels that follow.

    Parameters
    ----------
    judge
        llm:MODEL, nli, nli:MODEL, or oracle for the file's own cells.
    items
        A triad file. By default the shipped triads.
    workers
        Requests in flight.
    max_requests
        Stop after so many requests.
    dry_run
        Only say how many requests it would take.
    json
        Print the stored run instead of tables.
    """
    from famulus_pipeline.argument import jobs
    from famulus_pipeline.argument.judge_names import models_named
    from famulus_pipeline.llm.session import Session
    from famulus_pipeline.project.folder import Project

    project, paid = Project.open(), models_named(judge)
    path = _typed(items) if items else Path("examples/triads.json")
    with (
        progress_bars() as progress,
        Session(
            project, paid=paid, workers=workers, max_requests=max_requests, progress=progress
        ) as session,
    ):
        if dry_run:
            estimate = jobs.estimate_triads(project, session, judge, path)
            jobs.check_finished(session)
            _show_estimate(estimate)
            return
        stored = jobs.run_triads(project, session, judge, path, progress)
        jobs.check_finished(session)
    _show(stored.lines, stored.files, json=json)


def argue(
    *,
    section: Path | None = None,
    item: str | None = None,
    collection: str | None = None,
    document: str | None = None,
    pages: str | None = None,
    reading: str | None = None,
    distractors: bool = False,
    thesis: str | None = None,
    proposer: str | None = None,
    judge: str | None = None,
    max_premises: Annotated[
        int | None, Parameter(validator=validators.Number(gte=1, lte=6))
    ] = None,
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
    json: bool = False,
    argdown: bool = False,
) -> None:
    """Find the steps that a section offers for its thesis, and test whether each one holds.

    Parameters
    ----------
    section
        A section file (.json), plain text, an EntailmentBank file or an arg-microtexts graph.
    item
        The id or number of a tree in an EntailmentBank file.
    collection
        In place of --section: a harvested collection.
    document
        A document of that collection.
    pages
        A page of that document, or a range such as 3-5.
    reading
        The reading to score against. With no judge named, it is also the judge.
    distractors
        Mix in the section's distractors.
    thesis
        The id of the thesis, or some of its words. By default the text decides.
    proposer
        llm:MODEL, discourse, similar, exhaustive or reading. By default the judge's language
        model, discourse for nli, and exhaustive for the oracle.
    judge
        llm:MODEL, nli, nli:MODEL or oracle.
    max_premises
        The largest premise set to try. By default 6 from a language model, and otherwise 3.
    workers
        Requests in flight.
    max_requests
        Stop after so many requests.
    dry_run
        Only say how many requests the next round would take.
    json
        Print JSON instead of the outline.
    argdown
        Print Argdown instead of the outline.
    """
    from famulus_pipeline.argument import api
    from famulus_pipeline.project.files import read_text
    from famulus_pipeline.project.folder import Project

    if json and argdown:
        raise InputError("Choose --json or --argdown. Both are stored in any case.")
    options: dict[str, Any] = {
        "section": section and _typed(section),
        "item": item,
        "collection": collection,
        "document": document,
        "pages": pages,
        "reading": reading,
        "distractors": distractors,
        "thesis": thesis,
        "proposer": proposer,
        "judge": judge,
        "max_premises": max_premises,
    }
    if dry_run:
        _show_estimate(api.estimate(Project.open(), **options))
        return
    with progress_bars() as progress:
        result = api.argue(**options, workers=workers, max_requests=max_requests, progress=progress)
    text = read_text(result.files[1]) if argdown else result.outline
    _show(text.splitlines(), result.files, json=json)


def _typed(path: Path) -> Path:
    """A path as typed starts at the current folder. Failing that, it starts at the project's."""
    return path.resolve() if path.exists() else path


def _show_estimate(estimate: "Estimate") -> None:
    if estimate.requests:
        print(
            f"Requests in the next round: {estimate.requests:,}, about {estimate.tokens:,} tokens."
        )
    else:
        print("No request to a language model is needed.")


def _show(lines: Sequence[str], files: Sequence[Path], *, json: bool) -> None:
    from famulus_pipeline.project.files import read_text
    from famulus_pipeline.project.text import printable

    if json:
        print(read_text(files[0]), end="")
    else:
        print("\n".join(map(printable, lines)).rstrip())
    for path in files:
        say(f"Wrote {path}")


def _pattern(impossible: frozenset[str]) -> dict[str, object]:
    implicants = prime_implicants(impossible)
    return {
        "impossible": [cell for cell in TRIAD_CELLS if cell in impossible],
        "label": triad_label(impossible),
        "forcing_c": implicants.of_c,
        "forcing_not_c": implicants.of_not_c,
    }


def _in_words(condition: str) -> str:
    values = zip("AB", condition, strict=True)
    named = [name if value == "T" else f"not {name}" for name, value in values if value != "-"]
    return " and ".join(named) or "always"
