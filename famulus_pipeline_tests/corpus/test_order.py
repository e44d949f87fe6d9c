"""No sentence runs between pages that are not known to follow each other."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.archives import build_archive
from famulus_pipeline.corpus.file_names import follows
from famulus_pipeline_tests.corpus.archive import Archive, equiv, house, mets, page_xml, region

START, END = "Der Mond ist rund. Das Licht kommt von der", "großen Sonne her. Die Erde ist groß."
APART = ["Der Mond ist rund.", "Die Erde ist groß."]
JOINED = [APART[0], "Das Licht kommt von der großen Sonne her.", APART[1]]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("page_9", "page_10", True),
        ("1866_03_v2", "1866_04_v2", True),
        ("id-77-p0041-7_de", "id-77-p0042-2_de", True),
        ("0001_p007", "0002_p008", True),
        ("0001_cover", "0002_IMG_77", True),
        ("f12r", "f12v", True),
        ("f12v", "f13r", True),
        ("f12r", "f13r", False),
        ("id-77-p0041-7_de", "id-77-p0305-8_de", False),
        ("id-77-p0041", "id-78-p0042", False),
        ("0001_p007", "0002_p019", False),
        ("1_9", "2_1", False),
        ("a1", "b2", False),
        ("first", "second", False),
    ],
)
def test_names_show_whether_pages_follow(first, second, expected):
    assert follows(f"d/{first}.xml", f"d/{second}.xml") is expected


def test_pages_without_an_order_are_not_joined(archive):
    assert archive.read({"d/a.xml": house(START), "d/b.xml": house(END)}) == APART


def test_mets_gives_the_order_the_printed_page_and_the_work(archive):
    mods = """<mods><titleInfo><title>Vom Licht</title></titleInfo><name><role><roleTerm>prt
        </roleTerm></role><displayForm>Drucker</displayForm></name><name><namePart type="family">
        Muster</namePart><namePart type="given">N.</namePart></name><originInfo
        eventType="digitization"><dateIssued>2012</dateIssued></originInfo><originInfo><dateIssued>
        [1704]</dateIssued></originInfo></mods>"""
    listed = ("page/a%20b.xml", 'ORDER="8" ORDERLABEL="4"'), ("z.xml", 'ORDER="7" ORDERLABEL="3"')
    files = {"d/page/z.xml": house(START), "d/page/a b.xml": house(END)}
    assert archive.read(files | {"d/mets.xml": mets(*listed, description=mods)}) == JOINED
    assert archive.sources("page", "printed_page")[1] == [(7, "3"), (8, "4")]
    assert archive.sources("author", "title", "year")[0] == [("N. Muster", "Vom Licht", 1704)]


@pytest.mark.parametrize(
    ("names", "listed"),
    [
        (("z", "a"), ("z", "lost", "a")),
        (("z", "a"), ("z",)),
        (("p0041", "p0305"), ("p0041", "p0305")),
    ],
    ids=["a page is lost", "a page is not listed", "a selection"],
)
def test_mets_does_not_join_what_it_does_not_show_to_follow(archive, names, listed):
    files = {f"d/{name}.xml": house(text) for name, text in zip(names, (START, END), strict=True)}
    assert archive.read(files | {"d/mets.xml": mets(*((f"{n}.xml", "") for n in listed))}) == APART


@pytest.mark.parametrize(("second", "expected"), [("42", JOINED), ("305", APART)])
def test_printed_numbers_overrule_the_names(archive, second, expected):
    pages = page_xml(region("41", START)), page_xml(region(second, END))
    assert archive.readings(*pages) == expected


def test_a_misread_page_number_parts_nothing_and_is_not_cited(archive):
    texts = (APART[0], START, END)
    pages = [page_xml(region(n, text)) for n, text in zip(("41", "92", "43"), texts, strict=True)]
    assert archive.readings(*pages) == JOINED
    assert archive.sources("printed_page")[1] == [("42",), ("43",)]


@pytest.mark.parametrize(("word", "expected"), [("groſſen", JOINED), ("Mittwoch", APART)])
def test_a_catchword_that_does_not_come_parts_the_pages(archive, word, expected):
    first = page_xml(region(START), region(word, attributes='type="catch-word"'))
    assert archive.readings(first, page_xml(region(END))) == expected


def test_no_sentence_runs_over_what_was_not_transcribed(archive):
    assert archive.readings(house(START), *[page_xml()] * 3, house(END)) == APART
    lines = "".join(
        f'<TextLine><Coords points="0,{y} 900,{y + 9}"/>{equiv(text)}</TextLine>'
        for y, text in ((10, START), (20, ""), (30, END))
    )
    assert archive.readings(page_xml(f"<TextRegion>{lines}</TextRegion>"), *["<p/>"] * 4) == APART


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.sampled_from(["page", "hocr", "markdown"]), st.sets(st.integers(0, 7), min_size=1))
def test_a_selection_of_pages_gives_no_statement_that_the_whole_work_lacks(grammar, missing):
    with tempfile.TemporaryDirectory() as folder:
        archive = Archive(Path(folder, "project"))
        paths = build_archive(archive.root, 9, collection="c", grammar=grammar)
        archive.harvest()
        whole = set(archive.stored()["reading"])
        for place in missing:
            paths[place].unlink()
        assert set(archive.harvest().sample["reading"]) <= whole
