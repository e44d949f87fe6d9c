"""``sentences[collection]``: the harvest of its pages, or the sentences of its imported gold."""

from typing import TYPE_CHECKING, Any

from famulus_pipeline.corpus.layout import listing_version
from famulus_pipeline.corpus.observation import last_observation
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, PerCollection, State, Work
from famulus_pipeline.project.hashing import file_sha256, short_id

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl

IMPORT_CODE = ("gold/imported.py", "gold/imports/pair.py", "project/rows.py", "corpus/reading.py")
_SHOWN_PROBLEMS = 20


class Sentences(PerCollection):
    name = "sentences"
    code = ("corpus", *IMPORT_CODE)

    def inputs(self, state: State, key: str) -> dict[str, str]:
        collection = state.collections[key]
        seen = last_observation(state.project, key)
        # The root is left out: an archive that has moved is still the same archive.
        settings = collection.model_dump(include={"glob", "per_doc", "xpath", "index_query"})
        return {
            "gold file" if collection.gold else "pages": seen.version if seen else "",
            "settings": short_id(settings, state.project.settings.task.seed),
        }

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.project.shelf import save_table
        from famulus_pipeline.project.tables import SENTENCE_CONTENT, table_sha256

        read = _read_gold if state.collections[key].gold else _harvest
        sample, whole, files, summary = read(state, key, work)
        summary |= {
            "sentences": sample.height,
            "languages": dict(sample["language"].value_counts().sort("language").iter_rows()),
            "sample": table_sha256(sample.select(SENTENCE_CONTENT)),
            "whole": whole,
        }
        path = save_table(state.project, key, "sample", sample)
        # An overlapping call may have seen later pages than those that this one has listed.
        listed = {"pages": listing_version(work.documents[key])} if work.documents[key] else {}
        return Built(short_id(summary["sample"], whole), [path, *files], summary, inputs=listed)


def credit_of(state: State, name: str) -> dict[str, str]:
    """Whose collection it is, as far as its settings or its imported file say."""
    own = state.collections[name].model_dump(include={"credit", "licence"})
    imported = state.summary(Partition("sentences", name)).get("about", {})
    return {key: value for key, value in [*imported.items(), *own.items()] if value}


_Read = tuple["pl.DataFrame", str, list["Path"], dict[str, Any]]


def _harvest(state: State, key: str, work: Work) -> _Read:
    from famulus_pipeline.corpus.harvest import harvest

    found = harvest(state.project, key, state.collections[key], work.documents[key], work.progress)
    for problem in found.problems[:_SHOWN_PROBLEMS]:
        work.tell(f"{key}: {problem}")
    if (more := len(found.problems) - _SHOWN_PROBLEMS) > 0:
        work.tell(f"{key}: {more} more such pages are listed in data/sentences.json")
    summary = {"stats": found.stats, "problems": list(found.problems)}
    return found.sample, found.version, list(found.files), summary


def _read_gold(state: State, key: str, work: Work) -> _Read:
    from famulus_pipeline.gold.imported import load_imported

    path = state.project.path(state.collections[key].gold or "")
    gold = load_imported(path, key)
    about = {"credit": gold.credit, "licence": gold.licence, "labelled_by": gold.labelled_by}
    return gold.sentences, file_sha256(path), [], {"classes": gold.classes, "about": about}
