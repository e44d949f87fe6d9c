"""``triad_runs[judge|triads]`` and ``arguments[judge|section]``."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from famulus_pipeline.argument.example_files import locate
from famulus_pipeline.argument.judge_names import judge_version, language_model, models_named
from famulus_pipeline.corpus.declared import choose_collections
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, Stage, Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import InputError, UnfinishedError
from famulus_pipeline.project.hashing import file_sha256, short_id
from famulus_pipeline.project.settings import Section

if TYPE_CHECKING:
    from famulus_pipeline.argument.jobs import Stored
    from famulus_pipeline.llm.session import Session


class _Judged(Stage):
    """A judge's work on one input. What a model was paid for outlasts new prompts."""

    group, paid = "argument", True

    @abstractmethod
    def _run(self, state: State, key: str, work: Work) -> "Stored": ...

    @abstractmethod
    def _estimate(self, state: State, key: str, session: "Session") -> Estimate: ...

    def choices(self, state: State, key: str) -> str:
        try:
            return super().choices(state, key)
        except InputError:  # Its file is away, which the build will report.
            return ""

    def estimate(self, state: State, key: str, session: "Session") -> Estimate:
        asks = self.models(state, key) and not self._may_keep(state, key)
        return self._estimate(state, key, session) if asks else Estimate()

    def build(self, state: State, key: str, work: Work) -> Built:
        last = state.manifest(Partition(self.name, key))
        may_keep = self.models(state, key) and self._may_keep(state, key)
        if last and may_keep and self._estimate(state, key, work.session).requests:
            files = [state.project.home / name for name in last.outputs]
            return Built(last.version, files, last.summary, earlier=True)
        if not (stored := self._run(state, key, work)).finished:
            raise UnfinishedError("requests are left")
        version = short_id(stored.record["version"])
        return Built(version, stored.files, stored.summary | {"markdown": stored.markdown})

    def _may_keep(self, state: State, key: str) -> bool:
        return state.upgraded(own := Partition(self.name, key)) and state.intact(own)


class TriadRuns(_Judged):
    """A judge's eight cells for each triad of a file, and how often they give its label."""

    name, partitioning = "triad_runs", ("judge", "triads")
    followed_by = ("leaderboard", "docs_tables", "report")

    def settings(self, state: State, key: str) -> dict[str, str]:
        judge, items = _triads(state, key)
        return {"triads": _file_version(state, items), "judge": _weights(state, judge)}

    def models(self, state: State, key: str) -> list[str]:
        return models_named(_triads(state, key)[0])

    def _estimate(self, state: State, key: str, session: "Session") -> Estimate:
        from famulus_pipeline.argument.jobs import estimate_triads

        return estimate_triads(state.project, session, *_triads(state, key))

    def _run(self, state: State, key: str, work: Work) -> "Stored":
        from famulus_pipeline.argument.jobs import run_triads

        return run_triads(state.project, work.session, *_triads(state, key), work.listener.progress)


class Arguments(_Judged):
    """The argument graph of a section, as one judge sees it."""

    name, partitioning, needs = "arguments", ("judge", "section"), ("sentences",)

    def upstream(self, state: State, key: str) -> list[Partition]:
        collection = _section(state, key)[2].collection
        return [Partition("sentences", name) for name in state.collections if name == collection]

    def settings(self, state: State, key: str) -> dict[str, str]:
        judge, _, section = _section(state, key)
        return {
            "section": _file_version(state, Path(section.file)) if section.file else "",
            "settings": short_id(section.model_dump(exclude_defaults=True, exclude={"collection"})),
            "judge": _weights(state, judge),
        }

    def inputs(self, state: State, key: str) -> dict[str, str]:
        named = filter(None, [_section(state, key)[2].collection])
        names = choose_collections(state.collections, named)
        return {"privacy": short_id([state.collections[name].private for name in names])}

    def models(self, state: State, key: str) -> list[str]:
        judge, _, section = _section(state, key)
        return models_named(judge, section.proposer)

    def _estimate(self, state: State, key: str, session: "Session") -> Estimate:
        from famulus_pipeline.argument.jobs import estimate_argument

        judge, _, section = _section(state, key)
        return estimate_argument(state.project, session, judge, section)

    def _run(self, state: State, key: str, work: Work) -> "Stored":
        from famulus_pipeline.argument.jobs import run_argument

        job = _section(state, key)
        return run_argument(state.project, work.session, *job, work.listener.progress)


def _triads(state: State, key: str) -> tuple[str, Path]:
    judge, name = key.split("|")
    return judge, Path(state.project.settings.arguments.triads[name])


def _section(state: State, key: str) -> tuple[str, str, Section]:
    judge, name = key.split("|")
    return judge, name, state.project.settings.arguments.sections[name]


def _weights(state: State, judge: str) -> str:
    """Of an NLI model in a folder, which can change under the same name."""
    return "" if language_model(judge) else short_id(judge_version(state.project, judge))


def _file_version(state: State, file: Path) -> str:
    if not (path := locate(state.project, file)).is_file():
        raise InputError(f"famulus.toml names {file} under [arguments], which is no file.")
    return file_sha256(path)
