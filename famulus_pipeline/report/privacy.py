"""Taking a collection's text out of the results that are made to be passed on."""

import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import orjson

from famulus_pipeline.project.files import write_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.database import DATABASE_FILE
from famulus_pipeline.report.leaderboard import LEADERBOARD_FILE, read_leaderboard
from famulus_pipeline.report.output_folder import REPORT_FILE, docs_folder, exports_folder
from famulus_pipeline.report.standings import Leaderboard


def withdraw_text(project: Project, collections: Collection[str]) -> list[str]:
    """Remove every report that may quote collections that have just become private.

    The HTML report, the database, our exports and the docs tables go; the next ``refresh`` writes
    them anew. The leaderboard stays, without its scores by rule. This needs no page, run or model.

    Parameters
    ----------
    project
        The project.
    collections
        Their names.

    Returns
    -------
    list of str
        Warnings for the user, of files that may hold the text but are not ours to delete:
        frozen results, which may have been cited, and the user's own files among the exports.
    """
    exports = exports_folder(project)
    for folder in (exports, docs_folder(project)):
        if folder.path.is_dir():
            folder.replace({})
    for name in (REPORT_FILE, DATABASE_FILE):
        (project.runs / name).unlink(missing_ok=True)
    if (path := project.runs / LEADERBOARD_FILE).exists():
        leaderboard = read_leaderboard(project.runs)
        drop_rules(leaderboard, collections)
        write_json(path, leaderboard)

    names = ", ".join(sorted(collections))
    warnings = [
        f"{archive.relative_to(project.home)} was frozen while {name} was public, and holds its "
        "text. A frozen result is never changed: do not pass it on, and freeze a new one."
        for archive in sorted(project.home.glob("frozen/*.zip"))
        for name in sorted(_public_in(archive).intersection(collections))
    ]
    if kept := [path for path in exports.path.rglob("[!.]*") if path.is_file()]:
        warnings.append(
            f"runs/exports/ still has files that you added or edited, such as {kept[0].name}. "
            f"Check them for text of {names}."
        )
    return warnings


def drop_rules(leaderboard: Leaderboard, collections: Collection[str]) -> None:
    """Take the scores by rule out of every board that has one of these collections."""
    for board in leaderboard["boards"]:
        if not set(board["collections"]).isdisjoint(collections):
            for entry in board["entries"]:
                entry["metrics"] = without_rules(entry["metrics"])


def without_rules(metrics: dict[str, Any]) -> dict[str, Any]:
    """These metrics without the scores by rule, since a rule that a model named can quote."""
    return metrics | {"slices": metrics["slices"] | {"rule": {}}}


def _public_in(archive: Path) -> set[str]:
    try:
        with zipfile.ZipFile(archive) as members:
            collections = orjson.loads(members.read("frozen.json"))["about"]["collections"]
    except (zipfile.BadZipFile, KeyError):  # Some other file of the user's.
        return set()
    return {name for name, of in collections.items() if not of["private"]}
