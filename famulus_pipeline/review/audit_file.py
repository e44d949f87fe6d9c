"""``runs/audit.jsonl``: pairs as a file to type verdicts into, and taking those verdicts in."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from famulus_pipeline.gold.checksums import not_yet_recorded, seal
from famulus_pipeline.gold.export import provenance_of
from famulus_pipeline.gold.verdicts import (
    NOTED,
    Texts,
    Verdict,
    add_verdicts,
    blind_verdicts,
    current_notes,
    given_by,
    read_verdicts,
    verdicts_lock,
)
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import FORMAT, replacing
from famulus_pipeline.project.folder import Project
from famulus_pipeline.review.agreement import disagreements, outcome
from famulus_pipeline.review.audit_rows import TypedFile, read_typed
from famulus_pipeline.review.evidence import IDS, TEXTS, Evidence, Pair, texts_of
from famulus_pipeline.review.lists import (
    DISAGREEMENTS,
    MAX_PAIRS,
    QUEUE,
    PairList,
    random_sample,
    sampled_boards,
    waiting_pairs,
)
from famulus_pipeline.review.queue import reasons

_SUFFIXES = (".jsonl", ".csv", ".tsv", ".txt", ".xlsx")

Line = dict[str, Any]


def audit_file(project: Project) -> Path:
    """The file that ``audit`` writes."""
    return project.runs / "audit.jsonl"


def write_audit(evidence: Evidence, reviewer: str | None = None) -> PairList:
    """Replace the file by the reviewers' disagreements and the head of the queue, and return it."""
    verdicts = _keep_typed_work(evidence.project)
    queue, disputed = (waiting_pairs(evidence, name, verdicts) for name in (QUEUE, DISAGREEMENTS))
    pairs = [*disputed.pairs, *queue.pairs][:MAX_PAIRS]
    opinions, answers = disagreements(verdicts), _answers(evidence, pairs)

    def line(pair: Pair, note: str) -> Line:
        differing = opinions.get(texts_of(pair), [])
        optional = {
            "reviewers": "; ".join(f"{v.reviewer or 'unnamed'}: {outcome(v)}" for v in differing),
            **{name: pair.get(name) for name in ("contested", "rule", "near_miss")},
        }
        return {
            **{name: pair.get(name) for name in ("gold", "predicted", *TEXTS)},
            "note": note,
            "why": "reviewers disagree" if differing else "; ".join(reasons(pair)),
            "answers": answers.get((pair["probe_id"], pair["sentence_id"]), {}),
            **{name: value for name, value in optional.items() if value},
            **{name: pair[name] for name in ("role", "gold_status")},
        }

    notes = current_notes(verdicts)
    lines = [line(pair, notes.get(texts_of(pair), "")) for pair in pairs]
    _write(evidence, pairs, lines, verdicts, reviewer, hidden=False)
    return queue


def write_sample(evidence: Evidence, size: int, reviewer: str | None = None) -> list[Line]:
    """Replace the file by the first pairs of each board's random sample, and return its lines."""
    if not 0 < size <= MAX_PAIRS:
        raise InputError(f"--sample must be between 1 and {MAX_PAIRS:,}.")
    verdicts = _keep_typed_work(evidence.project)
    boards = sampled_boards(evidence)
    pairs = [pair for board in boards for pair in random_sample(evidence, board, size).pairs]
    own = given_by(verdicts, reviewer)
    # A note that came with a verdict could give it away.
    notes, done = current_notes(v for v in own if v.gold_status == NOTED), blind_verdicts(own)
    lines = [
        {
            **{name: pair[name] for name in TEXTS},
            "note": notes.get(texts_of(pair), ""),
            "judged_before": texts_of(pair) in done,
            "board": pair["board"],
        }
        for pair in pairs
    ]
    _write(evidence, pairs, lines, verdicts, reviewer, hidden=True)
    return lines


def typed_files(project: Project, file: Path | None, reviewer: str | None) -> list[TypedFile]:
    """What was typed into ``file``; by default into the audit file and its copies as tables."""
    copies = (audit_file(project).with_suffix(suffix) for suffix in _SUFFIXES)
    paths = [file] if file else [path for path in copies if path.exists()]
    if not paths:
        raise InputError(
            f"There is no {audit_file(project)}. Write it with `famulus-logic audit`, "
            "or name your file: `famulus-logic audit --apply FILE`."
        )
    return [read_typed(path, reviewer) for path in paths]


def other_audit_files(project: Project) -> list[str]:
    """Copies under another name. They may be a colleague's, and so are read only on request."""
    found = (path for path in sorted(project.runs.glob("*audit*")) if path.is_file())
    return [str(path) for path in found if path.stem != "audit" or path.suffix not in _SUFFIXES]


