"""What each stage's manifest says of its last build."""

from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, cast

from famulus_pipeline.pipeline.manifest import Partition

if TYPE_CHECKING:
    from famulus_pipeline.pipeline.state import State


class SentencesSummary(TypedDict, total=False):
    """Of a harvest, or of the sentences of imported gold."""

    sentences: int
    """In the sample."""
    languages: dict[str, int]
    whole: str
    """Hash of all sentences, sampled or not."""
    stats: dict[str, Any]
    """The counts of a harvest, as ``data/sentences.json`` shows them."""
    problems: list[str]
    """A line for each page that could not be read."""
    not_read: list[str]
    """A line for each file that was passed over."""
    classes: list[str]
    """The division of the seven labels that imported gold tells apart."""
    about: dict[str, str]
    """``credit``, ``licence`` and ``labelled_by`` of imported gold."""


class ProbesSummary(TypedDict, total=False):
    """Of a collection's probes. The four tallies count them by that column."""

    probes: int
    sentences: int
    label: dict[str, int]
    near_miss: dict[str, int]
    gold_status: dict[str, int]
    generator: dict[str, int]
    writing: dict[str, Any]
    """The fields of ``gold.written.Written``; empty if no model was asked."""
    non_statements: list[str]
    """The ids of the sentences that a model has found to be no Aussage."""
    idle: bool
    """Whether its generator is a model that has never answered."""


class Board(TypedDict):
    """The pairs of one kind of gold in a collection's benchmark."""

    pairs_sha256: str
    benchmark_sha256: str
    """Of the pairs and the verdicts on them."""
    verdicts: list[dict[str, str | None]]
    pairs: int
    lists: int
    labels: dict[str, int]
    """Counted over the source pairs."""
    generators: list[str]


class BenchmarkSummary(TypedDict, total=False):
    """Of a collection's benchmark."""

    boards: dict[str, Board]
    rebuild: dict[str, int]
    """For a kept benchmark, how many pairs a rebuild would ``keep``, ``drop`` and ``add``."""


class BoardRun(TypedDict):
    """A classifier's run on one board."""

    run_id: str
    answers: dict[str, str]
    """The fingerprint of its predictions."""
    scoring: str
    """The fingerprint of its scores."""
    finished: bool
    leaked: int
    """Training pairs that hold a text or pair of the test set."""
    earlier: NotRequired[bool]
    """Whether the predictions are kept from prompts that have changed since."""


class RunsSummary(TypedDict, total=False):
    """Of one classifier on one collection."""

    boards: dict[str, BoardRun]
    idle: bool
    """Whether there was no pair to answer."""
    excluded: str
    """Why the settings give this classifier no run on this collection."""


def sentences_of(state: "State", collection: str) -> SentencesSummary:
    """Empty if the collection was never harvested."""
    return cast(SentencesSummary, state.summary(Partition("sentences", collection)))


def probes_of(state: "State", collection: str) -> ProbesSummary:
    """Empty if the collection has no probes yet."""
    return cast(ProbesSummary, state.summary(Partition("probes", collection)))


def benchmark_of(state: "State", collection: str) -> BenchmarkSummary:
    """Empty if the collection has no benchmark yet."""
    return cast(BenchmarkSummary, state.summary(Partition("benchmark", collection)))


def boards_of(state: "State", collection: str) -> dict[str, Board]:
    """The boards of a collection's benchmark, by name."""
    return benchmark_of(state, collection).get("boards", {})


def runs_of(state: "State", key: str) -> dict[str, BoardRun]:
    """The runs of a partition of ``runs``, by board."""
    return cast(RunsSummary, state.summary(Partition("runs", key))).get("boards", {})


def credit_of(state: "State", collection: str) -> dict[str, str]:
    """Whose collection it is, as far as its settings or its imported file say."""
    own = state.collections[collection].model_dump(include={"credit", "licence"})
    imported = sentences_of(state, collection).get("about", {})
    return {key: value for key, value in [*imported.items(), *own.items()] if value}
