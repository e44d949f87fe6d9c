"""Where an import goes in the project: its name, its file and its settings."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.gold.imported import About, read_about, write_imported
from famulus_pipeline.gold.imports.intake import Intake
from famulus_pipeline.project.declaration import Declaration
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import file_name, read_text, write_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection, check_name


def gold_setting(name: str, *, private: bool) -> str:
    """The file of an imported collection, as the settings name it."""
    return f"data/{'private/' if private else ''}imported/{file_name(name)}.jsonl"


@dataclass(frozen=True)
class Destination:
    """A collection that an import may add or replace."""

    project: Project
    name: str
    switches: dict[str, bool]
    """Settings to turn on. None is turned off, so a second import cannot undo ``private``."""
    known: Collection | None
    """The collection as it is declared now."""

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
        destination = cls(project, name, {key: on for key, on in switches.items() if on}, known)
        if destination.path.exists():
            try:
                read_about(destination.path)
            except InputError as error:
                raise InputError(
                    f"{destination.path} was not written by import, and would be lost. Move it."
                ) from error
        return destination

    @property
    def private(self) -> bool:
        """Whether the collection is private, by this import or from before."""
        return "private" in self.switches or bool(self.known and self.known.private)

    @property
    def earlier(self) -> About | None:
        """What the import that this one replaces said of its gold."""
        with suppress(InputError):
            if self.known and self.known.gold:
                return read_about(self.project.path(self.known.gold))
        return None

    @property
    def gold(self) -> str:
        """The file, as the settings name it."""
        return gold_setting(self.name, private=self.private)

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
        self.project.data_of(private=self.private)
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
        finally:
            self._delete_replaced()

    def _delete_replaced(self) -> None:
        """Delete the earlier import's file if no collection reads it, lest git take its text."""
        if not (self.known and self.known.gold and self.earlier):
            return
        project, path = self.project.reopened(), self.project.path(self.known.gold)
        read = {project.path(c.gold) for c in project.settings.collections.values() if c.gold}
        ours = (project.data / "imported", project.private_data / "imported")
        if path.parent in ours and path not in read:
            path.unlink()
