"""``search_index[collection]``: what ``ask`` draws its shortlist from."""

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import PER_COLLECTION, Built, Stage, Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.search.locations import embedding_model


class SearchIndex(Stage):
    """The index that `ask` searches."""

    name, group, partitioning, needs = "search_index", "corpus", PER_COLLECTION, ("sentences",)

    def settings(self, state: State, key: str) -> dict[str, str]:
        return {"embeddings": embedding_model(state.project, key) or "none"}

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.search.index import build_index

        collection, progress = state.collections[key], work.listener.progress
        files, count = build_index(state.project, key, collection, progress)
        summary = {"statements": count, **self.settings(state, key)}
        return Built(short_id(state.version(Partition("sentences", key)), summary), files, summary)
