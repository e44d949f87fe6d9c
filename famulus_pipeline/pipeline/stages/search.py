"""``search_index[collection]``: what ``ask`` draws its shortlist from."""

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import PER_COLLECTION, Built, Stage, Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.hashing import short_id


class SearchIndex(Stage):
    """The index that `ask` searches."""

    name, group, partitioning, needs = "search_index", "corpus", PER_COLLECTION, ("sentences",)

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.search.index import build_index

        collection, progress = state.collections[key], work.listener.progress
        files, count = build_index(state.project, key, collection, progress)
        summary = {"statements": count}
        return Built(short_id(state.version(Partition("sentences", key)), summary), files, summary)
