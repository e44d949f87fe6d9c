"""Exports as they come, in folders and zip files, and the files that are not read."""

import sys
import zipfile

import pytest

from famulus_pipeline.corpus import roots
from famulus_pipeline.corpus.layout import find_collections, list_documents, listing_version
from famulus_pipeline.corpus.verify import mismatches
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection
from famulus_pipeline_tests.corpus.archive import Archive, house, mets, page_xml, region, tei

FIRST, SECOND = page_xml(region("Das Licht kommt von der")), page_xml(region("großen Sonne her."))
WHOLE = ["Das Licht kommt von der großen Sonne her."]
RECORD = """<trpDocMetadata><title>Vom Licht</title><author>N. Muster</author>
    <createdFromTimestamp>-8394195600000</createdFromTimestamp></trpDocMetadata>"""


def zipped(home, files, name="export.zip"):
    path = home.parent / name
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for inner, content in files.items():
            file.writestr(inner, content)
    return Archive(home, path)


def documents(archive, *paths):
    for path in paths:
        archive.put(f"c/{path}", FIRST)
    return {one.name: len(one.files) for one in list_documents(archive.root, "c")}


def test_a_transkribus_zip_is_one_collection(home):
    folder = "export_job_7/4711/Vom_Licht"
    files = {
        "export_job_7/log.txt": "Der Export ist fertig.",
        f"{folder}/mets.xml": mets(("page/z.xml", 'ORDER="1"'), ("page/a.xml", 'ORDER="2"')),
        f"{folder}/metadata.xml": RECORD,
        f"{folder}/page/z.xml": FIRST,
        f"{folder}/page/a.xml": SECOND,
        f"{folder}/alto/a.xml": SECOND,
        f"{folder}/Vom_Licht.txt": WHOLE[0],
        f"__MACOSX/{folder}/page/._a.xml": "",
    }
    archive = zipped(home, files)
    assert find_collections(archive.root) == ["export"]
    found = archive.harvest("export")
    assert found.sample.select("document", "reading").rows() == [("Vom_Licht", WHOLE[0])]
    source = found.sample["provenance"][0][0]
    assert (source["author"], source["title"], source["year"]) == ("N. Muster", "Vom Licht", 1704)
    assert sorted(line.partition(":")[0] for line in found.not_read) == [
        f"{folder}/Vom_Licht.txt",
        f"{folder}/alto/",
        "export_job_7/log.txt",
    ]
    collection = Collection(root=str(archive.root))
    assert mismatches(Project.open(home), collection, found.sample) == []
    zipped(home, files | {f"{folder}/page/a.xml": FIRST})
    assert len(mismatches(Project.open(home), collection, found.sample)) == 1


def test_an_escriptorium_export_is_read_zipped_or_unpacked(home):
    files = {"METS.xml": mets(("z.xml", ""), ("ä.xml", "")), "z.xml": FIRST, "ä.xml": SECOND}
    archive = zipped(home, files)
    with zipfile.ZipFile(archive.root) as file:
        file.extractall(home.parent / "export")
    for one in (archive, Archive(home, home.parent / "export")):
        assert find_collections(one.root) == ["export"]
        assert one.harvest("export").sample["reading"].to_list() == WHOLE


def test_a_zipped_archive_keeps_its_collections_and_shows_any_change(home):
    versions = set()
    for text in ("Der Mond ist rund.", "Der Mond ist kalt."):
        archive = zipped(home, {"a/d/1.xml": house(text), "b\\d\\1.xml": house(text)})
        assert find_collections(archive.root) == ["a", "b"]
        versions.add(listing_version(list_documents(archive.root, "a")))
    assert len(versions) == 2


