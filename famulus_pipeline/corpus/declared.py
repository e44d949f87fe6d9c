"""The collections of a project: those it names, and the folders of its archives."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from unicodedata import normalize

from famulus_pipeline.corpus.inventory import has_inventory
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
    """Every collection by name, unless private text could be among them under another name."""
    collections = unchecked_collections(project)
    _check_private(project, collections)
    return collections


def unchecked_collections(project: Project) -> dict[str, Collection]:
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


def _check_private(project: Project, collections: Mapping[str, Collection]) -> None:
    """Refuse settings that call something private which cannot be found."""
    pages = {name: of for name, of in collections.items() if not of.gold}
    public = [name for name, of in pages.items() if not of.private]
    if not public:
        return
    # The pages of a private collection that is away are still recognised by its inventory.
    unknown = [
        f"the archive {archive.root}"
        for archive in project.settings.archives
        if archive.private
        and not folders_in(project, archive.root)
        and not any(has_inventory(project, name) for name in folders_of(project, archive))
    ]
    for name, table in project.settings.collections.items():
        if not table.private or name not in pages or is_there(project, name, pages[name]):
            continue
        known = has_inventory(project, name)
        if folders_in(project, pages[name].root or "") or not (known or table.root):
            guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name, public, 1))
            raise InputError(
                f"famulus.toml makes {name} private, but there is no folder of that name, so "
                f"nothing was done.{guess}\nGive [collections.{name}] the folder's present name; "
                "if it is gone for good, delete the table and list it under its archive's exclude."
            )
        unknown += [] if known else [f"the collection {name}"]
    if unknown and (new := [name for name in public if not has_inventory(project, name)]):
        raise InputError(
            f"famulus.toml makes {unknown[0]} private, but it cannot be found, and {new[0]} may "
            "hold its text. Nothing was done.\nMount its drive; or correct its root in "
            "famulus.toml, or delete its entry there."
        )


def is_there(project: Project, name: str, collection: Collection) -> bool:
    """Whether the collection's folder can be found."""
    root = collection.root or ""
    return (project.path(root) / name).is_dir() or name in folders_in(project, root)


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
    return names | folders_in(project, archive.root)


def folders_in(project: Project, root: str) -> set[str]:
    """The collections that are under a root now; none while its drive is away."""
    with suppress(FamulusError):
        return {normalize("NFC", name) for name in find_collections(project.path(root))}
    return set()
