"""Moving out of ``.famulus`` what release 0.1.0 kept there and money rests on."""

import shutil
from dataclasses import replace

from famulus_pipeline.corpus.inventory import Inventory, harvested_pages, save_inventory
from famulus_pipeline.pipeline.kept_benchmarks import mark_as_paid, store_benchmark
from famulus_pipeline.pipeline.manifest import (
    Origin,
    Partition,
    load_manifest,
    manifest_file,
    save_manifest,
)
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.files import read_json
from famulus_pipeline.project.locks import lock
from famulus_pipeline.runs.record import RUN_FILES


def migrate(state: State) -> None:
    """It does nothing to a project of today's layout, and goes on after a kill."""
    project, paid = state.project, [name for name, stage in state.stages.items() if stage.paid]
    folders = [project.state / "manifests" / stage for stage in paid]
    if not any(folder.exists() for folder in folders):
        return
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
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)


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
