"""Keeping the text of private collections private, wherever it turns up."""

from collections.abc import Callable
from functools import partial

from famulus_pipeline.corpus.declared import unchecked_collections
from famulus_pipeline.corpus.inventory import (
    inventory_file,
    load_inventory,
    other_inventories,
    save_inventory,
)
from famulus_pipeline.gold.verdicts import move_private_verdicts
from famulus_pipeline.gold.written_store import place_probes
from famulus_pipeline.project.declaration import Declaration, change_settings
from famulus_pipeline.project.files import file_name, read_text, write_text
from famulus_pipeline.project.folder import SETTINGS_FILE, Project

Tell = Callable[[str], object]


def protect(project: Project, tell: Tell) -> Project:
    """Record in the settings which collections are private, and move their text out of sight."""
    project = record_privacy(project, tell)
    collections = unchecked_collections(project)
    misplaced = [
        name
        for name, of in collections.items()
        if inventory_file(project, name, private=not of.private).exists()
    ]
    if turned := [name for name in misplaced if collections[name].private]:
        from famulus_pipeline.argument.storage import move_private_arguments
        from famulus_pipeline.report.privacy import withdraw_text

        tell(
            f"{', '.join(turned)}: now private. Reports and exports with the text were removed, "
            "and its data moves to data/private/. Earlier git commits may still hold it."
        )
        for warning in withdraw_text(project, turned):
            tell(warning)
        for name in turned:
            move_private_arguments(project, name)
    for name, collection in collections.items():
        if collection.private or name in misplaced:
            place_probes(project, name, private=collection.private)
        if collection.private and collection.gold:
            project = _hide_import(project, name, collection.gold)
    move_private_verdicts(project)
    for name in misplaced:
        save_inventory(project, load_inventory(project, name), private=collections[name].private)
    return project


def record_privacy(project: Project, tell: Tell) -> Project:
    """Write ``private = true`` for each collection that holds private text without saying so."""
    collections, tables = unchecked_collections(project), project.settings.collections
    roots = {archive.root for archive in project.settings.archives if archive.private}
    reasons = {
        name: "it comes from a private archive"
        for name, of in collections.items()
        if of.private and of.root not in roots and not (name in tables and tables[name].private)
    }
    public = [name for name, of in collections.items() if not of.private]
    # One that is no longer declared was private if its inventory is among the private data.
    if any(of.private for of in collections.values()) or project.private_data.exists():
        private = [
            (each.collection, each.hashes)
            for each, hidden in other_inventories(project, public)
            if hidden or each.collection in collections
        ]
        for name in public if private else []:
            hashes = load_inventory(project, name).hashes
            for other in (other for other, pages in private if pages & hashes):
                reasons[name] = f"it holds pages of the private collection {other}"
    for name, reason in reasons.items():
        project = change_settings(project, partial(_make_private, name))
        tell(f"{SETTINGS_FILE}: collection {name}: private = true, since {reason}.")
    return project


def _make_private(name: str, settings: Declaration) -> None:
    settings.set_collection(name, private=True)


def _hide_import(project: Project, name: str, gold: str) -> Project:
    """Move a file that ``import`` wrote. One that the user keeps elsewhere is left there."""
    public = project.data / "imported" / f"{file_name(name)}.jsonl"
    hidden = project.private_data / "imported" / public.name
    if public.exists() and project.path(gold) == public:
        project.data_of(private=True)
        write_text(hidden, read_text(public))
        gold = hidden.relative_to(project.home).as_posix()
        project = change_settings(
            project, lambda settings: settings.set_collection(name, gold=gold)
        )
    if project.path(gold) == hidden and hidden.exists():
        public.unlink(missing_ok=True)
    return project
