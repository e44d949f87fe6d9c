import socket

import pytest

from famulus_pipeline.corpus.roots import MAX_BYTES
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline_tests.corpus.archive import house

GOOD = house("Der Mond ist rund.")
NESTED_ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("<page>\n<p>Die Erde\nist</page>", "line 3: broken XML"),
        ("<page>\n<p>Die Erde ist", "line 2: broken XML"),
        ("", "line 1: the file is empty"),
        ("Ich kann die Seite nicht lesen.", "line 1: "),
        (b"<p>gr\xfcn</p>", "line 1: "),
        ("<a>" * 129 + "</a>" * 129, "line 1: nested deeper than 128"),
        ("<a>" * 9000 + "</a>" * 9000, "line 1: nested deeper than 128"),
        (f'<!DOCTYPE p [<!ENTITY e0 "ha">{NESTED_ENTITIES}]><p>&e9;</p>', "line 1: "),
    ],
    ids=["unclosed", "cut off", "empty", "no XML", "not UTF-8", "deep", "deeper", "entities"],
)
def test_a_broken_page_is_named_and_counted_and_the_rest_goes_on(archive, content, problem):
    archive.write(GOOD, content)
    found = archive.harvest()
    assert (found.stats["pages"], found.stats["unreadable_pages"], len(found.sample)) == (2, 1, 1)
    assert found.problems[0].startswith(f"c/doc/pages/page_002/page_002.xml, {problem}")
    assert archive.harvest().problems == found.problems


def test_the_deepest_page_within_the_limit_is_read(archive):
    assert archive.readings("<div>" * 128 + "Der Mond ist rund." + "</div>" * 128)


def test_a_file_past_the_size_limit_is_refused(archive):
    _, large = archive.write(GOOD, "")
    with large.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert "larger than 64 MB" in archive.harvest().problems[0]


def test_no_dtd_is_fetched_and_no_external_entity_is_read(archive, tmp_path):
    (tmp_path / "private.txt").write_text("geheim")
    (tmp_path / "own.dtd").write_text('<!ENTITY x "geheim">')
    text = "<p>Der Mond ist &x; rund.</p>"
    with socket.create_server(("127.0.0.1", 0)) as server:
        archive.write(
            f'<!DOCTYPE p [<!ENTITY x SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>{text}',
            f'<!DOCTYPE p SYSTEM "{tmp_path / "own.dtd"}">{text}',
            f'<!DOCTYPE p SYSTEM "http://127.0.0.1:{server.getsockname()[1]}/p.dtd">{text}',
        )
        assert archive.harvest().problems == []
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert archive.stored()["text"].to_list() == ["Der Mond ist &x; rund."] * 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_a_declared_encoding_and_windows_line_ends_are_read(archive, encoding):
    declared = encoding.removesuffix("-sig")
    page = f'<?xml version="1.0" encoding="{declared}"?>\r\n<p>Der Mond ist\r\ngrün.</p>'
    assert archive.readings(page.encode(encoding)) == ["Der Mond ist grün."]


@pytest.mark.parametrize("content", ["<page>", "<page/>", "<page><note>Er ist da.</note></page>"])
def test_a_harvest_that_finds_nothing_leaves_the_earlier_one(archive, content):
    archive.write(GOOD)
    files = archive.harvest().files
    before = {path: path.read_bytes() for path in files}
    archive.write(content)
    with pytest.raises(FamulusError):
        archive.harvest()
    assert {path: path.read_bytes() for path in files} == before
    assert len(list(files[0].parent.glob("*.parquet"))) == 1
