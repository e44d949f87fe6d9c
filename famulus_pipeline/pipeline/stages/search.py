"""``search_index[collection]``: what ``ask`` draws its shortlist from."""

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, PerCollection, State, Work
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.search.locations import embedding_model


class SearchIndex(PerCollection):
    name = "search_index"
    code = ("search",)

    def upstream(self, state: State, key: str) -> list[Partition]:
        return [Partition("sentences", key)]

    def inputs(self, state: State, key: str) -> dict[str, str]:
        return {
            "sentences": state.version(Partition("sentences", key)),
            "embeddings": embedding_model(state.project, key) or "none",
        }

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.search.index import build_index

        inputs = self.inputs(state, key)
        files, count = build_index(state.project, key, state.collections[key], work.progress)
        summary = {"statements": count, "embeddings": inputs["embeddings"]}
        return Built(short_id(inputs), files, summary)
