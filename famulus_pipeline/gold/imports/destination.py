"""Where an import goes in the project: its name, its file and its settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.gold.imported import read_about, write_imported
from famulus_pipeline.gold.imports.intake import Intake
from famulus_pipeline.project.declaration import Declaration
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import file_name, read_text, write_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import check_name


@dataclass(frozen=True)
class Destination:
    """A collection that an import may add or replace."""

    project: Project
    name: str
    switches: dict[str, bool]
    """Settings to turn on. None is turned off, so a second import cannot undo ``private``."""

    @classmethod
    def of(cls, project: Project, name: str, **switches: bool) -> Self:
        """The destination, unless the import would take the place of something else."""
        try:
            name = check_name(name.strip())
        except ValueError as error:
            raise InputError(f"Choose another --collection: {error}.") from error
        known = declared_collections(project).get(name)
        if known and not known.gold:
            raise InputError(f"{name} is a collection of pages. Choose another --collection.")
        destination = cls(project, name, {key: on for key, on in switches.items() if on})
        if destination.path.exists():
            try:
                read_about(destination.path)
            except InputError as error:
                raise InputError(
                    f"{destination.path} was not written by import, and would be lost. Move it."
                ) from error
        return destination

    @property
    def gold(self) -> str:
        """The file, as the settings name it."""
        return f"data/imported/{file_name(self.name)}.jsonl"

    @property
    def path(self) -> Path:
        """The file."""
        return self.project.path(self.gold)

    def declare(self, declaration: Declaration) -> None:
        """Write the collection into the settings."""
        declaration.set_collection(self.name, gold=self.gold, **self.switches)

    @contextmanager
    def holding(self, intake: Intake) -> Iterator[None]:
        """Store the pairs, and put back what was there if the block leaves them undeclared."""
        earlier = read_text(self.path) if self.path.exists() else None
        write_imported(self.path, intake.about, intake.pairs)
        try:
            yield
        except BaseException:
            self.declare(settings := Declaration(self.project))
            if settings.changes and earlier is None:
                self.path.unlink()
            elif settings.changes and earlier is not None:
                write_text(self.path, earlier)
            raise
