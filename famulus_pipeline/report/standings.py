"""The shape of ``runs/leaderboard.json``, which holds all that any report shows."""

from typing import Any, Literal, NotRequired, TypedDict

ALWAYS_INDEPENDENT = "always independent"
PROBE_ONLY = "probe-only"

Standing = Literal[
    "ranked", "sample", "hold-out", "baseline", "incomplete", "other pairs", "unfinished"
]
#: The pairs that a ranking is on. A ``sample`` is what ``bench --sample`` asks.
Extent = Literal["all pairs", "shared collections", "sample", "hold-out", "source pairs"]
#: Those who appear in no ranking.
APART: tuple[Standing, ...] = ("incomplete", "other pairs", "unfinished")


def precedence(board: str) -> int:
    """Gold about meaning comes first. Rule gold tests form alone, and marked hits are few."""
    return {"generated": 1, "constructed": 2, "asked": 3}.get(board, 0)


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
    """One more than the number of those that beat it; None for a baseline."""
    tied: bool
    """Whether another has the same rank. The paired test never sets such two apart."""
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
    corrected: NotRequired[bool]
    """Whether the order goes by ``macro_f1_corrected``, not by ``macro_f1``."""
    reviewed: NotRequired[int]
    """How many of these pairs are in the reviewed random sample."""
    reviews_to_settle: NotRequired[int | None]
    """About how many more would separate the neighbours that reviews can separate.

    0 if the order is settled; None without a sample, or if more reviews would not help.
    """
    rows: list[Row]


class TriadRanking(TypedDict):
    """Judges on the very same triads, the best first."""

    name: str
    """Of the triad file."""
    note: str
    triads: int
    tested: bool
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
    private: NotRequired[list[str]]
    """Those that are private, and so have no runs of remote models."""
    rankings: list[Ranking]
    entries: list[Entry]


class Leaderboard(TypedDict):
    """The boards, and for each classifier why some of its runs are still to come."""

    boards: list[Board]
    triads: NotRequired[list[TriadRanking]]
    waiting: dict[str, list[str]]
