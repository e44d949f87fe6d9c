"""Model-written probes, kept as source data in ``data/probes/<collection>/<model>.json``.

Those of a private collection are in ``data/private/probes/``. Nothing here is ever replaced by a
later call: probes are added, until the user drops a model's.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from famulus_pipeline.llm.models import identity
from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import CELLS, LABELS, label_of
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import file_name, read_json, sweep_partial_files, write_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.locks import lock

if TYPE_CHECKING:
    import polars as pl


def _among(*members: str) -> AfterValidator:
    def check(value: str) -> str:
        if value not in members:
            raise ValueError(f"{value!r} is none of {', '.join(members)}")
        return value

    return AfterValidator(check)


_Label = Annotated[str, _among(*LABELS)]


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Probe(_Record):
    """A probe as its writer meant it, and what the checks made of it."""

    probe: str
    label: _Label
    rule: str
    near_miss: Annotated[str, _among(*NEAR_MISSES)] | None = None
    mimics: _Label | None = None
    cells: list[Annotated[str, _among(*CELLS)]] | None = None
    """Impossible by the blind check; None if that found no Aussage or gave no usable reply."""
    objections: dict[str, str | None] = Field(default_factory=dict)
    """By each verifier that has judged it; None where the verifier has none."""

    @property
    def is_consistent(self) -> bool:
        """Whether the blind check arrived at the writer's label."""
        return self.cells is not None and label_of(self.cells) == self.label


class ProbedSentence(_Record):
    """What one model wrote for one sentence. It has no probes if the sentence is no Aussage."""

    sentence: str
    prompts: list[str] = Field(default_factory=list)
    """The versions of the prompts under which the model has seen it."""
    probes: list[Probe] = Field(default_factory=list)

    @property
    def is_necessary(self) -> bool:
        """Whether most checks found that the sentence cannot be false, or cannot be true."""
        found = [set(probe.cells or ()) for probe in self.probes]
        fixed = sum(cells >= {"FT", "FF"} or cells >= {"TT", "TF"} for cells in found)
        return fixed > len(found) / 2

    @property
    def gold(self) -> list[Probe]:
        """The probes that are scored. A necessary sentence has no relation to any."""
        return [] if self.is_necessary else [probe for probe in self.probes if probe.is_consistent]


class Store(_Record):
    """One model's work on one collection."""

    generator: str
    sentences: dict[str, ProbedSentence] = Field(default_factory=dict)


def store_files(project: Project, name: str) -> list[Path]:
    """A collection's files, one for each model, whether they are kept as private or not."""
    found = (path for folder in _folders(project, name) for path in folder.glob("[!.]*.json"))
    return sorted(found, key=lambda path: (path.name, path))


def load_stores(project: Project, name: str) -> list[Store]:
    """All that models have written for a collection."""
    return _merged(map(_load, store_files(project, name)))


def save_store(project: Project, name: str, store: Store, *, private: bool) -> None:
    """Replace a model's file. The caller has held ``store_lock`` since it read the file."""
    target = _folder(project.data_of(private=private), name) / _file_name(store.generator)
    write_json(target, store.model_dump())
    for path in _files_of(project, name, store.generator):
        if path != target:
            path.unlink()


def place_probes(project: Project, name: str, *, private: bool) -> None:
    """Move a collection's files to where its privacy says they belong.

    It may be repeated, and a call that is killed loses nothing.
    """
    public, hidden = _folders(project, name)
    if (source := public if private else hidden).is_dir():
        with store_lock(project, name):
            _move(source, _folder(project.data_of(private=private), name))


def rename_probes(project: Project, old: str, new: str) -> None:
    """Move a collection's files to its new name. Private ones stay private.

    It may be repeated, and a call that is killed loses nothing.
    """
    for source, target in zip(_folders(project, old), _folders(project, new), strict=True):
        if source != target and source.is_dir():
            with store_lock(project, min(old, new)), store_lock(project, max(old, new)):
                _move(source, target)


def store_lock(project: Project, name: str) -> AbstractContextManager[object]:
    """Keeps two processes from writing over each other's probes."""
    return lock(project, f"probe-store-{file_name(name)}.lock")


