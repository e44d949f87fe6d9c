"""The collections of a project: those it names, and the folders of its archives."""

from collections import defaultdict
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
    settings: dict[str, dict[str, object]] = defaultdict(dict)
    for archive in project.settings.archives:
        # A later archive with the same folder moves the collection, and never makes it public.
        shared = archive.model_dump(exclude={"exclude"}, exclude_unset=True)
        for name in folders_of(project, archive):
            settings[name] |= shared | ({"private": True} if settings[name].get("private") else {})
    tables = project.settings.collections
    excluded = {name for archive in project.settings.archives for name in archive.exclude}
    _check_case(settings, [*tables, *excluded])
    for name, own in tables.items():
        inherited = {} if own.gold else settings.get(name, {"root": default_root(project)})
        settings[name] = inherited | own.model_dump(exclude_unset=True)
    return {
        name: Collection.model_validate(settings[name])
        for name in sorted(settings.keys() - excluded)
    }


def _check_case(folders: Mapping[str, object], names: Iterable[str]) -> None:
    """``private`` or ``exclude`` on a name in another case would protect nothing."""
    spellings = {folder.casefold(): folder for folder in folders}
    for name in names:
        if name not in folders and (folder := spellings.get(name.casefold())):
            raise InputError(f"famulus.toml says {name}, but the folder is {folder}. Spell it so.")


def choose_collections(declared: Mapping[str, Collection], names: Iterable[str]) -> list[str]:
    """The names as the project spells them, if it has them all."""
    chosen = list(dict.fromkeys(normalize("NFC", name) for name in names))
    for name in chosen:
        if name not in declared:
            known = ", ".join(declared) or "none yet; run harvest or import"
            raise InputError(f"Unknown collection {name}. The project has: {known}.")
    return chosen


def folders_of(project: Project, archive: Archive) -> set[str]:
    """The collections that an archive has or has had."""
    # A collection that was once there stays declared, so that an unmounted drive is a failed
    # harvest and not a leaderboard that has quietly lost half of its pairs.
    names = {seen.collection for seen in all_observations(project) if archive.root in seen.roots}
    with suppress(FamulusError):
        names.update(
            normalize("NFC", name) for name in find_collections(project.path(archive.root))
        )
    return names
