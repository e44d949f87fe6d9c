"""The two jobs, each from its input to stored files: a triad run, and a section's argument."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from famulus_pipeline.argument.agreement import agreement
from famulus_pipeline.argument.asking import Asker, WouldSendError
from famulus_pipeline.argument.example_files import locate
from famulus_pipeline.argument.judge_names import (
    ORACLE,
    check_judge,
    judge_version,
    language_model,
)
from famulus_pipeline.argument.local_models import LocalModels, local_models
from famulus_pipeline.argument.method import Method, model_judge
from famulus_pipeline.argument.passage import Passage
from famulus_pipeline.argument.sections.loading import load_passage
from famulus_pipeline.argument.storage import store_argument, store_triads
from famulus_pipeline.argument.triad_items import TriadFile, read_triads
from famulus_pipeline.argument.triad_scores import answer_records, score_triads
from famulus_pipeline.argument.views.outline import outline, tally
from famulus_pipeline.argument.views.record import argument_record, scores_record
from famulus_pipeline.argument.views.triad_summary import triad_summary
from famulus_pipeline.judges.protocol import Judgement
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.llm.session import Session
from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.settings import Section


@dataclass(frozen=True)
class Stored:
    """What a job has left on disk, and what there is to say of it."""

    files: list[Path]
    """The JSON file; then a triad run's page, or an argument's Argdown, page and section file."""
    summary: dict[str, Any]
    """Counts and scores, without any of the text."""
    lines: list[str]
    """The result for a terminal."""
    finished: bool
    """False while requests fail or wait. Then no file is written, and ``lines`` says why."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """The content of the JSON file."""

    @property
    def markdown(self) -> str:
        """The lines as a code block, unless the text is private."""
        if self.record.get("private"):
            return "The text is private. The result is in the stored files."
        return "\n".join(
            f"    {line}" for entry in self.lines for line in entry.splitlines() or [""]
        )


def check_finished(session: Session) -> None:
    """Refuse to go on while requests of this session are unanswered."""
    if problems := session.problems():
        raise UnfinishedError(
            "\n".join([*problems, "What was answered is kept for the next call."])
        )


def run_triads(
    project: Project, session: Session, judge: str, items: Path, progress: Progress = silent
) -> Stored:
    """Have the eight cells of each triad judged, and store the run under ``runs/triads/``."""
    content = read_triads(locate(project, items))
    asker = Asker(session, private=content.private)
    answers = answer_records(content.triads, _judged(project, judge, content, asker, progress))
    if failed := [answer for answer in answers if answer["predicted"] == "error"]:
        cause = f"{len(failed)} of {len(answers)} triads are not judged: {failed[0]['rule']}"
        return Stored([], {}, [cause], finished=False)
    metrics = score_triads(answers)
    record = {
        "items": items.name,
        "note": content.note,
        "private": content.private,
        "judge": judge,
        **_stamp(triads_version(project, judge, items)),
        "metrics": metrics,
        "usage": asker.usage(),
        "answers": answers,
    }
    files = store_triads(project, _stem(items.stem, judge, record["version"]), record)
    summary = {name: value for name, value in metrics.items() if not isinstance(value, dict)}
    return Stored(files, summary, triad_summary(record), True, record)


def run_argument(
    project: Project,
    session: Session,
    judge: str | None,
    name: str,
    section: Section,
    progress: Progress = silent,
) -> Stored:
    """Reconstruct a section, and store the result in a folder under ``runs/arguments/``."""
    passage = load_passage(project, section)
    method = Method.choose(passage, judge, section)
    asker = Asker(session, private=passage.private)
    try:
        argument = method.run(project, passage, asker, progress)
    except UnfinishedError as error:
        return Stored([], {}, [str(error)], finished=False)
    gold = method.gold(passage)
    scores = gold and scores_record(agreement(argument, gold))
    record = {
        **argument_record(argument),
        "method": asdict(method),
        **_stamp(_version(project, passage, method)),
        "scores": scores,
        "usage": asker.usage(),
    }
    stem = _stem(name, method.judge, record["version"])
    summary = {"result": tally(argument), "thesis": argument.claimed.thesis, "scores": scores}
    return Stored(
        store_argument(project, stem, argument, record),
        summary,
        outline(argument, record),
        True,
        record,
    )


def estimate_triads(project: Project, session: Session, judge: str, items: Path) -> Estimate:
    """The requests that the cache cannot answer. Nothing is sent."""
    content = read_triads(locate(project, items))
    check_judge(judge)
    try:
        if language_model(judge):
            asker = Asker(session, private=content.private, dry=True)
            _judged(project, judge, content, asker, silent)
    except WouldSendError as round_ahead:
        return round_ahead.estimate
    return Estimate()


def estimate_argument(
    project: Project, session: Session, judge: str | None, section: Section
) -> Estimate:
    """The next round that the cache cannot answer; later ones depend on it. Nothing is sent."""
    passage = load_passage(project, section)
    method = Method.choose(passage, judge, section)
    asker = Asker(session, private=passage.private, dry=True)
    try:
        if language_model(method.judge):
            method.run(project, passage, asker, silent)
        elif language_model(method.proposer):
            method.propose(passage, asker, LocalModels())
    except WouldSendError as round_ahead:
        return round_ahead.estimate
    except UnfinishedError:
        pass  # Private text is never sent to a remote model.
    return Estimate()


def triads_version(project: Project, judge: str, items: Path) -> str:
    """Hash of all that shapes a triad run: items, judge, code and prompts."""
    content = read_triads(locate(project, items)).model_dump()
    return short_id(content, judge_version(project, judge), code_version(__name__))


def _version(project: Project, passage: Passage, method: Method) -> str:
    """Hash of all that shapes an argument: text, options, code and prompts."""
    models = [judge_version(project, spec) for spec in (method.judge, method.proposer)]
    return short_id(passage.model_dump(), asdict(method), models, code_version(__name__))


def _judged(
    project: Project, judge: str, content: TriadFile, asker: Asker, progress: Progress
) -> list[Judgement]:
    check_judge(judge)
    if judge == ORACLE:
        return [Judgement(triad.gold_cells, triad.rule or "") for triad in content.triads]
    questions = [triad.question for triad in content.triads]
    return model_judge(judge, asker, local_models(project, judge, progress).score)(questions)


def _stamp(version: str) -> dict[str, Any]:
    return {"version": version, "created_at": datetime.now(UTC).isoformat(timespec="seconds")}


def _stem(name: str, judge: str, version: str) -> str:
    """A readable name. The version keeps other inputs and options from overwriting the result."""
    words = (re.sub(r"[^a-z0-9]+", "-", part.lower()).strip("-")[:40] for part in (name, judge))
    return "_".join([*words, version[:10]])
