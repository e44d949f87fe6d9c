"""One file to its pages: the choice of format, under a collection's XPaths."""

from famulus_pipeline.corpus.file_names import kind_of
from famulus_pipeline.corpus.formats.abbyy import is_abbyy, read_abbyy
from famulus_pipeline.corpus.formats.alto import read_alto
from famulus_pipeline.corpus.formats.djvu import read_djvu
from famulus_pipeline.corpus.formats.hocr import hocr_pages, read_hocr
from famulus_pipeline.corpus.formats.markup import is_tei, read_markup
from famulus_pipeline.corpus.formats.ocr_model import named_model
from famulus_pipeline.corpus.formats.overrides import Override, Selection, strip_namespaces
from famulus_pipeline.corpus.formats.page_xml import read_page_xml
from famulus_pipeline.corpus.formats.parsing import Element, local_name, parse, parse_html
from famulus_pipeline.corpus.formats.text import decoded, read_text
from famulus_pipeline.corpus.formats.works import page_work, tei_work
from famulus_pipeline.corpus.page import Content, Work
from famulus_pipeline.project.specs import XPaths

_NOTHING = Selection()
_RECORDS = ("mets", "mods", "trpdocmetadata", "trpdoc")


class PageReader:
    """Reads files of any format. An XPath that is wrong raises ``InputError``."""

    def __init__(self, xpaths: XPaths) -> None:
        self._text = Override("text", xpaths.text) if xpaths.text else None
        self._skip = Override("skip", xpaths.skip) if xpaths.skip else None
        self._model = Override("ocr-model", xpaths.ocr_model) if xpaths.ocr_model else None

    def read(self, data: bytes, name: str = "") -> Content:
        """What a file of this name holds. The ending decides, and in XML the root element."""
        kind = kind_of(name)
        # Few archives need these two libraries, and each takes a while to load.
        if kind == "pdf":
            from famulus_pipeline.corpus.formats.pdf import read_pdf

            return read_pdf(data)
        if kind == "markdown":
            from famulus_pipeline.corpus.formats.markdown import parse_markdown, read_markdown

            root, work = parse_markdown(data)
            return read_markdown(root, work, self._select(root))
        if kind == "text":
            return read_text(data)
        root = parse_html(decoded(data)) if kind == "html" else parse(data)
        content = _read_tree(root, data, self._select(root))
        return content._replace(ocr_model=self._model.string(root)) if self._model else content

    def _select(self, root: Element) -> Selection:
        if not (self._text or self._skip or self._model):
            return _NOTHING
        strip_namespaces(root)
        chosen = self._text.elements(root) if self._text else None
        above = frozenset(outer for element in chosen or () for outer in element.iterancestors())
        return Selection(chosen, above, self._skip.elements(root) if self._skip else frozenset())


def _read_tree(root: Element, data: bytes, selection: Selection) -> Content:
    name = local_name(root.tag).lower()
    if name == "pcgts":
        return read_page_xml(root, selection)
    if name == "alto":
        return read_alto(root, selection)
    if name == "djvuxml":
        return read_djvu(root, selection)
    if name == "document" and is_abbyy(root):
        return read_abbyy(root, selection)
    if name in ("html", "div") and (sheets := hocr_pages(root)):
        return read_hocr(root, sheets, selection)
    if name in _RECORDS:
        return Content("metadata", [])
    if is_tei(root):
        header = root.find("{*}teiHeader")
        work = Work() if header is None else tei_work(header)
        return Content("TEI", read_markup(root, selection), named_model(root, data), work)
    pages = read_markup(root, selection)
    return Content(
        "HTML" if name == "html" else "XML", pages, named_model(root, data), page_work(root)
    )
