"""What comes before any plan: the settings are checked against the sources."""

from collections.abc import Callable

from famulus_pipeline.corpus.declared import choose_collections, folders_of
from famulus_pipeline.llm.storage.backend import move_cache
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.privacy import protect
from famulus_pipeline.pipeline.renames import follow_renames
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import check_name


def prepare(project: Project, tell: Callable[[str], object]) -> State:
    """Follow renamed folders and protect private text. Call it before any model is asked."""
    move_cache(project)
    return read_state(protect(follow_renames(project, tell), tell))


def declaration_faults(state: State) -> dict[Partition, Exception]:
    """Settings and folders that yield no partition, and would otherwise pass in silence."""
    project, faults = state.project, dict[Partition, Exception]()
    for archive in project.settings.archives:
        if not project.path(archive.root).exists() and not folders_of(project, archive):
            error = InputError(f"There is no folder {archive.root}. Is its drive mounted?")
            faults[Partition("archive", archive.root)] = error
    for name in state.collections:
        try:
            check_name(name)
        except ValueError as error:
            remedy = f"Rename the folder, or exclude it from its archive: {error}."
            faults[Partition("sentences", name)] = InputError(remedy)
    for name, spec in project.settings.classifiers_by_name.items():
        try:
            choose_collections(state.collections, spec.collections)
        except InputError as error:
            faults[Partition("classifier", name)] = error
    return faults
