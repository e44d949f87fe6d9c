"""Changing ``famulus.toml`` for the user, with its comments and layout kept."""

from collections.abc import Callable, MutableMapping
from dataclasses import replace
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable

from famulus_pipeline.project.files import read_text, write_text
from famulus_pipeline.project.folder import SETTINGS_FILE, Project
from famulus_pipeline.project.locks import lock
from famulus_pipeline.project.settings import parse_settings
from famulus_pipeline.project.specs import ClassifierSpec, check_name

_Table = MutableMapping[str, Any]


class Declaration:
    """Changes to the settings. They are held in memory until they are saved."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = project.home / SETTINGS_FILE
        self._before = self._stored()
        self._document = tomlkit.parse(self._before or "")
        self.changes: list[str] = []
        """A line for each table that was added or changed."""

    @property
    def project(self) -> Project:
        """The project as these changes make it."""
        return replace(self._project, settings=parse_settings(self._text, self._path))

    def set_collection(self, name: str, **values: Any) -> None:
        """Add or update a collection's table. None removes a key."""
        tables = self._document.get("collections", {})
        spelt = next((key for key in tables if check_name(key) == name), None)
        table = tomlkit.inline_table() if isinstance(tables, InlineTable) else tomlkit.table()
        if spelt is not None:
            self._update(tables[spelt], f"collection {name}", values)
        elif self._update(table, f"collection {name}", values):
            self._document.setdefault("collections", tomlkit.table(is_super_table=True))
            self._document["collections"][name] = table

    def rename_collection(self, old: str, new: str, **inherited: Any) -> None:
        """Give a collection its new name wherever the file has the old one."""
        settings, values = self.project.settings, dict(inherited)
        if table := settings.collections.get(old):
            values |= table.model_dump(exclude_unset=True)
            values["glob"] = [f"{new}/{each.partition('/')[2]}" for each in table.glob] or None
            tables = self._document["collections"]
            del tables[next(key for key in tables if check_name(key) == old)]
        if table := settings.collections.get(new):
            values = values | table.model_dump(exclude_unset=True) | inherited
        else:
            values.pop("root", None)  # The new folder was found in an archive.
        formerly = dict.fromkeys([*values.get("formerly", ()), old])
        self.set_collection(new, **values | {"formerly": [n for n in formerly if n != new]})

        def renamed(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(new if name == old else name for name in names)

        for index, spec in enumerate(settings.classifiers):
            if old in (*spec.collections, *spec.train_on):
                lists = {"collections": spec.collections, "train_on": spec.train_on}
                moved = spec.model_copy(update={k: renamed(v) for k, v in lists.items()})
                self._set_classifier(index, moved)
        for section in self._document.get("arguments", {}).get("sections", {}).values():
            if section.get("collection") == old:
                section["collection"] = new

    def set_archive(self, root: str, /, **values: Any) -> None:
        """Add or update the archive with this root. A ``root`` among the values moves it."""
        roots = [archive.root for archive in self.project.settings.archives]
        index = roots.index(root) if root in roots else None
        self._set_entry("archives", index, {"root": root, **values})

    def set_classifier(self, spec: ClassifierSpec) -> None:
        """Add a classifier, or update where it runs."""
        known = self.project.settings.classifiers_by_name
        if known.get(spec.name) != spec:
            self._set_classifier(list(known).index(spec.name) if spec.name in known else None, spec)

    def _set_classifier(self, index: int | None, spec: ClassifierSpec) -> None:
        values = spec.model_dump(exclude_defaults=True)
        values |= {"boards": spec.boards or None, "sample": spec.sample}
        self._set_entry("classifiers", index, values)

    def set_cluster(self, **values: Any) -> None:
        """Add or update the table ``[cluster]``."""
        self._update(self._document.setdefault("cluster", tomlkit.table()), "cluster", values)

    def remove_cluster(self) -> None:
        """Take that table away."""
        if self._document.pop("cluster", None) is not None:
            self.changes.append("no cluster")

    def save(self) -> bool:
        """Store the changes. False if the file has changed since it was read: start again."""
        return self._swap(self._before, self._text)

    def withdraw(self) -> bool:
        """Put the file back as it was before ``save``, unless it has changed since."""
        return self._swap(self._text, self._before)

    def _swap(self, expected: str | None, new: str | None) -> bool:
        if not self.changes:
            return True
        with lock(self._project, "settings"):
            if self._stored() != expected:
                return False
            if new is None:
                self._path.unlink()
            else:
                write_text(self._path, new)
        return True

    @property
    def _text(self) -> str:
        return tomlkit.dumps(self._document)

    def _stored(self) -> str | None:
        return read_text(self._path) if self._path.exists() else None

    def _set_entry(self, array: str, index: int | None, values: dict[str, Any]) -> None:
        entries = self._document.setdefault(array, tomlkit.aot())
        new = tomlkit.table() if isinstance(entries, AoT) else tomlkit.inline_table()
        table: Any = new if index is None or isinstance(entries[index], str) else entries[index]
        self._update(table, array.removesuffix("s"), values)
        if index is None:
            if isinstance(entries, AoT):
                table.add(tomlkit.nl())
            entries.append(table)
        elif table is new:
            entries[index] = table

    def _update(self, table: _Table, title: str, values: dict[str, Any]) -> bool:
        changed = []
        for option, value in values.items():
            key = option if option in table else option.replace("_", "-")
            value = list(value) if isinstance(value, tuple) else value
            if value is None and key in table:
                del table[key]
                changed.append(f"no {key}")
            elif value is not None and table.get(key) != value:
                table[key] = value
                changed.append(f"{key} = {tomlkit.item(value).as_string()}")
        if changed:
            self.changes.append(f"{title}: {', '.join(changed)}")
        return bool(changed)


def change_settings(project: Project, change: Callable[[Declaration], object]) -> Project:
    """Make and save a change, and return the project with it."""
    while True:  # Once more only if an overlapping call has just changed the file.
        change(declaration := Declaration(project))
        if declaration.save():
            return declaration.project
