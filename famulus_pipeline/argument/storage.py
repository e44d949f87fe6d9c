"""Where results are kept: under ``runs/``, or under ``data/private/`` if their text is private."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from famulus_pipeline.argument.reconstruction import Argument
from famulus_pipeline.argument.views.argdown import argdown
from famulus_pipeline.argument.views.page import argument_page, triad_page
from famulus_pipeline.argument.views.record import section_record
from famulus_pipeline.project.files import read_json, write_json, write_text
from famulus_pipeline.project.folder import Project

#: What the leaderboard needs of a triad. None of it is text.
_RANKED_BY = ("key", "group", "gold", "predicted")


def store_argument(
    project: Project, stem: str, argument: Argument, record: Mapping[str, Any]
) -> list[Path]:
    """Write the JSON, the Argdown, the page and the section file."""
    root = project.data_of(private=True) if record["private"] else project.runs
    names = ("argument.json", "argument.argdown", "argument.html", "section.json")
    result, as_argdown, as_page, as_section = (root / "arguments" / stem / name for name in names)
    write_json(result, record)
    write_text(as_argdown, argdown(argument))
    write_text(as_page, argument_page(argument, record))
    # Users edit this one into a reading of their own, so a second run leaves it alone.
    if not as_section.exists():
        write_json(as_section, section_record(argument))
    return [result, as_argdown, as_page, as_section]


def store_triads(project: Project, stem: str, record: Mapping[str, Any]) -> list[Path]:
    """Write the JSON and the page. Of a private run, ``runs/`` gets the labels alone."""
    root = project.data_of(private=True) if record["private"] else project.runs
    result, as_page = (root / "triads" / f"{stem}.{suffix}" for suffix in ("json", "html"))
    write_json(result, record)
    write_text(as_page, triad_page(record))
    if record["private"]:
        labels = [
            {"id": str(number), **{name: answer[name] for name in _RANKED_BY}}
            for number, answer in enumerate(record["answers"], start=1)
        ]
        write_json(project.runs / "triads" / result.name, {**record, "note": "", "answers": labels})
    return [result, as_page]


def move_private_arguments(project: Project, collection: str) -> None:
    """Take the results on a collection's pages out of ``runs/``, now that it is private."""
    for result in sorted(project.runs.glob("arguments/*/argument.json")):
        if read_json(result).get("collection") == collection:
            target = project.data_of(private=True) / "arguments" / result.parent.name
            # An edited section file must not be lost under another of the same name.
            while target.exists():
                target = target.with_name(f"{target.name}_")
            target.parent.mkdir(exist_ok=True)
            shutil.move(result.parent, target)
