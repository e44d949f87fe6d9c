"""The files that a project folder starts with. None that exists is overwritten."""

from pathlib import Path

from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.folder import EXAMPLES, SETTINGS_FILE

_TEMPLATE = Path(__file__).with_name("template")
_HANDBOOK = "famulus-logic.qmd"


def add_basics(home: Path) -> list[Path]:
    """Add what Dagster and git need, and return the files that were new."""
    names = {
        "dagster.yaml": "dagster.yaml",
        "workspace.yaml": "workspace.yaml",
        ".gitignore": "gitignore",
    }
    return _copy({home / target: _TEMPLATE / source for target, source in names.items()})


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
