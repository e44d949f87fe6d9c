"""The files that a project folder starts with. None that exists is overwritten."""

import re
from pathlib import Path

from famulus_pipeline.project.files import read_text, replacing, write_text
from famulus_pipeline.project.folder import EXAMPLES, SETTINGS_FILE

_TEMPLATE = Path(__file__).with_name("template")
_HANDBOOK = "famulus-logic.qmd"
#: The entry by which the dagster.yaml of release 0.1.0 names a storage class that is gone.
_OLD_STORAGE = re.compile(
    r"^( +)custom:\s+module: +famulus_pipeline\.assets\.storage\s+class: +ProjectStorage", re.M
)


def add_basics(home: Path) -> list[Path]:
    """Add what Dagster and git need, and return the files that were new."""
    names = {
        "dagster.yaml": "dagster.yaml",
        "workspace.yaml": "workspace.yaml",
        ".gitignore": "gitignore",
    }
    new = _copy({home / target: _TEMPLATE / source for target, source in names.items()})
    _update_storage(home / "dagster.yaml")
    return new


def _update_storage(path: Path) -> None:
    """Choose Dagster's own storage, and keep the user's other entries and comments."""
    text, count = _OLD_STORAGE.subn(r"\1sqlite:\n\1  base_dir: .famulus/dagster", read_text(path))
    if count:
        write_text(path, text.replace("dagster._core.storage.noop", "dagster.core.storage.noop"))


def add_sample(home: Path) -> list[Path]:
    """Add commented settings, their examples and the handbook; return the files that were new."""
    examples = [path for path in sorted(EXAMPLES.rglob("[!.]*")) if path.is_file()]
    files = {home / "data/examples" / path.relative_to(EXAMPLES): path for path in examples}
    files[home / "docs" / _HANDBOOK] = _TEMPLATE / _HANDBOOK
    return _copy(files | {home / SETTINGS_FILE: _TEMPLATE / SETTINGS_FILE})


def _copy(sources: dict[Path, Path]) -> list[Path]:
    new = [target for target in sources if not target.exists()]
    for target in new:
        with replacing(target) as aside:
            aside.write_bytes(sources[target].read_bytes())
    return new
