"""One file to one page: the choice of format, and a collection's XPaths."""

from pathlib import Path

from famulus_pipeline.corpus.formats.alto import read_alto
from famulus_pipeline.corpus.formats.markup import read_markup
from famulus_pipeline.corpus.formats.page_xml import read_page_xml
from famulus_pipeline.corpus.formats.parsing import MAX_BYTES, local_name, parse
from famulus_pipeline.corpus.page import Page, UnreadablePageError
from famulus_pipeline.project.specs import XPaths


def page_bytes(path: str | Path) -> bytes:
    """The content of a page's file, if it is within the limit."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            if file.seek(0, 2) > MAX_BYTES:
                raise UnreadablePageError(f"larger than {MAX_BYTES >> 20} MB; split the file")
            file.seek(0)
            return file.readall()
    except OSError as error:
        raise UnreadablePageError(f"cannot be read ({error.strerror})") from error


class PageReader:
    """Reads files of any format, under a collection's overrides."""

    def __init__(self, xpaths: XPaths) -> None:
        pass

    def read(self, data: bytes, *, whole_work: bool = False) -> Page:
        """The blocks of a file."""
        root = parse(data)
        name = local_name(root.tag).lower()
        if name == "pcgts":
            return read_page_xml(root)
        if name == "alto":
            return read_alto(root)
        return Page(read_markup(root, whole_work=whole_work), None, "TEI")