def apply_audit(evidence: Evidence, files: Sequence[TypedFile]) -> list[Verdict]:
    """Record the verdicts and notes that are new, and return them. A fault records none."""
    project = evidence.project
    with verdicts_lock(project):
        new = not_yet_recorded(project, (each for file in files for each in file.typed))
        recorded = read_verdicts(project)
        names = {verdict.reviewer for verdict in new}
        judged_blind = {name: blind_verdicts(given_by(recorded, name)) for name in names}
        sources = _sources(evidence, [v.pair for v in new if v.gold_status != NOTED])
        for verdict in new:
            if verdict.gold_status == NOTED:
                continue
            verdict.source = sources.get(verdict.pair)
            if verdict.board:
                # Once a verdict is applied, the report and the benchmark file show the gold.
                verdict.blind = verdict.pair not in judged_blind[verdict.reviewer]
        add_verdicts(project, new)
    return new


def _keep_typed_work(project: Project) -> list[Verdict]:
    """Take in the notes of the file that is to be replaced, and return all verdicts."""
    if (path := audit_file(project)).exists():
        file = read_typed(path)
        new = not_yet_recorded(project, file.typed)
        if waiting := sum(verdict.gold_status != NOTED for verdict in new):
            raise InputError(
                f"{path} holds verdicts that are not applied yet: {waiting}. "
                "Run `famulus-logic audit --apply` first, or delete the file to give them up."
            )
        if file.unread:
            raise InputError(
                f"{path} has entries under {', '.join(file.unread)}, which `audit` does not read. "
                "Move them to verdict or note and apply them, or rename the file to keep it."
            )
        add_verdicts(project, new)
    return read_verdicts(project)


def _write(
    evidence: Evidence,
    pairs: Sequence[Pair],
    lines: Sequence[Line],
    verdicts: Iterable[Verdict],
    reviewer: str | None,
    *,
    hidden: bool,
) -> None:
    """What is typed comes first, then what is read, then what only the program needs."""
    revisions, pages = Counter(verdict.pair for verdict in verdicts), _pages(evidence, pairs)
    with replacing(_sources_file(evidence.project)) as aside:
        evidence.sources(pairs).write_parquet(aside)
    # The user may have saved the file again while the pairs were chosen.
    _keep_typed_work(evidence.project)
    with (
        replacing(audit_file(evidence.project)) as aside,
        aside.open("w", encoding="utf-8") as file,
    ):
        for pair, line in zip(pairs, lines, strict=True):
            texts, gold = texts_of(pair), (pair["gold"], pair["gold_status"])
            whole = {
                "verdict": "",
                **line,
                **({"reviewer": reviewer} if reviewer else {}),
                "collection": pair["collection"],
                "page": pages.get(pair["sentence_id"]),
                **{name: pair[name] for name in IDS},
                "seal": seal(gold, texts, revisions[texts], hidden=hidden),
                "format": FORMAT,
            }
            # Unlike orjson, this puts spaces between the fields, which are for people to read.
            file.write(json.dumps(whole, ensure_ascii=False) + "\n")


def _answers(evidence: Evidence, pairs: Sequence[Pair]) -> Mapping[Texts, dict[str, str]]:
    """By ids, what each classifier has said."""
    ids = pl.DataFrame(
        [[pair[name] for name in IDS] for pair in pairs],
        schema=evidence.answers.select(IDS).schema,
        orient="row",
    )
    rows = evidence.answers.join(ids, on=IDS, how="semi").sort("classifier")
    found: dict[Texts, dict[str, str]] = {}
    for probe, sentence, classifier, label in rows[*IDS, "classifier", "predicted"].iter_rows():
        found.setdefault((probe, sentence), {})[classifier] = label
    return found


def _pages(evidence: Evidence, pairs: Sequence[Pair]) -> dict[str, str | None]:
    """By sentence, the file in which it begins."""
    pages: dict[str, str | None] = {}
    for name, collection in evidence.collections.items():
        own = [pair["sentence_id"] for pair in pairs if pair["collection"] == name]
        found = provenance_of(evidence.project, name, collection, pl.Series(own, dtype=pl.String))
        path = pl.col("provenance").list.first().struct.field("path")
        pages |= dict(found.select("id", path).iter_rows())
    return pages


def _sources_file(project: Project) -> Path:
    """The listed pairs' rows, since their pages may change before the verdicts are applied."""
    return project.state / "audit-sources.parquet"


def _sources(evidence: Evidence, texts: Sequence[Texts]) -> dict[Texts, Any]:
    tables = [evidence.sources(evidence.pairs_with(texts))]
    if (path := _sources_file(evidence.project)).exists():
        tables.insert(0, pl.read_parquet(path, glob=False))
    judged = pl.col("probe").is_in([probe for _, probe in texts])
    rows = (row for table in tables for row in table.filter(judged).iter_rows())
    return {(sentence, probe): source for sentence, probe, source in rows if source}
