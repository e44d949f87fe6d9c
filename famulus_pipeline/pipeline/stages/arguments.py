"""``triad_runs[judge|triads]`` and ``arguments[judge|section]``."""

from pathlib import Path
from typing import TYPE_CHECKING

from famulus_pipeline.argument.example_files import locate
from famulus_pipeline.classifiers.nli.models import folder_version, own_folder
from famulus_pipeline.corpus.declared import choose_collections
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, Stage, State, Work
from famulus_pipeline.project.errors import InputError, UnfinishedError
from famulus_pipeline.project.hashing import file_sha256, short_id
from famulus_pipeline.project.settings import Section

if TYPE_CHECKING:
    from famulus_pipeline.argument.jobs import Stored
    from famulus_pipeline.llm.request import Estimate
    from famulus_pipeline.llm.session import Session

_CODE = ("argument", "logic", "llm/definitions.txt", "classifiers/nli")


class TriadRuns(Stage):
    name = "triad_runs"
    code = _CODE

    def keys(self, state: State) -> list[str]:
        declared = state.project.settings.arguments
        return [f"{judge}|{name}" for judge in declared.judges for name in declared.triads]

    def inputs(self, state: State, key: str) -> dict[str, str]:
        judge, items = _triads(state, key)
        return {"triads": _file_version(state, items), "judge": _weights(state, judge)}

    def models(self, state: State, key: str) -> list[str]:
        return _models(_triads(state, key)[0])

    def estimate(self, state: State, key: str, session: "Session") -> "Estimate | None":
        from famulus_pipeline.argument.jobs import estimate_triads

        job = (state.project, session, *_triads(state, key))
        return estimate_triads(*job) if self.models(state, key) else None

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.argument.jobs import run_triads

        return _built(run_triads(state.project, work.session, *_triads(state, key), work.progress))


class Arguments(Stage):
    name = "arguments"
    code = _CODE

    def keys(self, state: State) -> list[str]:
        declared = state.project.settings.arguments
        return [f"{judge}|{name}" for judge in declared.judges for name in declared.sections]

    def upstream(self, state: State, key: str) -> list[Partition]:
        collection = _section(state, key)[2].collection
        return [Partition("sentences", name) for name in state.collections if name == collection]

    def inputs(self, state: State, key: str) -> dict[str, str]:
        judge, _, section = _section(state, key)
        names = choose_collections(state.collections, filter(None, [section.collection]))
        pages = [state.version(Partition("sentences", name)) for name in names]
        private = [state.collections[name].private for name in names]
        return {
            "section": _file_version(state, Path(section.file))
            if section.file
            else short_id(pages),
            "settings": short_id(section.model_dump(), private),
            "judge": _weights(state, judge),
        }

    def models(self, state: State, key: str) -> list[str]:
        judge, _, section = _section(state, key)
        return _models(judge, section.proposer or "")

    def estimate(self, state: State, key: str, session: "Session") -> "Estimate | None":
        from famulus_pipeline.argument.jobs import estimate_argument

        judge, _, section = _section(state, key)
        if not self.models(state, key):
            return None
        return estimate_argument(state.project, session, judge, section)

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.argument.jobs import run_argument

        job = _section(state, key)
        return _built(run_argument(state.project, work.session, *job, work.progress))


def _triads(state: State, key: str) -> tuple[str, Path]:
    judge, name = key.split("|")
    return judge, Path(state.project.settings.arguments.triads[name])


def _section(state: State, key: str) -> tuple[str, str, Section]:
    judge, name = key.split("|")
    return judge, name, state.project.settings.arguments.sections[name]


def _models(*specs: str) -> list[str]:
    return sorted({spec.removeprefix("llm:") for spec in specs if spec.startswith("llm:")})


def _weights(state: State, judge: str) -> str:
    """Of an NLI model in a folder, which can change under the same name."""
    folder = judge.startswith("nli:") and own_folder(state.project, judge.removeprefix("nli:"))
    return short_id(folder and folder_version(folder))


def _file_version(state: State, file: Path) -> str:
    if not (path := locate(state.project, file)).is_file():
        raise InputError(f"famulus.toml names {file} under [arguments], which is no file.")
    return file_sha256(path)


def _built(stored: "Stored") -> Built:
    if not stored.finished:
        raise UnfinishedError("requests are left")
    version = short_id(stored.record["version"])
    return Built(version, stored.files, stored.summary | {"markdown": stored.markdown})
