"""``probes[collection]``: those of its generator, and all that models have written before."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from famulus_pipeline.gold.written_store import non_statements, seen_by, store_files, stored_probes
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.pipeline.kept_benchmarks import is_held
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import PER_COLLECTION, Built, Check, Stage, Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import ProbesSummary, probes_of
from famulus_pipeline.project.errors import FamulusError, UnfinishedError
from famulus_pipeline.project.hashing import file_sha256, short_id
from famulus_pipeline.project.specs import RULES

if TYPE_CHECKING:
    import polars as pl

    from famulus_pipeline.llm.session import Session

_MOST_INCONSISTENT = 0.3


def _inconsistent(state: State, key: str) -> str | None:
    summary = probes_of(state, key)
    count, probes = summary["gold_status"].get("inconsistent_cells", 0), summary["probes"]
    if count <= _MOST_INCONSISTENT * probes:
        return None
    return (
        f"{count} of {probes} probes failed their blind check and are not scored "
        f"({count / probes:.0%}; the limit is {_MOST_INCONSISTENT:.0%}). Choose a stronger model."
    )


class Probes(Stage):
    """Probes and near misses for the sentences: by rule, by a model, or imported."""

    name, group, partitioning, needs = "probes", "gold", PER_COLLECTION, ("sentences",)
    checks = (Check("inconsistent_cells", "Most probes' cells give their label.", _inconsistent),)

    def settings(self, state: State, key: str) -> dict[str, str]:
        chosen = {"generator", "probe_quota", "verifier"}
        settings = state.collections[key].model_dump(include=chosen, exclude_defaults=True)
        return {"settings": short_id(settings, state.project.settings.task.seed)}

    def inputs(self, state: State, key: str) -> dict[str, str]:
        put_off = state.is_earlier(Partition(self.name, key))
        return _stored(state, key) | _hold(ended=put_off and not is_held(state, key))

    def models(self, state: State, key: str) -> list[str]:
        collection = state.collections[key]
        named = () if collection.gold else (collection.generator, collection.verifier)
        return [model for model in named if model and model != RULES]

    def prefetch(self, state: State, keys: Sequence[str], work: Work) -> None:
        asking = [key for key in keys if self.models(state, key) and not is_held(state, key)]
        if len(asking) > 1:
            from famulus_pipeline.gold.written import prefetch

            jobs = [(key, state.collections[key], _to_probe(state, key)) for key in asking]
            prefetch(state.project, work.session, jobs)

    def estimate(self, state: State, key: str, session: "Session") -> Estimate:
        asks = self.models(state, key) and not is_held(state, key)
        return _estimate(state, key, session) if asks else Estimate()

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.gold.written import write_probes
        from famulus_pipeline.project.shelf import save_table
        from famulus_pipeline.project.tables import table_sha256

        project, collection = state.project, state.collections[key]
        unfinished, writing, put_off = None, {}, False
        if self.models(state, key) and is_held(state, key):
            put_off = _estimate(state, key, work.session).requests > 0
        if self.models(state, key) and not put_off:
            written = write_probes(project, work.session, key, collection, _to_probe(state, key))
            writing = asdict(written)
            unfinished = (
                f"{written.waiting} sentences wait for a model" if written.waiting else None
            )
        sentences, probes = _gather(state, key)
        idle = collection.generator != RULES and not seen_by(project, key, collection.generator)
        # A named model that has never answered may be a typing error, and must undo nothing.
        fruitless = probes.is_empty() or (idle and collection.generator in work.named)
        if unfinished and fruitless:
            raise UnfinishedError(unfinished)
        if writing.get("unusable") and fruitless:
            raise FamulusError(
                f"{collection.generator} gave no usable reply for any of {writing['unusable']} "
                "sentences. Choose a stronger model."
            )
        summary = ProbesSummary(
            probes=probes.height,
            sentences=probes["sentence_id"].n_unique(),
            label=_tally(probes["label"]),
            near_miss=_tally(probes["near_miss"]),
            gold_status=_tally(probes["gold_status"]),
            generator=_tally(probes["generator"]),
            writing=writing,
            non_statements=sorted(non_statements(project, key)),
            idle=idle,
        )
        files = [
            save_table(project, key, "probes", probes),
            save_table(project, key, "probed-sentences", sentences),
        ]
        version = short_id(table_sha256(probes), table_sha256(sentences), summary["non_statements"])
        inputs = _stored(state, key) | _hold(ended=False)
        return Built(version, files, summary, unfinished, inputs, earlier=put_off)


def _tally(column: "pl.Series") -> dict[str, int]:
    return dict(column.drop_nulls().value_counts().sort(column.name).iter_rows())


def _estimate(state: State, key: str, session: "Session") -> Estimate:
    from famulus_pipeline.gold.written import estimate_probes

    collection, sentences = state.collections[key], _to_probe(state, key)
    return estimate_probes(state.project, session, key, collection, sentences)


def _hold(*, ended: bool) -> dict[str, str]:
    """Requests that were put off for a kept benchmark are due once it is given up."""
    return {"kept benchmark": "given up" if ended else ""}


def _stored(state: State, key: str) -> dict[str, str]:
    return {"stored probes": short_id(*map(file_sha256, store_files(state.project, key)))}


def _sentences(state: State, key: str, probed: Collection[str]) -> "pl.DataFrame":
    """The sample, and the ``probed`` sentences that have left it but still stand on their pages."""
    import polars as pl

    from famulus_pipeline.corpus.store import all_sentences
    from famulus_pipeline.project.shelf import load_table
    from famulus_pipeline.project.tables import SENTENCE_CONTENT

    sample = load_table(state.project, key, "sample").select(SENTENCE_CONTENT)
    if not (outside := set(probed).difference(sample["id"])):
        return sample
    others = all_sentences(state.project, key).filter(pl.col("id").is_in(list(outside)))
    others = others.select(SENTENCE_CONTENT).unique("id", keep="first", maintain_order=True)
    return pl.concat([sample, others.collect()])


def _to_probe(state: State, key: str) -> "pl.DataFrame":
    """The sentences that the quota covers."""
    from famulus_pipeline.gold.quota import within_quota

    project, collection = state.project, state.collections[key]
    paid = seen_by(project, key, collection.generator)
    sentences = _sentences(state, key, paid)
    return within_quota(sentences, collection.probe_quota, project.settings.task.seed, paid)


def _gather(state: State, key: str) -> "tuple[pl.DataFrame, pl.DataFrame]":
    """The collection's probes, after the sentences that they and the sample need."""
    import polars as pl

    from famulus_pipeline.gold.imported import load_imported
    from famulus_pipeline.gold.rules.generate import rule_probes

    project, collection = state.project, state.collections[key]
    if collection.gold:
        return _sentences(state, key, ()), load_imported(project.path(collection.gold), key).probes
    probes = stored_probes(project, key)
    sentences = _sentences(state, key, probes["sentence_id"].to_list())
    probes = probes.filter(pl.col("sentence_id").is_in(sentences["id"].implode()))
    if collection.generator == RULES:
        by_rule = rule_probes(_to_probe(state, key), project.settings.task.seed)
        probes = pl.concat([probes, by_rule])
    return sentences, probes
