"""The stored triad runs as rankings of their judges: one for each set of triads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from famulus_pipeline.argument.triad_scores import triad_items
from famulus_pipeline.project.files import read_json
from famulus_pipeline.report.ranking import ranked_rows
from famulus_pipeline.report.standings import TriadRanking
from famulus_pipeline.scoring.contest import Contest, Contestant


@dataclass
class TriadSet:
    """Some triads with their gold, and the newest run of each judge on them."""

    name: str
    note: str
    judges: dict[str, Contestant] = field(default_factory=dict)


def triad_sets(runs_dir: Path) -> list[TriadSet]:
    """The sets with runs, the most recently used first. An edited file is another set."""
    records = [read_json(path) for path in sorted((runs_dir / "triads").glob("*.json"))]
    sets: dict[frozenset[str], TriadSet] = {}
    for record in sorted(records, key=lambda run: run["created_at"], reverse=True):
        items, judge, name = triad_items(record["answers"]), record["judge"], record["items"]
        items = items.take(np.flatnonzero(items.labelled))
        if judge == "oracle" or not items:  # The oracle reads the gold.
            continue
        if any(name == newer.name for newer in sets.values()):
            name += f" as of {record['created_at']}"
        note = "" if record["private"] else record["note"]
        found = sets.setdefault(frozenset(items.key), TriadSet(name, note))
        found.judges.setdefault(judge, Contestant(judge, items))
    return list(sets.values())


def triad_rankings(runs_dir: Path) -> Iterator[TriadRanking]:
    """A ranking for each set."""
    for found in triad_sets(runs_dir):
        contest = Contest(list(found.judges.values()))
        yield TriadRanking(
            name=found.name,
            note=found.note,
            triads=len(contest.order[0].items),
            tested=contest.order[0].lead.has_interval,
            rows=ranked_rows(contest),
        )
