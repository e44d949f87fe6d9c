"""One file to one page: the choice of format, under a collection's XPaths."""

from pathlib import Path

from famulus_pipeline.corpus.formats.alto import read_alto
from famulus_pipeline.corpus.formats.markup import read_markup
from famulus_pipeline.corpus.formats.ocr_model import named_model
from famulus_pipeline.corpus.formats.overrides import Override, Selection, strip_namespaces
from famulus_pipeline.corpus.formats.page_xml import read_page_xml
from famulus_pipeline.corpus.formats.parsing import MAX_BYTES, Element, local_name, parse
from famulus_pipeline.corpus.page import Page, UnreadablePageError
from famulus_pipeline.project.specs import XPaths

_TEI_ROOTS = ("tei", "tei.2", "teicorpus")
_NOTHING = Selection()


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
    """Reads files of any format. An XPath that is wrong raises ``InputError``."""

    def __init__(self, xpaths: XPaths) -> None:
        self._text = Override("text", xpaths.text) if xpaths.text else None
        self._skip = Override("skip", xpaths.skip) if xpaths.skip else None
        self._model = Override("ocr-model", xpaths.ocr_model) if xpaths.ocr_model else None

    def read(self, data: bytes, *, alone: bool = False) -> Page:
        """The blocks of a file. A file that is ``alone`` in its document may be a whole work."""
        root = parse(data)
        selection = self._select(root) if self._text or self._skip or self._model else _NOTHING
        name = local_name(root.tag).lower()
        if name == "pcgts":
            page = read_page_xml(root, selection)
        elif name == "alto":
            page = read_alto(root, selection)
        else:
            tei = name in _TEI_ROOTS
            whole_work = tei and alone and len(list(root.iter("{*}pb"))) > 1
            blocks = read_markup(root, selection, whole_work=whole_work)
            page = Page(blocks, named_model(root, data), "TEI" if tei else "XML")
        return page._replace(ocr_model=self._model.string(root)) if self._model else page

    def _select(self, root: Element) -> Selection:
        strip_namespaces(root)
        chosen = self._text.elements(root) if self._text else None
        above = frozenset(outer for element in chosen or () for outer in element.iterancestors())
        return Selection(chosen, above, self._skip.elements(root) if self._skip else frozenset())
