"""One page for a reader who checks a sentence: its blocks, its scan and the sentence's lines."""

import io
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import Any

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.corpus.documents import Sheet
from famulus_pipeline.corpus.file_names import SCANS, ending_of, kind_of
from famulus_pipeline.corpus.folders import Document
from famulus_pipeline.corpus.inspection import Part, parts_of, sheets_of
from famulus_pipeline.corpus.layout import list_documents
from famulus_pipeline.corpus.page import UnreadablePageError
from famulus_pipeline.corpus.roots import Root, root_at
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection

_SCAN_FOLDERS = ("", "images", "img", "jpg", "tif", "scans")
_IMAGE_FORMATS = ("JPEG", "PNG", "TIFF", "JPEG2000", "WEBP", "GIF", "BMP")
_LONGEST_SIDE = 2400  # pixels


@dataclass(frozen=True)
class PageView:
    """A page as ``inspect`` reads it."""

    format: str
    parts: list[Part]
    size: tuple[int, int] | None
    lines: list[tuple[int, int, int, int]]
    """The sentence's lines on this page as x, y, width and height, in the units of ``size``."""
    has_scan: bool


def view_page(project: Project, name: str, source: Mapping[str, Any], text: str) -> PageView:
    """The page on which a sentence stands.

    Parameters
    ----------
    name
        The sentence's collection.
    source
        One entry of its ``provenance``.
    text
        Its ``text``.

    Raises
    ------
    FamulusError
        If the page is gone, or has changed since the harvest.
    """
    root, sheets = _sheets(project, name, source)
    return PageView(
        format=sheets[0].format,
        parts=[part for sheet in sheets for part in parts_of(sheet)],
        size=sheets[0].size,
        lines=_lines(sheets[0], text),
        has_scan=_scan_path(root, sheets[0]) is not None,
    )


def scan_of(project: Project, name: str, source: Mapping[str, Any]) -> bytes | None:
    """The page's scan as JPEG, if the archive has it. No address is fetched.

    The parameters and the error are those of ``view_page``.
    """
    from PIL import Image

    root, [sheet, *_] = _sheets(project, name, source)
    if (path := _scan_path(root, sheet)) is None:
        return None
    try:
        data = root.read(path)
        if kind_of(path) == "pdf":
            image = _rendered(data, sheet.source.page)
        else:
            image = Image.open(io.BytesIO(data), formats=_IMAGE_FORMATS)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        image.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=85)
    except (UnreadablePageError, OSError, ValueError, Image.DecompressionBombError) as error:
        raise FamulusError(f"The scan {path} cannot be shown: {error}.") from error
    return jpeg.getvalue()


def _rendered(data: bytes, number: int) -> Any:
    from famulus_pipeline.corpus.formats.pdf import opened

    # Among files of single pages, the number is that of the file.
    with (
        opened(data) as pdf,
        closing(pdf[number - 1 if number <= len(pdf) else 0]) as sheet,
        closing(sheet.render(scale=_LONGEST_SIDE / max(sheet.get_size()))) as bitmap,
    ):
        return bitmap.to_pil().copy()


def _sheets(project: Project, name: str, source: Mapping[str, Any]) -> tuple[Root, list[Sheet]]:
    collection, path = declared_collections(project).get(name), source["path"]
    if collection is None or not collection.root:
        raise FamulusError(f"The project has no pages of {name} any more.")
    root = project.path(collection.root)
    opened = root_at(root)
    if (file := opened.file(path)) is None:
        raise FamulusError(f"{path} is not in {root}. Mount the drive.")
    sheets = [
        sheet
        for sheet in _file_sheets(root, name, collection, file)
        if (sheet.source.sha256, sheet.source.page) == (source["sha256"], source["page"])
    ]
    if not sheets:
        raise FamulusError(f"{path} has changed since the harvest. Run famulus-logic refresh.")
    return opened, sheets


@lru_cache(maxsize=4)
def _file_sheets(
    root: Path, name: str, collection: Collection, file: tuple[str, int, int]
) -> list[Sheet]:
    """A reviewer stays within a file for a while, and that may be a whole book."""
    documents = list_documents(root, name, collection.glob)
    document = next((one for one in documents if file in one.files), Document("", (file,)))
    return sheets_of(root, collection, document, file[0])


def _lines(sheet: Sheet, text: str) -> list[tuple[int, int, int, int]]:
    lines = [
        (_solid(line), box)
        for block in sheet.blocks
        if block.role in page.READ
        for line, box in zip(block.text.split("\n"), block.boxes, strict=False)
    ]
    start, end = overlap("".join(line for line, _ in lines), _solid(text))
    ends = list(accumulate(len(line) for line, _ in lines))
    chosen = lines[bisect_right(ends, start) : bisect_right(ends, end - 1) + 1] if end else []
    boxes = dict.fromkeys(box for _, box in chosen if box)
    return [(left, top, right - left, bottom - top) for left, top, right, bottom in boxes]


def _solid(text: str) -> str:
    return "".join(page.without_marks(text).split())


def overlap(whole: str, sentence: str) -> tuple[int, int]:
    """Where the sentence stands in a page's text; else its end or its beginning."""
    if (start := whole.find(sentence)) >= 0:
        return start, start + len(sentence)
    if whole in sentence:
        return 0, len(whole)
    for size in range(len(sentence) - 1, 0, -1):
        # A heading may stand before the end of a sentence.
        if (start := whole.find(sentence[-size:], 0, size + (100 if size > 12 else 0))) >= 0:
            return start, start + size
        if whole.endswith(sentence[:size]):
            return len(whole) - size, len(whole)
    return 0, 0


def _scan_path(root: Root, sheet: Sheet) -> str | None:
    if kind_of(sheet.source.path) == "pdf":
        return sheet.source.path
    return next((path for path in _scan_paths(sheet) if root.file(path)), None)


def _scan_paths(sheet: Sheet) -> Iterator[str]:
    """Near the page only: a page may name any file, and must not lead out of the archive."""
    file = PurePosixPath(sheet.source.path)
    image = PurePosixPath((sheet.source.image or "").replace("\\", "/"))
    names = [image.name] if ending_of(image.name) in SCANS else []
    if names and not image.is_absolute() and ".." not in image.parts:
        names.insert(0, str(image))
    names += [f"{file.stem}.{ending}" for ending in SCANS]
    for name in names:
        for above in file.parents[:2]:
            yield from (str(above / folder / name) for folder in _SCAN_FOLDERS)
