import os
import unicodedata

import pytest

from famulus_pipeline.corpus.layout import find_collections, list_documents, listing_version
from famulus_pipeline.project.errors import FamulusError, InputError


def listed(archive, name="c", *globs):
    documents = list_documents(archive.root, name, globs)
    return {document.name: [path for path, _, _ in document.files] for document in documents}


def test_the_canonical_layout_takes_pages_alone_and_sorts_them_by_number(archive):
    pages = [f"c/doc/pages/page_{n}/page_{n}.xml" for n in (9, 10, 1000)]
    others = [
        "biblio.xml",
        "quality/dual-read/page_9.xml",
        "pages/page_9/._page_9.xml",
        "pages/page_9/page_9.en.xml",
    ]
    for path in [
        *pages,
        *(f"c/doc/{other}" for other in others),
        "c/quality/dual-read/a/page_1.xml",
    ]:
        archive.put(path)
    assert listed(archive) == {"doc": pages}


def test_flat_folders_and_whole_works_are_documents(archive):
    for path in [
        "a/10.xml",
        "a/2.XML",
        "a/._2.xml",
        "a/mets.xml",
        "b/page/1.xml",
        "b/alto/1.xml",
        "w.xml",
    ]:
        archive.put(f"c/{path}")
    assert listed(archive) == {
        "a": ["c/a/2.XML", "c/a/10.xml"],
        "b": ["c/b/page/1.xml"],
        "w": ["c/w.xml"],
    }


def test_globs_reach_second_readings_and_keep_equal_folder_names_apart(archive):
    for path in [
        "quality/dual-read/x/page_1.xml",
        "pilot/x/page_1.xml",
        "pilot/y/page_1.xml",
        "pilot/y/._page_1.xml",
    ]:
        archive.put(f"c/{path}")
    assert list(listed(archive, "c", "c/quality/dual-read/*/page_*.xml")) == ["x"]
    both = listed(
        archive, "c", "c/quality/dual-read/*/page_*.xml", "c/pilot/*/*.xml", "c/pilot/y/*"
    )
    assert list(both) == ["pilot/x", "quality/dual-read/x", "y"]
    assert both["y"] == ["c/pilot/y/page_1.xml"]


def test_a_glob_over_the_canonical_layout_keeps_its_documents(archive):
    archive.write("", "")
    assert listed(archive, "c", "c/**/page_*.xml") == listed(archive)


def test_collections_are_the_folders_with_pages_under_composed_names(archive):
    archive.write("")
    archive.put(unicodedata.normalize("NFD", "göttingen/doc/1.xml"))
    for path in [".Trashes/doc/1.xml", "photos/doc/1.jpg", "about/doc/biblio.xml"]:
        archive.put(path)
    assert find_collections(archive.root) == ["c", "göttingen"]
    assert list(listed(archive, "göttingen")) == ["doc"]


def test_what_is_missing_is_named(archive):
    with pytest.raises(InputError, match="archive is not a folder"):
        find_collections(archive.root)
    with pytest.raises(FamulusError, match="is away"):
        listed(archive)
    archive.put("c/doc/biblio.xml")
    with pytest.raises(FamulusError, match="no collection d in"):
        listed(archive, "d")
    with pytest.raises(FamulusError, match="holds no pages"):
        listed(archive)


def test_the_listing_changes_with_a_page_or_an_index(archive):
    [page] = archive.write("")
    versions = {listing_version(list_documents(archive.root, "c")) for _ in range(2)}
    os.utime(page, (1, 1))
    versions.add(listing_version(list_documents(archive.root, "c")))
    archive.put("c/doc/index.duckdb")
    versions.add(listing_version(list_documents(archive.root, "c")))
    assert len(versions) == 3


@pytest.mark.parametrize(
    ("names", "numbers"),
    [(["1866_03_v2", "1866_05_v2"], [3, 5]), (["a", "b"], [1, 2]), (["1_9", "2_1"], [1, 2])],
)
def test_the_page_number_is_the_one_that_counts_up(archive, names, numbers):
    for name in names:
        archive.put(f"c/doc/{name}.xml")
    assert list_documents(archive.root, "c")[0].page_numbers() == numbers


def test_a_typed_umlaut_in_a_glob_finds_a_folder_whose_umlaut_is_decomposed(home):
    (home / "c" / "Mu\u0308ller 1").mkdir(parents=True)
    (home / "c" / "Mu\u0308ller 1" / "page_1.xml").touch()
    (document,) = list_documents(home, "c", ["c/Müller*/*.xml"])
    assert (document.name, len(document.files)) == ("Müller 1", 1)
