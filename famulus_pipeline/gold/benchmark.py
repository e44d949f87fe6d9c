"""A collection's benchmark: each probe against its source sentence among distractors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import polars as pl

from famulus_pipeline.gold.distractors import draw_lists
from famulus_pipeline.gold.groups import group_texts
from famulus_pipeline.gold.imports.pair import CONTRADICTION, ENTAILMENT, NEUTRAL
from famulus_pipeline.gold.verdicts import Verdict
from famulus_pipeline.logic.relations import INDEPENDENT, gold_of
from famulus_pipeline.project.settings import Task
from famulus_pipeline.project.specs import RULES
from famulus_pipeline.project.tables import PAIRS, PROBES, SENTENCE_CONTENT, SENTENCES, conform

#: The board of the passages that ``ask`` found and a person marked: for, neither or against.
ASKED = "asked"
ASKED_CLASSES = [gold_of(labels) for labels in (ENTAILMENT, NEUTRAL, CONTRADICTION)]

_CONTENT = pl.Schema({name: SENTENCES[name] for name in SENTENCE_CONTENT})


@dataclass(frozen=True)
class Benchmark:
    """The tables hold the gold before review: verdicts apply at scoring."""

    sentences: pl.DataFrame
    """The content of the sample, and of every other sentence that has a probe."""
    probes: pl.DataFrame
    """All probes, those that are never scored included."""
    pairs: pl.DataFrame


def assemble(
    name: str,
    sentences: pl.DataFrame,
    probes: pl.DataFrame,
    pool: pl.DataFrame,
    task: Task,
    verdicts: Mapping[tuple[str, str], Verdict],
    non_statements: Sequence[str] = (),
) -> Benchmark:
    """The benchmark of ``probes`` on ``sentences``, with distractors from ``pool``.

    What a writing model found to be no Aussage is no distractor for generated gold. The other
    boards do not change by a trial with a model.
    """
    accepted = {pair: v for pair, v in verdicts.items() if v.gold_status != "rejected"}
    # A rejected pair of a random sample stays too, or only the errors would drop out of it.
    staying = accepted | {pair: v for pair, v in verdicts.items() if v.board}
    sentences, probes = _with_reviewed(name, sentences.select(SENTENCE_CONTENT), probes, staying)
    sources = probes.join(sentences, left_on="sentence_id", right_on="id").sort("probe_id")

    # Inconsistent cells keep a probe out, until a person has given it a label.
    admitted = pl.lit(False)
    if accepted:
        keys = [{"reading": sentence, "probe": probe} for sentence, probe in accepted]
        admitted = pl.struct("reading", "probe").is_in(pl.Series(keys).implode())
    sources = sources.filter((pl.col("gold_status") != "inconsistent_cells") | admitted)

    board = pl.col("generator").replace_strict(
        {RULES: "constructed", "import": f"imported:{name}", "ask": ASKED}, default="generated"
    )
    boards = sources.with_columns(board=board).sort("board", "probe_id").partition_by("board")
    pools = {
        "generated": pool.filter(~pl.col("id").is_in(list(non_statements))),
        ASKED: pool.clear(),
    }
    pairs = [
        _pairs(own, sentences, pools.get(own["board"][0], pool), task, verdicts) for own in boards
    ]
    return Benchmark(sentences, probes, pl.concat([PAIRS.to_frame(), *pairs]))


def verdicts_on(pairs: pl.DataFrame, verdicts: Iterable[Verdict]) -> list[dict[str, str | None]]:
    """What these verdicts say of these pairs, as a run records it."""
    judged = pl.DataFrame(
        [(*verdict.pair, verdict.label, verdict.gold_status) for verdict in verdicts],
        schema=dict.fromkeys(["sentence", "probe", "gold", "gold_status"], pl.String),
        orient="row",
    )
    return (
        pairs.select("probe_id", "sentence_id", "sentence", "probe")
        .filter(pl.col("probe").is_in(judged["probe"].implode()))
        .join(judged, on=["sentence", "probe"], maintain_order="left")
        .drop("sentence", "probe")
        .to_dicts()
    )


def _with_reviewed(
    name: str,
    sentences: pl.DataFrame,
    probes: pl.DataFrame,
    verdicts: Mapping[tuple[str, str], Verdict],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add the reviewed pairs that a changed page or generator has taken away."""
    kept = {pair: v.source for pair, v in verdicts.items() if v.collection == name and v.source}
    if not kept:
        return sentences, probes
    texts = probes.join(sentences, left_on="sentence_id", right_on="id").select("reading", "probe")
    present = set(texts.iter_rows())
    lost = [source for pair, source in kept.items() if pair not in present]
    lost_sentences = pl.DataFrame([source["sentence"] for source in lost], schema=_CONTENT)
    lost_probes = pl.DataFrame([source["probe"] for source in lost], schema=PROBES)
    return (
        pl.concat([sentences, lost_sentences]).unique("id", keep="first", maintain_order=True),
        pl.concat([probes, lost_probes]).unique("probe_id", keep="first", maintain_order=True),
    )


def _pairs(
    sources: pl.DataFrame,
    sentences: pl.DataFrame,
    pool: pl.DataFrame,
    task: Task,
    reviewed: Iterable[tuple[str, str]],
) -> pl.DataFrame:
    """The pairs of one board."""
    texts = sentences.select("language", "document", sentence_id="id", sentence="reading")
    inside = (
        sources.select("probe", sentence_id="uses")
        .explode("sentence_id")
        .join(texts, on="sentence_id")
        .select("probe", "sentence")
    )
    links = chain(sources.select("probe", "reading").iter_rows(), inside.iter_rows())
    groups = group_texts(links, texts["sentence"])

    def group_of(column: pl.Series) -> pl.Series:
        return pl.Series([groups[text] for text in column], dtype=pl.String)

    of_probe = sources.select(
        *("probe_id", "probe", "collection", "board", "label", "gold_status", "generator"),
        *("rule", "near_miss", "mimics"),
        source="sentence_id",
        home="document",
        group=group_of(sources["reading"]),
    )
    texts = texts.with_columns(sentence_group=group_of(texts["sentence"]))
    is_source = pl.col("sentence_id") == pl.col("source")
    same_doc = pl.col("document") == pl.col("home")
    role = pl.when(pl.col("near_miss").is_null()).then(pl.lit("positive"))
    assumed = pl.when(same_doc).then(pl.lit("assumed:same_doc")).otherwise(pl.lit("assumed"))
    pairs = (
        draw_lists(sources, pool, task, reviewed)
        .join(of_probe, on="probe_id")
        .join(texts, on="sentence_id")
        .with_columns(
            pl.when(is_source).then(pl.col("rule", "near_miss", "mimics")),
            role=pl.when(is_source)
            .then(role.otherwise(pl.lit("near_miss")))
            .otherwise(pl.lit("distractor")),
            gold=pl.when(is_source).then("label").otherwise(pl.lit(INDEPENDENT)),
            gold_status=pl.when(is_source).then("gold_status").otherwise(assumed),
        )
    )
    return conform(pairs.sort("probe_id", "position"), PAIRS)
