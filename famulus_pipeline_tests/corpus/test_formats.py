"""One text in every format, and in the ways in which people save it."""

import io

import pytest
from PIL import Image

from benchmarks.page_formats import FORMATS, LEFT, pdf, pdf_of, text
from famulus_pipeline.corpus.page_view import scan_of, view_page
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project

PAGES = [
    [
        ["11"],
        [
            "Die Planeten laufen in weiten Bahnen um die Sonne herum.",
            "Ein jeder von ihnen wird auf seinem Wege gehal-",
            "ten, so daß er nie in den leeren Raum hinaus ent-",
        ],
    ],
    [["12"], ["weichen kann. Die Kometen kehren nach vielen", "Jahren zurück."]],
]
STATEMENTS = [
    "Die Planeten laufen in weiten Bahnen um die Sonne herum.",
    "Ein jeder von ihnen wird auf seinem Wege gehalten, so daß er nie in den leeren Raum hinaus "
    "entweichen kann.",
    "Die Kometen kehren nach vielen Jahren zurück.",
]
WITH_PLACES = ["page", "alto", "hocr", "abbyy", "djvu", "pdf"]


def files(name):
    write, ending, whole = FORMATS[name]
    if whole:
        return {f"work.{ending}": write(PAGES, 1)}
    return {f"work/{n:04}.{ending}": write([page], n) for n, page in enumerate(PAGES, 1)}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_statements_on_the_same_pages(archive, name):
    assert archive.read(files(name)) == STATEMENTS
    first, second = (1, "11"), (2, "12")
    assert archive.sources("page", "printed_page") == [[first], [first, second], [second]]


@pytest.mark.parametrize("name", WITH_PLACES)
def test_a_sentence_has_its_region_and_its_lines_on_each_page(archive, make_project, name):
    archive.read(files(name))
    make_project(f"[collections.c]\nroot = '{archive.root}'")
    sentence = archive.harvest().sample.row(1, named=True)
    views = [
        view_page(Project.open(archive.home), "c", source, sentence["text"])
        for source in sentence["provenance"]
    ]
    tops = [[round(top, -1) for _, top, _, _ in view.lines] for view in views]
    assert tops == [pytest.approx([230, 280], abs=10), pytest.approx([180], abs=10)]
    assert (views[0].size, views[0].parts[0].role) == ((2400, 4000), "page number")
    region = [int(number) for number in sentence["provenance"][0]["region"].split(",")]
    assert region == pytest.approx([LEFT, 230, 1225, 90], abs=12)


def test_the_scan_is_found_near_its_page_and_a_pdf_is_its_own(archive, make_project, tmp_path):
    archive.read(files("page") | {"other.pdf": pdf(PAGES)})
    make_project(f"[collections.c]\nroot = '{archive.root}'")
    project, sample = Project.open(archive.home), archive.harvest().sample
    of_pdf, of_page = (sample.filter(document=one)["provenance"][0][0] for one in ("other", "work"))
    assert scan_of(project, "c", of_page) is None
    Image.new("1", (30, 50)).save(archive.root / "c/work/0001.tif")
    sizes = [Image.open(io.BytesIO(scan_of(project, "c", one))).size for one in (of_page, of_pdf)]
    assert sizes == [(30, 50), (1440, 2400)]
    archive.put("c/other.pdf", pdf(PAGES[::-1]))
    with pytest.raises(FamulusError, match="has changed"):
        scan_of(project, "c", of_pdf)


@pytest.mark.parametrize("ending", ["txt", "md"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_text_is_read_as_editors_save_it(archive, ending, encoding, line_end):
    saved = text([[PAGES[0][1] + PAGES[1][1]]]).decode().replace("\n", line_end).encode(encoding)
    assert archive.read({f"work.{ending}": saved}) == STATEMENTS


def test_rare_letters_in_utf_8_are_not_taken_for_another_encoding(archive):
    typed = "A\ueadaerias e\ueada \ueadae\uf4f9a minor."
    assert archive.read({"work.txt": typed}) == ["Asterias est stella minor."]


def test_a_line_for_each_paragraph_keeps_a_heading_out_of_the_text(archive):
    typed = f"Von den Planeten\n{' '.join(STATEMENTS)}\n[Illustration: Die Bahn ist rund.]"
    assert archive.read({"work.txt": typed}) == STATEMENTS


def test_heads_are_found_in_a_book_without_page_breaks(archive):
    book = "".join(
        f"Der Stern {n} steht im Sommer hoch über dem Turm und\n\n{n} VON DEN STERNEN.\n\n"
        "geht im Winter früh unter.\n"
        for n in (21, 22, 23)
    )
    assert archive.read({"work.txt": book}) == [
        f"Der Stern {n} steht im Sommer hoch über dem Turm und geht im Winter früh unter."
        for n in (21, 22, 23)
    ]


def test_italics_and_tables_of_plain_text_are_no_part_of_a_statement(archive):
    table = "The air is thin. | 1\nThe sea is deep. | 2\nThe ice is cold. | 3"
    typed = f"_Light is a body._ The rays are straight.\n\n{table}\n"
    assert archive.read({"work.txt": typed}) == ["Light is a body.", "The rays are straight."]


def test_a_licence_is_no_part_of_the_work_and_marked_pages_are_cited(archive):
    rule = "*** {} OF THE PROJECT GUTENBERG EBOOK ***\n".format
    work = "[Page 7]\nThe moon is _very_ far\n[Page 8]\nfrom the earth.[1]\n"
    book = f"Title: Moon\nIt is free.\n{rule('START')}{work}{rule('END')}The licence is long."
    assert archive.read({"work.txt": book}) == ["The moon is very far from the earth."]
    assert archive.sources("title", "printed_page") == [[("Moon", "7"), ("Moon", "8")]]


def test_markdown_gives_its_prose_and_its_front_matter(archive):
    typed = """---
title: Vom Monde
author: [A. Muster, B. Muster]
date: 1651-03-01
---
# Der Mond ist ein Titel.

Der *Mond* ist [rund](a.html).[^1] Es gilt $a_1 * b_1 < c * d$ immer.

| Die Tafel ist klein. |
|---|

```
Der Code ist lang.
```

> Die Erde ist groß.

12. Die Sonne ist heiß.

[^1]: Die Note ist kurz.
"""
    assert archive.read({"work.md": typed}) == [
        "Der Mond ist rund.",
        "Es gilt $a_1 * b_1 < c * d$ immer.",
        "Die Erde ist groß.",
        "Die Sonne ist heiß.",
    ]
    assert archive.sources("author", "title", "year")[0] == [
        ("A. Muster; B. Muster", "Vom Monde", 1651)
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf_of([""]), "has no text layer; run OCR"),
        ("cut.pdf", pdf(PAGES)[:200], "not a PDF, or a damaged one"),
        ("long.pdf", pdf_of([""] * 10_001), "more than 10,000 pages"),
        ("picture.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not text"),
        ("deep.html", "<div>" * 3000 + "Er ist da.", "nested deeper than 128"),
        ("deep.md", "> " * 3000 + "Er ist da.", "nested deeper than 128"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(archive, name, content, cause):
    assert archive.read({"good.txt": STATEMENTS[0], name: content}) == STATEMENTS[:1]
    [problem] = archive.harvest().problems
    assert problem.startswith(f"c/{name}")
    assert cause in problem
