"""``famulus-logic inspect``."""

from pathlib import Path
from typing import TYPE_CHECKING

from famulus_pipeline.cli.terminal import print_json

if TYPE_CHECKING:
    from famulus_pipeline.corpus.inspection import Inspection

_EXCERPT = 90


def inspect(file: Path, *, collection: str | None = None, json: bool = False) -> None:
    """Show what is read from one page, what is skipped, and why. Nothing is written.

    Parameters
    ----------
    file
        A page or a whole work, in any format that harvest reads.
    collection
        Whose XPaths to apply. Default: the collection that the file lies in.
    json
        Print it as JSON, with the texts in full.
    """
    from dataclasses import asdict

    from famulus_pipeline.corpus.inspection import inspect_file
    from famulus_pipeline.project.folder import Project

    found = inspect_file(Project.open(), file, collection)
    if json:
        print_json(asdict(found))
    else:
        for line in _lines(file, found):
            print("".join(sign if sign.isprintable() else "\ufffd" for sign in line))


def _lines(file: Path, found: "Inspection") -> list[str]:
    owner = f"collection {found.collection}" if found.collection else "in no collection"
    lines = [
        f"{file}: {found.format}, {owner}",
        f"OCR model: {found.ocr_model or 'none named'}",
        *(f"{key.replace('_', ' ').capitalize()}: {value}" for key, value in found.about.items()),
        *(f"xpath.{key} = {xpath!r}" for key, xpath in found.xpaths.items()),
        f"{found.unread_share:.0%} of the text is left unread.",
        "",
    ]
    for part in found.parts:
        text = part.text if len(part.text) <= _EXCERPT else f"{part.text[:_EXCERPT]}…"
        lines += [f"{'read' if part.read else 'skip'}  {part.path}  ({part.role})", f"      {text}"]
    lines += ["", "Sentences of this file alone; a harvest joins those that cross pages."]
    for one in found.sentences:
        verdict = one.dropped or ("standalone" if one.standalone else "statement")
        lines.append(f"{verdict:<11} {one.language:<3} {one.reading}")
    return lines
