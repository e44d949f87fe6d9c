"""Model-written probes, kept as source data in ``data/probes/<collection>/<model>.json``.

Nothing here is ever replaced by a later call: probes are added, until the user drops a model's.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from filelock import BaseFileLock, FileLock
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from famulus_pipeline.llm.models import identity
from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import CELLS, LABELS, label_of
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import file_name, read_json, write_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id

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


class Entry(_Record):
    """What one model wrote for one sentence. It has no probes if the sentence is no Aussage."""

    sentence: str
    prompts: list[str] = Field(default_factory=list)
    """The versions of the prompts under which the model has seen it."""
    probes: list[Probe] = Field(default_factory=list)


class Store(_Record):
    """One model's work on one collection."""

    generator: str
    sentences: dict[str, Entry] = Field(default_factory=dict)


def store_files(project: Project, name: str) -> list[Path]:
    """A collection's files, one for each model."""
    return sorted(_folder(project, name).glob("[!.]*.json"))


def load_stores(project: Project, name: str) -> list[Store]:
    """All that models have written for a collection."""
    return [_load(path) for path in store_files(project, name)]


def save_store(project: Project, name: str, store: Store) -> None:
    """Replace a model's file. The caller has held ``store_lock`` since it read the file."""
    write_json(_file(project, name, store.generator), store.model_dump())


def store_lock(project: Project, name: str) -> BaseFileLock:
    """Keeps two processes from writing over each other's probes."""
    return FileLock(project.state / "locks" / f"probe-store-{file_name(name)}.lock")


def drop_probes(project: Project, name: str, model: str) -> int:
    """Remove what a model wrote for a collection, and count the probes. Its answers stay cached."""
    path = _file(project, name, model)
    if not path.exists():
        return 0
    with store_lock(project, name):
        store = _load(path)
        path.unlink()
    return sum(len(entry.probes) for entry in store.sentences.values())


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
            "gold_status": "generated" if probe.is_consistent else "inconsistent_cells",
            "generator": store.generator,
            "uses": [],
            "contested": _contested(probe),
        }
        for store in load_stores(project, name)
        for sentence_id, entry in store.sentences.items()
        for probe in entry.probes
    ]
    return pl.DataFrame(rows, schema=PROBES).unique("probe_id", keep="first").sort("probe_id")


def seen_by(project: Project, name: str, model: str) -> set[str]:
    """The ids of the sentences for which this model has answered."""
    path = _file(project, name, model)
    entries = _load(path).sentences if path.exists() else {}
    return {sentence_id for sentence_id, entry in entries.items() if entry.prompts}


def non_statements(project: Project, name: str) -> set[str]:
    """The ids of the sentences that a model has found to be no Aussage, and no other has probed."""
    entries = [item for store in load_stores(project, name) for item in store.sentences.items()]
    seen = {sentence_id for sentence_id, entry in entries if entry.prompts}
    return seen - {sentence_id for sentence_id, entry in entries if entry.probes}


def _contested(probe: Probe) -> str | None:
    objections = sorted(f"{model}: {text}" for model, text in probe.objections.items() if text)
    return " ".join(objections) or None


def _load(path: Path) -> Store:
    try:
        return Store.model_validate(read_json(path))
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}. Mend or remove the file.") from error


def _folder(project: Project, name: str) -> Path:
    return project.data / "probes" / file_name(name)


def _file(project: Project, name: str, model: str) -> Path:
    """The same for all spellings of a model's name."""
    return _folder(project, name) / f"{file_name('-'.join(identity(model)))}.json"
