"""Following a collection whose folder was renamed, so that only its name changes."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from famulus_pipeline.corpus.declared import is_there
from famulus_pipeline.corpus.inventory import (
    Inventory,
    has_inventory,
    inventory_file,
    other_inventories,
    sampled_hashes,
    save_inventory,
)
from famulus_pipeline.corpus.observation import forget_observation
from famulus_pipeline.gold.written_store import rename_probes
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.kept_benchmarks import kept_folder
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.sources import observe
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.declaration import change_settings
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.locks import lock


def follow_renames(project: Project, tell: Callable[[str], object]) -> Project:
    """Give each renamed collection's settings and data its new name, and return the project."""
    if not any(_renames(state := read_state(project, check_privacy=False))):
        return state.project
    with lock(project, "renames"):
        while True:
            state = read_state(project.reopened(), check_privacy=False)
            if not (found := next(_renames(state), None)):
                return state.project
            old, was_private, new = found
            _rename(state, old, new, private=was_private)
            tell(f"{old.collection} is now called {new}. Its settings, gold and answers follow it.")


def _renames(state: State) -> Iterator[tuple[Inventory, bool, str]]:
    """Each collection that is gone, whether it was private, and the new one with its pages."""
    project = state.project
    pages = {name: of for name, of in state.collections.items() if not of.gold}
    if not (new := [name for name in pages if not has_inventory(project, name)]):
        return
    present = [name for name, of in pages.items() if is_there(project, name, of)]
    gone = [(each, private) for each, private in other_inventories(project, present) if each.pages]
    for name in new if gone else []:
        with suppress(FamulusError):  # The harvest will report it.
            root, (_, documents) = pages[name].root or "", observe(project, name, pages[name])
            hashes = [set(sampled_hashes(project.path(root), each)) for each in documents]
            for old, private in gone:
                known = old.hashes
                # A few documents in common make it another collection, which has taken them over.
                shared = sum(not known.isdisjoint(each) for each in hashes)
                if 2 * shared >= min(len(documents), len(old.pages)):
                    yield old, private, name


def _rename(state: State, inventory: Inventory, new: str, *, private: bool) -> None:
    """Each step can be repeated. The inventory comes last, so the next call ends a killed one."""
    project, old = state.project, inventory.collection
    before = state.collections.get(old)
    private = before.private if before else private
    # An archive's settings pass to the folders in it, but not to one that has moved out.
    inherited: dict[str, object] = {"private": True} if private else {}
    if before and before.per_doc != state.collections[new].per_doc:
        inherited |= {"per_doc": before.per_doc}
    change_settings(project, lambda settings: settings.rename_collection(old, new, **inherited))
    rename_probes(project, old, new)
    for source, target in [
        (kept_folder(project, old), kept_folder(project, new)),
        tuple(state.manifest_file(Partition("benchmark", name)) for name in (old, new)),
    ]:
        if source.exists() and not target.exists():
            source.rename(target)
    forget_observation(project, old)
    was_private = inventory_file(project, old, private=True).exists()
    save_inventory(project, inventory.renamed(new), private=was_private)
    inventory_file(project, old, private=was_private).unlink()
