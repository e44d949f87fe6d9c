"""Moving out of ``.famulus`` what release 0.1.0 kept there and money rests on."""

import shutil
from dataclasses import replace
from functools import partial

from famulus_pipeline.corpus.declared import folders_in
from famulus_pipeline.corpus.inventory import Inventory, harvested_pages, save_inventory
from famulus_pipeline.corpus.observation import last_observation
from famulus_pipeline.pipeline.kept_benchmarks import mark_as_paid, store_benchmark
from famulus_pipeline.pipeline.manifest import (
    Origin,
    Partition,
    load_manifest,
    manifest_file,
    save_manifest,
)
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.declaration import Declaration, change_settings
from famulus_pipeline.project.files import read_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.locks import lock
from famulus_pipeline.runs.record import RUN_FILES


def migrate(state: State) -> bool:
    """Whether there was anything to move. After a kill, the next call goes on."""
    project, paid = state.project, [name for name, stage in state.stages.items() if stage.paid]
    folders = [project.state / "manifests" / stage for stage in paid]
    if not any(folder.exists() for folder in folders):
        return False
    with lock(project, "migration"):
        before = replace(state)
        records = [read_json(path) for path in sorted(project.runs.glob(RUN_FILES))]
        for name in {each["collection"] for each in records if each["classifier"][:4] == "llm:"}:
            mark_as_paid(project, name)
        # One that was public when it was last scored is treated as having just turned private.
        last = {record["collection"]: record for record in records}
        shown = {name for name, record in last.items() if not record["private"]}
        for name, collection in state.collections.items():
            if before.intact(Partition("sentences", name)):
                pages = {} if collection.gold else harvested_pages(project, name)
                inventory = Inventory(name).with_pages(pages)
                save_inventory(project, inventory, private=collection.private and name not in shown)
        for partition in (each for stage in paid for each in state.partitions(stage)):
            _move(before, partition)
        change_settings(project, partial(_exclude_new_formats, project))
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
    return True


def _exclude_new_formats(project: Project, settings: Declaration) -> None:
    """A folder without XML was no collection, and a model would now be paid for it unasked."""
    if not any(
        spec.language_model and not spec.collections for spec in project.settings.classifiers
    ):
        return
    for archive in project.settings.archives:
        new = [
            name
            for name in sorted(folders_in(project, archive.root) - {*archive.exclude})
            if not last_observation(project, name)
            and not any((project.path(archive.root) / name).rglob("*.[xX][mM][lL]"))
        ]
        if new:
            settings.set_archive(archive.root, exclude=[*archive.exclude, *new])


def _move(state: State, partition: Partition) -> None:
    if not (manifest := load_manifest(manifest_file(state.project.state, partition))):
        return
    if partition.stage == "benchmark":
        if not state.having(partition, manifest).intact(partition):
            return
        store_benchmark(state.project, partition.key)
    # That release did not record its settings apart, so today's are taken for them.
    choices = state.stages[partition.stage].choices(state, partition.key)
    moved = replace(manifest, origin=Origin(choices=choices, code="0.1.0"))
    save_manifest(state.manifest_file(partition), moved)
