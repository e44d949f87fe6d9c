"""Finding a file that the user names, the shipped examples among them."""

from pathlib import Path

from famulus_pipeline.project.folder import EXAMPLES, Project


def locate(project: Project, file: Path | str) -> Path:
    """The file, from the project folder. ``[data/]examples/...`` is found in any project."""
    path = project.path(str(file))
    parts = (path.relative_to(project.home) if path.is_relative_to(project.home) else path).parts
    for folder in (("examples",), ("data", "examples")):
        if parts[: len(folder)] == folder:
            rest = Path(*parts[len(folder) :])
            places = (path, project.data / "examples" / rest, EXAMPLES / rest)
            return next((place for place in places if place.exists()), path)
    return path
