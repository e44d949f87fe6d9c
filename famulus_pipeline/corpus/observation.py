"""The last look at each collection's source, kept so that work goes on while a drive is away."""

from dataclasses import asdict, dataclass
from pathlib import Path

from famulus_pipeline.project.files import file_name, read_json, write_json
from famulus_pipeline.project.folder import Project


@dataclass(frozen=True)
class Observation:
    """What a source was when it could last be read."""

    collection: str
    roots: list[str]
    """Every root under which it has been seen."""
    version: str
    checked_at: str
    problem: str | None = None
    """Why it could not be read since."""


def last_observation(project: Project, collection: str) -> Observation | None:
    """None for a source that was never seen."""
    path = _file(project, collection)
    return Observation(**read_json(path)) if path.exists() else None


def all_observations(project: Project) -> list[Observation]:
    """Of every source that the project has seen."""
    return [Observation(**read_json(path)) for path in (project.state / "sources").glob("[!.]*")]


def save_observation(project: Project, observation: Observation) -> None:
    """Replace the last one."""
    write_json(_file(project, observation.collection), asdict(observation))


def forget_observation(project: Project, collection: str) -> None:
    """Its archive no longer counts it among its folders."""
    _file(project, collection).unlink(missing_ok=True)


def _file(project: Project, collection: str) -> Path:
    return project.state / "sources" / f"{file_name(collection)}.json"
