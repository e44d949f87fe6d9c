"""``runs/audit.jsonl``: the queue as a file to type verdicts into."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from famulus_pipeline.gold.checksums import (
    faults_at,
    not_yet_recorded,
    seal,
    sealed_gold,
    typed_gold,
)
from famulus_pipeline.gold.export import provenance_of
from famulus_pipeline.gold.verdicts import (
    WITHDRAWN,
    Gold,
    Texts,
    Verdict,
    add_verdicts,
    check_gold,
    read_verdicts,
    standing,
)
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import FORMAT, replacing
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.rows import Row, keyword, read_limited, read_rows
from famulus_pipeline.review.evidence import IDS, TEXTS, Evidence
from famulus_pipeline.review.queue import doubtful_pairs, reasons

#: More than anyone can judge, and few enough for an editor to open.
MAX_LINES = 20_000

_STATUS_WORDS = {
    **dict.fromkeys(["ok", "verified"], "verified"),
    **dict.fromkeys(["reject", "rejected"], "rejected"),
    **dict.fromkeys(["withdraw", WITHDRAWN], WITHDRAWN),
}


def audit_file(project: Project) -> Path:
    """The file that users type into."""
    return project.runs / "audit.jsonl"


def write_audit(evidence: Evidence) -> pl.DataFrame:
    """Replace the file by the head of the queue, and return the whole queue."""
    project, path = evidence.project, audit_file(evidence.project)
    verdicts = read_verdicts(project)
    queue = doubtful_pairs(evidence, standing(verdicts))
    listed = _with_pages(evidence, _with_answers(evidence, queue.head(MAX_LINES)))
    revisions = Counter(verdict.pair for verdict in verdicts)

    rows = _read(path)
    if waiting := not_yet_recorded(project, _typed(rows)):
        raise InputError(
            f"{path} holds verdicts that are not applied yet: {len(waiting)}. "
            "Run `famulus-logic audit --apply` first, or delete the file to give them up."
        )
    notes = {_texts(row): row.text("note") for row in rows}
    with replacing(path) as aside, aside.open("w", encoding="utf-8") as file:
        for pair in listed.iter_rows(named=True):
            texts = pair["sentence"], pair["probe"]
            line = _line(pair, notes.get(texts, ""), revisions[texts])
            # Unlike orjson, this puts spaces between the fields, which are for people to read.
            file.write(json.dumps(line, ensure_ascii=False) + "\n")
    with replacing(_sources_file(project)) as aside:
        listed.select(*TEXTS, "source").write_parquet(aside)
    return queue


def apply_audit(evidence: Evidence) -> list[Verdict]:
    """Record the verdicts typed since the last call, and return them. A fault records none."""
    project, path = evidence.project, audit_file(evidence.project)
    if not path.exists():
        raise InputError(f"There is no {path}. Write it with `famulus-logic audit --run ID`.")
    new = not_yet_recorded(project, _typed(_read(path)))
    known = evidence.pairs.select(*TEXTS, "source")
    if _sources_file(project).exists():
        known = pl.concat([pl.read_parquet(_sources_file(project), glob=False), known])
    judged = pl.col("probe").is_in([verdict.probe for verdict in new])
    sources = {(s, p): source for s, p, source in known.filter(judged).iter_rows() if source}
    for verdict in new:
        verdict.source = sources.get(verdict.pair)
    add_verdicts(project, new)
    return new


def _sources_file(project: Project) -> Path:
    """The listed pairs' rows, since their pages may change before the verdicts are applied."""
    return project.state / "audit-sources.parquet"


def _with_answers(evidence: Evidence, queue: pl.DataFrame) -> pl.DataFrame:
    answers = evidence.answers.join(queue, on=IDS, how="semi").sort("classifier")
    each = answers.group_by(IDS).agg(answers=pl.struct("classifier", "predicted"))
    return queue.join(each, on=IDS, how="left", maintain_order="left")


def _with_pages(evidence: Evidence, queue: pl.DataFrame) -> pl.DataFrame:
    pages = pl.concat(
        provenance_of(evidence.project, name, of, queue.filter(collection=name)["sentence_id"])
        for name, of in evidence.collections.items()
    ).select(sentence_id="id", page=pl.col("provenance").list.first().struct.field("path"))
    return queue.join(pages, on="sentence_id", how="left", maintain_order="left")


def _line(pair: Mapping[str, Any], note: str, revision: int) -> dict[str, Any]:
    """What is typed comes first, then what is read, then what only the program needs."""
    return {
        "verdict": "",
        **{name: pair[name] for name in ("gold", "predicted", *TEXTS)},
        "note": note,
        "why": "; ".join(reasons(pair)),
        "answers": {answer["classifier"]: answer["predicted"] for answer in pair["answers"]},
        **{name: pair[name] for name in ("contested", "rule", "near_miss") if pair[name]},
        **{name: pair[name] for name in ("role", "gold_status", "collection", "page", *IDS)},
        "seal": seal(
            (pair["gold"], pair["gold_status"]), (pair["sentence"], pair["probe"]), revision
        ),
        "format": FORMAT,
    }


def _read(path: Path) -> list[Row]:
    if not path.exists() or not read_limited(path).strip():
        return []
    return read_rows(path, *TEXTS, "gold", "gold_status", "collection", "seal")


def _texts(row: Row) -> Texts:
    return str(row.values.get("sentence")), str(row.values.get("probe"))


def _typed(rows: list[Row]) -> Iterator[tuple[str, Verdict]]:
    for row in rows:
        with faults_at(place := f"{row.path}, line {row.line}"):
            if (found := row.text("format")) not in ("", str(FORMAT)):
                raise ValueError(f"it has format {found}, not {FORMAT}. Upgrade famulus-logic")
            texts, mark = _texts(row), row.required("seal")
            written = sealed_gold(mark, texts)
            if gold := _gold(row, written):
                verdict = Verdict.on(
                    texts,
                    gold,
                    written,
                    collection=row.required("collection"),
                    origin="audit",
                    note=row.text("note") or None,
                    seal=mark,
                )
                yield place, verdict


def _gold(row: Row, written: Gold) -> Gold | None:
    """The row's verdict: a word in ``verdict``, or an edit as in ``data/benchmark.json``."""
    shown = row.text("label") or row.required("gold"), row.required("gold_status")
    edited = typed_gold(shown, written, written)
    if not (word := row.text("verdict")):
        return edited
    if status := _STATUS_WORDS.get(keyword(word)):
        label = written[0]
    else:
        try:
            label = check_gold(word)
        except ValueError:
            raise ValueError(
                f"{word!r} is no verdict. Type ok, reject, withdraw or one of {', '.join(LABELS)}"
            ) from None
        status = "verified" if label == written[0] else "human"
    if edited and (edited[0] not in (written[0], label) or edited[1] not in (status, "human")):
        raise ValueError("its verdict and its edited gold say different things. Keep one")
    return label, status
