"""The project folder: its settings, its environment and where each thing is kept."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text, write_text
from famulus_pipeline.project.settings import Settings, parse_settings

SETTINGS_FILE = "famulus.toml"
EXAMPLES = Path(__file__).parent.parent / "examples"


@dataclass(frozen=True)
class Project:
    """A project as it stood when it was opened. Opening one writes nothing."""

    home: Path
    settings: Settings
    env: Mapping[str, str] = field(repr=False)
    """The environment over ``.env``. It holds keys, so it is never shown or stored."""

    @classmethod
    def open(cls, home: Path | str | None = None, env: Mapping[str, str] | None = None) -> Self:
        """The project in ``home``, else in ``FAMULUS_HOME``, else in the current folder."""
        env = os.environ if env is None else env
        home = Path(home or env.get("FAMULUS_HOME") or ".").expanduser().resolve()
        return cls(home, _settings_in(home), read_variables(home / ".env") | dict(env))

    def reopened(self) -> Self:
        """The project with its settings as they are now."""
        return replace(self, settings=_settings_in(self.home))

    def path(self, setting: str) -> Path:
        """A path from the settings, where a relative one starts at the project folder."""
        return self.home / Path(setting).expanduser()

    @property
    def data(self) -> Path:
        """Sentences, gold and verdicts."""
        return self.home / "data"

    @property
    def private_data(self) -> Path:
        """What ``data`` holds for the other collections, for the private ones. Git ignores it."""
        return self.data / "private"

    def data_of(self, *, private: bool) -> Path:
        """Where probes, imports and verdicts are written for a collection."""
        if not private:
            return self.data
        # Its own file, so that the folder is safe whatever the project's .gitignore says.
        if not (ignore := self.private_data / ".gitignore").exists():
            write_text(
                ignore, "# Text of private collections. It cannot be made again: back it up.\n*\n"
            )
        return self.private_data

    @property
    def runs(self) -> Path:
        """Model answers, run records, and the database and report made of them."""
        return self.home / "runs"

    @property
    def state(self) -> Path:
        """What can be rebuilt for nothing: stage outputs, locks and Dagster's history."""
        return self.home / ".famulus"


#: A project, or its folder. None is the one in ``FAMULUS_HOME``, or else the current folder.
Where = Project | Path | str | None


def open_project(folder: Where = None) -> Project:
    """Read a project's settings and its ``.env``.

    Parameters
    ----------
    folder
        By default the one in ``FAMULUS_HOME``, or else the current folder.

    Returns
    -------
    Project
        With ``home``, ``settings``, and the paths ``data`` and ``runs``.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> famulus.open_project().settings.task.seed
    0
    """
    if isinstance(folder, Project):
        return folder.reopened()
    if folder and not Path(folder).expanduser().is_dir():
        raise InputError(f"There is no folder {folder}.")
    return Project.open(folder)


def _settings_in(home: Path) -> Settings:
    path = home / SETTINGS_FILE
    return parse_settings(read_text(path) if path.exists() else "", path)


def read_variables(path: Path) -> dict[str, str]:
    """What a ``.env`` file sets; nothing if there is none."""
    text = read_text(path) if path.is_file() else ""
    # A line that is passed over could send the work to another server. It may hold a key.
    for binding in parse_stream(io.StringIO(text)):
        if binding.error:
            raise InputError(f"{path}, line {binding.original.line}: write it as NAME=value.")
    return {
        name: value
        for name, value in dotenv_values(stream=io.StringIO(text)).items()
        if value is not None
    }
