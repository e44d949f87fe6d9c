"""A project of two small collections, for tests of what is built when."""

from pathlib import Path

from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.llm.archive import statements, write_page

SETTINGS = """\
classifiers = ["lexical"]

[[archives]]
root = "archive"
"""


def page(home: Path, collection="kepler", document="briefe") -> Path:
    return home / "archive" / collection / document / "page_001.xml"


def write_archive(home: Path, collections=("kepler", "kirch"), per_page=5):
    """Two documents of one page for each collection."""
    pages = [page(home, name, doc) for name in collections for doc in ("briefe", "tafeln")]
    texts = statements(len(pages) * per_page * 37)[::37]
    for number, path in enumerate(pages):
        write_page(path, texts[number * per_page : (number + 1) * per_page])


def edit_page(path: Path):
    """Change one sentence."""
    path.write_text(path.read_text("utf-8").replace("zweimal", "dreimal", 1), "utf-8")


def declare(home: Path, settings=SETTINGS):
    (home / "famulus.toml").write_text(settings, "utf-8")


def rebuilt(home: Path, **env) -> set[str]:
    """Bring everything up to date, and return the partitions that were built for it."""
    outcome = update(Project.open(home, env))
    outcome.raise_if_incomplete()
    return {str(partition) for partition in outcome.built if not partition.stage.endswith(".json")}
