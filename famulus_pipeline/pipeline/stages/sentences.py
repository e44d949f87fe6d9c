"""``sentences[collection]``: the harvest of its pages, or the sentences of its imported gold."""

from dataclasses import replace
from typing import TYPE_CHECKING

from famulus_pipeline.corpus.inventory import harvested_pages, load_inventory, save_inventory
from famulus_pipeline.corpus.layout import listing_version
from famulus_pipeline.pipeline.kept_benchmarks import kept_table, was_paid_for
from famulus_pipeline.pipeline.sources import IMPORTED_GOLD, PAGES, look_at
from famulus_pipeline.pipeline.stage import PER_COLLECTION, Built, Check, Stage, Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import SentencesSummary, sentences_of
from famulus_pipeline.project.hashing import file_sha256, short_id

if TYPE_CHECKING:
    import polars as pl

_SHOWN_PROBLEMS = 20
_SENTENCES_COMPARED = 40
_MOST_UNREADABLE = 0.05


def _mismatches(state: State, key: str) -> str | None:
    from famulus_pipeline.corpus.verify import mismatches
    from famulus_pipeline.project.shelf import load_table

    if (collection := state.collections[key]).gold:
        return None
    # Ids are hashes, so the first ones are a random draw.
    drawn = load_table(state.project, key, "sample").bottom_k(_SENTENCES_COMPARED, by="id")
    if not (found := mismatches(state.project, collection, drawn)):
        return None
    return (
        f"{len(found)} of {drawn.height} sentences do not stand on their pages: {found[0]}. "
        "Look at that page with `famulus-logic inspect`."
    )


def _unreadable(state: State, key: str) -> str | None:
    summary = sentences_of(state, key)
    broken, pages = (summary.get("stats", {}).get(n, 0) for n in ("unreadable_pages", "pages"))
    if broken <= _MOST_UNREADABLE * pages:
        return None
    return (
        f"{broken} of {pages} pages cannot be read ({broken / pages:.0%}; the limit is "
        f"{_MOST_UNREADABLE:.0%}): {summary['problems'][0].rstrip('.')}. Fix or remove it."
    )


class Sentences(Stage):
    """A stable sample of a collection's statements, with provenance."""

    name, group, partitioning = "sentences", "corpus", PER_COLLECTION
    sources = (PAGES, IMPORTED_GOLD)
    followed_by = ("sentences.json",)
    checks = (
        Check("sentences_match_pages", "Drawn sentences stand on their pages.", _mismatches, True),
        Check("unreadable_pages", "Few pages are unreadable.", _unreadable),
    )

    def settings(self, state: State, key: str) -> dict[str, str]:
        # The root is left out: an archive that has moved is still the same archive.
        chosen = {"glob", "per_doc", "xpath", "index_query"}
        settings = state.collections[key].model_dump(include=chosen, exclude_defaults=True)
        return {"settings": short_id(settings, state.project.settings.task.seed)}

    def build(self, state: State, key: str, work: Work) -> Built:
        return _read_gold(state, key) if state.collections[key].gold else _harvest(state, key, work)


def _harvest(state: State, key: str, work: Work) -> Built:
    from famulus_pipeline.corpus.harvest import harvest

    project, collection = state.project, state.collections[key]
    listed = work.documents.get(key) or look_at(project, key, collection)
    inventory = load_inventory(project, key).following(project.path(collection.root or ""), listed)
    documents = [replace(each, first_path=inventory.first_paths.get(each.name)) for each in listed]
    keep = _ids_to_keep(state, key)
    found = harvest(project, key, collection, documents, work.listener.progress, keep=keep)
    inventory = inventory.with_pages(harvested_pages(project, key))
    save_inventory(project, inventory, private=collection.private)

    problems = [*found.problems, *found.not_read]
    for problem in problems[:_SHOWN_PROBLEMS]:
        work.listener.tell(f"{key}: {problem}")
    if (more := len(problems) - _SHOWN_PROBLEMS) > 0:
        work.listener.tell(f"{key}: {more} more such files are listed in data/sentences.json")
    summary = SentencesSummary(
        whole=found.version, stats=found.stats, problems=found.problems, not_read=found.not_read
    )
    built = _built(state, key, found.sample, summary)
    # An overlapping call may have seen later pages than those that this one has listed.
    return replace(
        built, files=[*built.files, *found.files], inputs={PAGES.label: listing_version(listed)}
    )


def _ids_to_keep(state: State, key: str) -> set[str]:
    """The sentences that were paid for or reviewed. No new one displaces them from the sample."""
    from famulus_pipeline.gold.verdicts import read_verdicts

    own = (each for each in read_verdicts(state.project) if each.collection == key)
    ids = {each.source["sentence"]["id"] for each in own if each.source and each.origin != "ask"}
    if was_paid_for(state, key):
        ids.update(kept_table(state.project, key, "pairs")["sentence_id"].unique())
    return ids


def _read_gold(state: State, key: str) -> Built:
    from famulus_pipeline.gold.imported import load_imported

    project, collection = state.project, state.collections[key]
    gold = load_imported(path := project.path(collection.gold or ""), key)
    save_inventory(project, load_inventory(project, key), private=collection.private)
    about = {"credit": gold.credit, "licence": gold.licence, "labelled_by": gold.labelled_by}
    summary = SentencesSummary(whole=file_sha256(path), classes=gold.classes, about=about)
    return _built(state, key, gold.sentences, summary)


def _built(state: State, key: str, sample: "pl.DataFrame", summary: SentencesSummary) -> Built:
    from famulus_pipeline.project.shelf import save_table
    from famulus_pipeline.project.tables import SENTENCE_CONTENT, table_sha256

    summary["sentences"] = sample.height
    summary["languages"] = dict(sample["language"].value_counts().sort("language").iter_rows())
    version = short_id(table_sha256(sample.select(SENTENCE_CONTENT)), summary["whole"])
    return Built(version, [save_table(state.project, key, "sample", sample)], summary)
