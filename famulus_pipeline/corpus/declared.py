"""The collections of a project: those it names, and the folders of its archives."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from unicodedata import normalize

from famulus_pipeline.corpus.layout import find_collections
from famulus_pipeline.corpus.observation import all_observations
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.settings import Archive
from famulus_pipeline.project.specs import Collection

_USUAL_ROOT = "/Volumes/golden4T/pdai-collections"


def default_root(project: Project) -> str:
    """The archive root where none is set."""
    return project.env.get("PDAI_ROOT") or _USUAL_ROOT


def declared_collections(project: Project) -> dict[str, Collection]:
    """Every collection by name. A collection's own table overrides what its archive says."""
    settings: dict[str, dict[str, object]] = {}
    for archive in project.settings.archives:
        shared = archive.model_dump(exclude={"exclude"})
        settings |= dict.fromkeys(_folders(project, archive), shared)
    for name, own in project.settings.collections.items():
        inherited = {} if own.gold else settings.get(name, {"root": default_root(project)})
        settings[name] = inherited | own.model_dump(exclude_unset=True)
    excluded = {name for archive in project.settings.archives for name in archive.exclude}
    return {
        name: Collection.model_validate(settings[name])
        for name in sorted(settings.keys() - excluded)
    }


def choose_collections(declared: Mapping[str, Collection], names: Iterable[str]) -> list[str]:
    """The names as the project spells them, if it has them all."""
    chosen = list(dict.fromkeys(normalize("NFC", name) for name in names))
    for name in chosen:
        if name not in declared:
            known = ", ".join(declared) or "none yet; run harvest or import"
            raise InputError(f"Unknown collection {name}. The project has: {known}.")
    return chosen


def _folders(project: Project, archive: Archive) -> set[str]:
    # A collection that was once there stays declared, so that an unmounted drive is a failed
    # harvest and not a leaderboard that has quietly lost half of its pairs.
    names = {seen.collection for seen in all_observations(project) if seen.root == archive.root}
    with suppress(FamulusError):
        names.update(
            normalize("NFC", name) for name in find_collections(project.path(archive.root))
        )
    return names