def drop_probes(project: Project, name: str, model: str) -> int:
    """Remove what a model wrote for a collection, and count the probes. Its answers stay cached."""
    if not _files_of(project, name, model):
        return 0
    with store_lock(project, name):
        stores = _merged(map(_load, paths := _files_of(project, name, model)))
        for path in paths:
            path.unlink()
    return sum(len(entry.probes) for store in stores for entry in store.sentences.values())


def stored_probes(project: Project, name: str) -> "pl.DataFrame":
    """PROBES of all the models that have written for a collection."""
    # Asking whether the store has changed must not cost the import of polars.
    import polars as pl

    from famulus_pipeline.project.tables import PROBES

    rows = [
        {
            **probe.model_dump(exclude={"objections"}),
            "probe_id": short_id(sentence_id, probe.probe, store.generator),
            "sentence_id": sentence_id,
            "gold_status": "generated" if probe in gold else "inconsistent_cells",
            "generator": store.generator,
            "uses": [],
            "contested": _contested(probe),
        }
        for store in load_stores(project, name)
        for sentence_id, entry in store.sentences.items()
        for gold in [entry.gold]
        for probe in entry.probes
    ]
    return pl.DataFrame(rows, schema=PROBES).unique("probe_id", keep="first").sort("probe_id")


def seen_by(project: Project, name: str, model: str) -> set[str]:
    """The ids of the sentences for which this model has answered."""
    stores = map(_load, _files_of(project, name, model))
    return {id_ for store in stores for id_, entry in store.sentences.items() if entry.prompts}


def non_statements(project: Project, name: str) -> set[str]:
    """The ids of the sentences that each model found to be no Aussage, or to be necessary."""
    entries = [item for store in load_stores(project, name) for item in store.sentences.items()]
    seen = {sentence_id for sentence_id, entry in entries if entry.prompts}
    return seen - {
        sentence_id for sentence_id, entry in entries if entry.probes and not entry.is_necessary
    }


def _contested(probe: Probe) -> str | None:
    objections = sorted(f"{model}: {text}" for model, text in probe.objections.items() if text)
    return " ".join(objections) or None


def _load(path: Path) -> Store:
    try:
        return Store.model_validate(read_json(path))
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}. Mend or remove the file.") from error


def _merged(stores: Iterable[Store]) -> list[Store]:
    """One store for each model. It has two if git has brought back a file that was moved."""
    merged: dict[str, Store] = {}
    for store in stores:
        if (first := merged.setdefault(_file_name(store.generator), store)) is store:
            continue
        for sentence_id, entry in store.sentences.items():
            kept = first.sentences.setdefault(sentence_id, entry)
            kept.prompts = list(dict.fromkeys(kept.prompts + entry.prompts))
            probes = {probe.probe: probe for probe in kept.probes}
            for probe in entry.probes:
                probes.setdefault(probe.probe, probe).objections |= probe.objections
            kept.probes = list(probes.values())
    return list(merged.values())


def _move(source: Path, target: Path) -> None:
    """A file leaves ``source`` only when ``target`` has all that it holds."""
    for path in source.glob("[!.]*.json"):
        if (twin := target / path.name).exists():
            write_json(twin, _merged([_load(twin), _load(path)])[0].model_dump())
            path.unlink()
        else:
            target.mkdir(parents=True, exist_ok=True)
            path.replace(twin)
    # What a killed writer has left holds sentences too.
    sweep_partial_files(source)
    with suppress(OSError):  # The user's own files stay, and with them the folder.
        source.rmdir()


def _folder(data: Path, name: str) -> Path:
    return data / "probes" / file_name(name)


def _folders(project: Project, name: str) -> tuple[Path, Path]:
    return _folder(project.data, name), _folder(project.private_data, name)


def _files_of(project: Project, name: str, model: str) -> list[Path]:
    return [path for path in store_files(project, name) if path.name == _file_name(model)]


def _file_name(model: str) -> str:
    """The same for all spellings of a model's name."""
    return f"{file_name('-'.join(identity(model)))}.json"
