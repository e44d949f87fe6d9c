"""The shape of ``runs/leaderboard.json``, which holds all that any report shows."""

from typing import Any, Literal, NotRequired, TypedDict

ALWAYS_INDEPENDENT = "always independent"
PROBE_ONLY = "probe-only"

Standing = Literal[
    "ranked", "sample", "hold-out", "baseline", "incomplete", "other pairs", "unfinished"
]
#: The pairs that a ranking is on. A ``sample`` is what ``bench --sample`` asks.
Extent = Literal["all pairs", "sample", "hold-out", "source pairs"]
#: Those who appear in no ranking.
APART: tuple[Standing, ...] = ("incomplete", "other pairs", "unfinished")


class Entry(TypedDict):
    """A classifier's runs on one board, pooled and scored on all the pairs that they have."""

    classifier: str
    standing: Standing
    own_gold: bool
    runs: dict[str, str]
    """The run's id for each collection."""
    missing: list[str]
    """The board's collections on which it has no current run."""
    metrics: dict[str, Any]
    before_review: dict[str, Any] | None
    """The scores under the gold as it was made; None if no verdict touches these runs."""
    effort: dict[str, float | None]
    """``wall_time``, ``pairs_per_second``, ``tokens_in``, ``tokens_out``, ``cost`` and
    ``cost_per_1000_pairs``."""


class Row(TypedDict):
    """A classifier or a baseline, scored on the pairs of one ranking."""

    classifier: str
    own_gold: bool
    rank: int | None
    """Shared by those that the paired test cannot set apart; None for a baseline."""
    tied: bool
    beats: list[str]
    """Those that the paired test finds worse."""
    metrics: dict[str, Any]


class Ranking(TypedDict):
    """Classifiers on the very same pairs, the best first, and then the baselines."""

    kind: Extent
    pairs_of: str
    """The classifier whose pairs these are."""
    split: float | None
    collections: list[str]
    pairs: int
    tested: bool
    """False where the groups are too few for intervals and ties."""
    rows: list[Row]


class Gold(TypedDict):
    """The kind of gold that a board holds."""

    board: str
    classes: list[str]
    credit: dict[str, str]
    """Of an imported set, where known: ``credit``, ``licence`` and ``labelled_by``."""


class Board(Gold):
    """All results on one kind of gold."""

    note: str
    """Whose gold it is, what it can show, and what it cannot."""
    collections: list[str]
    earlier: NotRequired[list[str]]
    """Those whose runs were made on the benchmark of an earlier release, which was kept."""
    rankings: list[Ranking]
    entries: list[Entry]


class Leaderboard(TypedDict):
    """The boards, and for each classifier why some of its runs are still to come."""

    boards: list[Board]
    waiting: dict[str, list[str]]
