"""The same made-up pages in each format that a harvest reads.

A page is a list of paragraphs, and a paragraph a list of lines. Each writer takes the pages of one
file, and the number of the first.
"""

from collections.abc import Callable, Iterator
from xml.sax.saxutils import escape, quoteattr

Pages = list[list[list[str]]]
WIDTH, HEIGHT, LEFT, LETTER, LINE = 2400, 4000, 100, 25, 50
PAGE_2019 = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"


def placed(page: list[list[str]]) -> Iterator[list[tuple[str, int, int, int]]]:
    """For each paragraph, its lines with their top, right and bottom."""
    top = 100
    for paragraph in page:
        yield [
            (line, top + LINE * n, LEFT + LETTER * len(line), top + LINE * n + 40)
            for n, line in enumerate(paragraph)
        ]
        top += LINE * len(paragraph) + 30


def _words(line: str) -> Iterator[tuple[str, int, int]]:
    left = LEFT
    for word in line.split():
        yield word, left, left + LETTER * len(word)
        left += LETTER * (len(word) + 1)


def page_xml(pages: Pages, number: int = 1) -> bytes:
    """One page, with an outline of 24 points around each line."""
    parts = []
    for place, lines in enumerate(placed(pages[0])):
        parts.append(f'<TextRegion id="r{place}">')
        for line, top, right, bottom in lines:
            xs = [LEFT + (right - LEFT) * step // 11 for step in range(12)]
            points = " ".join([f"{x},{top}" for x in xs] + [f"{x},{bottom}" for x in xs[::-1]])
            parts.append(
                f'<TextLine id="l{top}"><Coords points="{points}"/>'
                f'<Baseline points="{LEFT},{bottom} {right},{bottom}"/>'
                f"<TextEquiv><Unicode>{escape(line)}</Unicode></TextEquiv></TextLine>"
            )
        parts.append("</TextRegion>")
    sheet = f'imageFilename="{number:04}.png" imageWidth="{WIDTH}" imageHeight="{HEIGHT}"'
    body = "\n".join(parts)
    return f'<PcGts xmlns="{PAGE_2019}"><Metadata/><Page {sheet}>{body}</Page></PcGts>'.encode()


def alto(pages: Pages, number: int = 1) -> bytes:
    """With an element for each word."""

    def line(text: str, top: int, right: int, bottom: int) -> str:
        rise = f'VPOS="{top}" HEIGHT="{bottom - top}"'
        words = "<SP/>".join(
            f'<String HPOS="{left}" WIDTH="{end - left}" {rise} CONTENT={quoteattr(word)}/>'
            for word, left, end in _words(text)
        )
        return f'<TextLine HPOS="{LEFT}" WIDTH="{right - LEFT}" {rise}>{words}</TextLine>\n'

    sheet = f'<Page WIDTH="{WIDTH}" HEIGHT="{HEIGHT}"><PrintSpace>{{}}</PrintSpace></Page>'
    body = _nested(pages, sheet, "<TextBlock>{}</TextBlock>", line)
    namespace = "http://www.loc.gov/standards/alto/ns-v4#"
    return f'<alto xmlns="{namespace}"><Layout>{body}</Layout></alto>'.encode()


def hocr(pages: Pages, number: int = 1) -> bytes:
    """As Tesseract lays it out."""

    def line(text: str, top: int, right: int, bottom: int) -> str:
        words = "\n".join(
            f"<span class='ocrx_word' title='bbox {left} {top} {end} {bottom}'>"
            f"{escape(word)}</span>"
            for word, left, end in _words(text)
        )
        return f"<span class='ocr_line' title='bbox {LEFT} {top} {right} {bottom}'>\n{words}</span>"

    sheet = f"<div class='ocr_page' title='bbox 0 0 {WIDTH} {HEIGHT}'>{{}}</div>"
    body = _nested(pages, sheet, "<div class='ocr_carea'><p class='ocr_par'>{}</p></div>", line)
    return f"<html><head><meta charset='utf-8'></head><body>{body}</body></html>".encode()


def abbyy(pages: Pages, number: int = 1) -> bytes:
    """With an element for each character."""

    def line(text: str, top: int, right: int, bottom: int) -> str:
        letters = "\n".join(
            f'<charParams l="{LEFT + LETTER * n}" t="{top}" b="{bottom}">{escape(one)}</charParams>'
            for n, one in enumerate(text)
        )
        box = f'l="{LEFT}" t="{top}" r="{right}" b="{bottom}"'
        return f"<line {box}><formatting>\n{letters}\n</formatting></line>"

    block = '<block blockType="Text"><text><par>{}</par></text></block>'
    body = _nested(pages, f'<page width="{WIDTH}" height="{HEIGHT}">{{}}</page>', block, line)
    namespace = "http://www.abbyy.com/FineReader_xml/FineReader10-schema-v1.xml"
    return f'<document xmlns="{namespace}">{body}</document>'.encode()


def djvu(pages: Pages, number: int = 1) -> bytes:
    """As the Internet Archive has it."""

    def line(text: str, top: int, right: int, bottom: int) -> str:
        words = "".join(
            f'<WORD coords="{left},{bottom},{end},{top}">{escape(word)}</WORD>'
            for word, left, end in _words(text)
        )
        return f"<LINE>{words}</LINE>\n"

    sheet = f'<OBJECT width="{WIDTH}" height="{HEIGHT}"><HIDDENTEXT>{{}}</HIDDENTEXT></OBJECT>'
    body = _nested(pages, sheet, "<PARAGRAPH>{}</PARAGRAPH>", line)
    return f"<DjVuXML><BODY>{body}</BODY></DjVuXML>".encode()


def tei(pages: Pages, number: int = 1) -> bytes:
    """With paragraphs that end with their page, as a conversion from PAGE has them."""
    body = _nested(pages, "<pb/>{}", "<p>{}</p>", lambda text, *_: f"<lb/>{escape(text)}\n")
    namespace = "http://www.tei-c.org/ns/1.0"
    return f'<TEI xmlns="{namespace}"><text><body>{body}</body></text></TEI>'.encode()


def text(pages: Pages, number: int = 1) -> bytes:
    """With a form feed after each page."""
    return _nested(pages, "{}\f", "{}\n", lambda line, *_: f"{line}\n").encode()


def pdf(pages: Pages, number: int = 1) -> bytes:
    """In Courier, whose encoding has no long s. A unit is a point."""

    def line(text: str, top: int, right: int, bottom: int) -> str:
        letters = text.replace("ſ", "s").encode("cp1252", "replace").hex()
        return f"BT /F 41.66 Tf {LEFT} {HEIGHT - bottom + 8} Td <{letters}> Tj ET\n"

    return pdf_of([_nested([page], "{}", "{}", line) for page in pages])


def pdf_of(contents: list[str]) -> bytes:
    """A PDF whose pages have these operators, and the font ``/F``."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(contents)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}/MediaBox[0 0 {WIDTH} {HEIGHT}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for content in contents:
        own = f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R{own}>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    parts, offsets, size = ["%PDF-1.4\n"], [], 9
    for place, body in enumerate(objects, 1):
        offsets.append(f"{size:010} 00000 n \n")
        parts.append(f"{place} 0 obj\n{body}\nendobj\n")
        size += len(parts[-1])
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{size}\n%%EOF\n"
    return "".join([*parts, table, end]).encode("ascii")


def _nested(pages: Pages, sheet: str, paragraph: str, line: Callable[..., str]) -> str:
    return "".join(
        sheet.format(
            "".join(
                paragraph.format("".join(line(*one) for one in lines)) for lines in placed(page)
            )
        )
        for page in pages
    )


#: By name: the writer, the ending of its files, and whether a file holds a whole work.
FORMATS: dict[str, tuple[Callable[[Pages, int], bytes], str, bool]] = {
    "page": (page_xml, "xml", False),
    "alto": (alto, "xml", False),
    "hocr": (hocr, "hocr", False),
    "abbyy": (abbyy, "xml", False),
    "djvu": (djvu, "xml", True),
    "tei": (tei, "xml", True),
    "text": (text, "txt", True),
    "markdown": (text, "md", False),
    "pdf": (pdf, "pdf", True),
}