def test_a_zip_past_a_limit_or_damaged_is_refused_at_once(home, monkeypatch):
    with pytest.raises(InputError, match="more than 200 times its size"):
        find_collections(zipped(home, {"a.txt": bytes(roots.MAX_BYTES + 1)}).root)
    monkeypatch.setattr(roots, "MAX_ZIP_FILES", 2)
    path = zipped(home, {f"{n}.xml": "" for n in range(3)}).root
    with pytest.raises(InputError, match="more than 2 files"):
        find_collections(path)
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match="damaged, or no zip"):
        find_collections(path)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["b/vol1/1.xml", "b/vol2/1.xml", "b/1.xml"], {"b": 1, "b/vol1": 1, "b/vol2": 1}),
        (["b/xml/1.xml", "b/xml/2.xml", "b/txt/1.txt"], {"b": 2}),
        (["b/pages/vol1/1.xml", "b/pages/vol1/2.xml"], {"b/vol1": 2}),
        (["b/pages/1.xml", "b/english/1.xml", "b/Band 2/1.xml"], {"b": 1, "b/Band 2": 1}),
        (["b/page_1/page_1.xml", "b/page_2/page_2.xml"], {"b": 2}),
        (["b/OCR-D-SEG/1.xml", "b/OCR-D-OCR/1.xml", "b/OCR-D-OCR/2.xml"], {"b": 2}),
        (["a_0001.xml", "a_0002.xml", "b_0001.xml", "b_0002.xml"], {"a": 2, "b": 2}),
        (["0001_cover.xml", "0002_x.xml"], {"c": 2}),
        (["a.pdf", "a_djvu.xml", "a_djvu.txt", "a_meta.xml", "b.md"], {"a_djvu": 1, "b": 1}),
        (["b/1.xml", "b/2.txt", "b/notes.md"], {"b": 2}),
    ],
)
def test_files_are_grouped_into_documents(archive, paths, expected):
    assert documents(archive, *paths) == expected


def test_numbered_works_stay_apart(archive):
    for number in (1, 2):
        archive.put(f"c/letter-{number}.xml", tei("<p>Der Mond ist rund.</p>"))
    assert documents(archive) == {"letter-1": 1, "letter-2": 1}


def test_every_file_is_read_or_named_with_a_reason(archive):
    archive.write(house("Der Mond ist rund."))
    reasons = {
        "c/doc/pages/page_001/page_001.en.xml": "page_001.xml is read instead",
        "c/doc/letter.docx": "no format that is read",
        "c/more.zip": "give it as --root",
        "c/README.md": "about the archive",
        "c/quality/": "second readings",
        "c/list.xml": "/list1/n, which needs xpath.text",
        "export.zip": "give it as --root",
        "letters/": "holds no pages",
        "loose.xml": "beside the collections",
    }
    for path in [*reasons, "c/doc/scan.jpg", "c/.DS_Store"]:
        archive.put(f"{path}1.docx" if path.endswith("/") else path, "<list1><n>Bd. 3</n></list1>")
    found = dict(line.split(": ", 1) for line in archive.harvest().not_read)
    assert found.keys() == reasons.keys()
    assert all(reason in found[path] for path, reason in reasons.items())


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
def test_a_name_in_another_encoding_is_named_and_stops_nothing(archive):
    archive.read({"d/1.xml": FIRST, "d/2.xml": SECOND, "d/gr\udcfcn.xml": FIRST})
    assert archive.harvest().not_read == ["c/d/gr\ufffdn.xml: its name is not in UTF-8; rename it"]


def test_a_circle_of_links_ends(archive):
    archive.put("c/d/1.xml")
    (archive.root / "c/d/again").symlink_to(archive.root / "c/d")
    assert [one.name for one in list_documents(archive.root, "c")] == ["d"]


def test_a_record_beside_the_pages_names_the_work(archive):
    archive.write(house("Der Mond ist rund."))
    record = "<biblio><autor>N. Muster</autor><titel>Vom Monde</titel><jahr>1651</jahr></biblio>"
    archive.read({"doc/biblio.xml": record})
    assert archive.sources("author", "title", "year") == [[("N. Muster", "Vom Monde", 1651)]]
