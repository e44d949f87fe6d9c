import os
import subprocess
import sys

import duckdb
import pytest

PARAGRAPHS = ["Der Mond ist rund.\n\nDie Erde dreht sich um", "die Sonne."]
PAGES = [
    "<page model='m'><header>Kopf</header><p>Der Mond ist rund.</p>"
    "<p>Die Erde dreht sich um</p></page>",
    "<page model='m'><p>die Sonne.</p></page>",
]


def write_index(archive, rows, table="pages(page INTEGER, text VARCHAR)"):
    path = archive.root / "c/doc/index.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(f"CREATE TABLE {table}")
        connection.executemany(f"INSERT INTO {table.partition('(')[0]} VALUES (?, ?)", list(rows))
    return path


def counts(found):
    return [found.stats[f"index_{state}"] for state in ("used", "stale", "unusable")]


@pytest.mark.parametrize(
    "texts", [PARAGRAPHS, PAGES, PARAGRAPHS[:1]], ids=["text", "XML", "partial"]
)
def test_both_ways_give_the_same_sentences_and_provenance(archive, texts):
    archive.write(*PAGES)
    from_xml = archive.harvest()
    index = write_index(archive, enumerate(texts, 1))
    before = index.read_bytes()
    from_index = archive.harvest()
    assert counts(from_index) == [1, 0, 0]
    assert from_index.sample.equals(from_xml.sample)
    assert from_index.version == from_xml.version
    assert index.read_bytes() == before
    assert sorted(path.name for path in index.parent.iterdir()) == ["index.duckdb", "pages"]


def test_the_index_is_used_until_a_page_is_newer(archive):
    _, second = archive.write(*PAGES)
    index = write_index(archive, [("page_002", "ihre Achse.")], "ocr(file VARCHAR, body VARCHAR)")
    query = "SELECT file AS page, body AS text FROM ocr"
    written = index.stat().st_mtime_ns
    os.utime(second, ns=(written, written))
    assert archive.readings(index_query=query)[1] == "Die Erde dreht sich um ihre Achse."
    os.utime(second, ns=(written, written + 10**9))
    found = archive.harvest(index_query=query)
    assert (counts(found), found.sample["text"][1]) == (
        [0, 1, 0],
        "Die Erde dreht sich um die Sonne.",
    )


@pytest.mark.parametrize(
    ("table", "page"),
    [
        ("other(page INT, text TEXT)", 1),
        ("pages(a INT, b TEXT)", 1),
        ("pages(page INT, text TEXT)", 0),
    ],
)
def test_an_index_that_does_not_fit_is_counted_and_the_xml_is_read(archive, table, page):
    archive.write(*PAGES)
    write_index(archive, [(page, "Das ist falsch.")], table)
    found = archive.harvest()
    assert (counts(found), len(found.sample)) == ([0, 0, 1], 2)
    assert found.problems[0].startswith("c/doc/index.duckdb: not used")


def test_a_locked_index_is_counted_and_the_xml_is_read(archive):
    archive.write(*PAGES)
    index = write_index(archive, enumerate(PARAGRAPHS, 1))
    script = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", script, index]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        found = archive.harvest()
        holder.communicate(b"\n")
    assert (counts(found), len(found.sample)) == ([0, 0, 1], 2)
