import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from famulus_pipeline.corpus.verify import mismatches
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import SENTENCES
from famulus_pipeline_tests.corpus.archive import Archive, house


def statements(numbers):
    return house(*(f"Der Stern ist {number} Meilen entfernt." for number in numbers))


def test_provenance_names_path_page_hash_and_time(archive):
    [path] = archive.write(statements([5]), first=12)
    os.utime(path, (86400, 86400))
    sample = archive.harvest().sample
    assert sample.schema == SENTENCES
    assert sample["provenance"].to_list() == [
        [
            {
                "path": "c/doc/pages/page_012/page_012.xml",
                "page": 12,
                "ocr_model": None,
                "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
                "mtime": "1970-01-02T00:00:00Z",
            }
            | dict.fromkeys(["printed_page", "author", "title", "year", "image", "region"])
        ]
    ]


def test_ids_and_version_outlive_a_touch_and_a_move(archive, tmp_path):
    [path] = archive.write(statements(range(30)))
    first = archive.harvest(per_doc=5)
    os.utime(path, (1, 1))
    moved = Archive(tmp_path / "other", shutil.copytree(archive.root, tmp_path / "copy"))
    for again in (archive.harvest(per_doc=5), moved.harvest(per_doc=5)):
        assert (again.version, again.sample["id"].to_list()) == (
            first.version,
            first.sample["id"].to_list(),
        )


def test_the_sample_is_stable_and_follows_the_seed(archive):
    def ids(per_doc=10):
        return set(archive.harvest(per_doc=per_doc).sample["id"])

    archive.write(statements(range(100)))
    before = ids()
    assert len(before) == 10
    assert before < ids(20)
    archive.write(statements([500]), first=0)
    assert len(before - ids()) <= 1
    (archive.home / "famulus.toml").write_text("[task]\nseed = 1")
    assert len(before & ids()) < 6


def test_the_sample_takes_kept_sentences_first_and_then_those_that_stand_alone(archive):
    archive.write(statements(range(3)), house(*(f"Er ist {n} Jahre alt." for n in range(30))))
    assert archive.harvest(per_doc=4).sample["standalone"].to_list() == [True] * 3 + [False]
    paid = archive.stored()["id"][-2:].to_list()
    sample = archive.harvest(per_doc=3, keep=paid).sample
    assert (sample["standalone"][0], sample["id"][1:].to_list()) == (True, paid)


def test_sentences_that_were_stored_without_the_newer_columns_open(archive):
    archive.write(statements([1]))
    shard = archive.harvest().files[1]
    first_fields = pl.struct(
        pl.element().struct.field("path", "page", "ocr_model", "sha256", "mtime")
    )
    older = pl.read_parquet(shard).drop("standalone")
    older.with_columns(pl.col("provenance").list.eval(first_fields)).write_parquet(shard)
    assert archive.stored().schema == SENTENCES
    assert archive.sources("page", "author") == [[(1, None)]]


def test_a_sentence_that_stands_twice_is_sampled_once_in_each_document(archive):
    archive.write(statements([1, 2, 1]))
    archive.write(statements([1]), document="other")
    found = archive.harvest()
    assert found.sample["id"].n_unique() == len(found.sample) == 3
    assert found.stats["dropped"] == {"repeated": 1}


def test_a_very_long_document_keeps_its_order_pages_and_repeats(archive):
    archive.write(statements(range(25_000)), statements([25_000, 0]))
    assert archive.harvest().stats["dropped"] == {"repeated": 1}
    stored = archive.stored()
    assert stored["position"].to_list() == list(range(25_002))
    assert [on[0]["page"] for on in stored["provenance"][-3:]] == [1, 2, 2]


def test_only_the_changed_document_is_read_and_the_result_is_that_of_a_fresh_harvest(
    archive, tmp_path
):
    for name in "abcd":
        archive.write(statements(range(4)), document=name)
    assert [archive.harvest(per_doc=n).documents_read for n in (0, 2)] == [4, 0]
    archive.write(statements(range(9)), document="b")
    shutil.rmtree(archive.root / "c/d")
    fresh = Archive(tmp_path / "fresh", archive.root)
    again, anew = archive.harvest(), fresh.harvest()
    assert again.documents_read == 1
    assert (again.version, again.stats) == (anew.version, anew.stats)
    assert archive.stored().equals(fresh.stored())
    assert archive.harvest(xpath={"text": "//p"}).documents_read == 3


def test_a_damaged_store_is_built_again(archive):
    archive.write(statements(range(3)))
    for place in range(2):
        archive.harvest().files[place].write_text("{")
        assert len(archive.harvest().sample) == 3


def test_many_pages_are_read_by_several_processes_from_a_script_without_a_main_guard(
    archive, tmp_path
):
    for document in range(4):
        for number in range(1000):
            archive.put(f"c/{document}/{number}.xml", statements([number]))
    script = tmp_path / "script.py"
    script.write_text(
        "from pathlib import Path\nfrom famulus_pipeline_tests.corpus.archive import Archive\n"
        f"print(len(Archive(Path({str(archive.home)!r})).harvest().sample))"
    )
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    assert subprocess.check_output([sys.executable, script], env=env, text=True) == "4000\n"
    assert archive.stored()["document"].is_sorted()


def test_sentences_on_a_changed_or_lost_page_are_mismatches(archive):
    _, changed, lost = archive.write(*(statements([number]) for number in range(3)))
    sample = archive.harvest().sample
    project, collection = Project.open(archive.home), Collection(root=str(archive.root))
    assert mismatches(project, collection, sample) == []
    changed.write_text(statements([9]))
    lost.unlink()
    assert [line.split()[1] for line in mismatches(project, collection, sample)] == [
        f"{id_}:" for id_ in sample["id"][1:]
    ]


WORDS = [
    "Der",
    "iſt",
    "Koͤr⸗",
    "per",
    "ﬁel.",
    "z. B.",
    "$a < b$",
    "&",
    "„So?“",
    "und",
    "o\u0308",
    "*)",
    "\n",
    "\xa0",
]
LETTERS = st.text(st.characters(categories=["L", "M", "N", "P", "S", "Zs"]), max_size=6)
PARAGRAPH = st.lists(st.sampled_from(WORDS) | LETTERS, max_size=20).map(" ".join)


@settings(max_examples=25)
@given(st.lists(st.lists(PARAGRAPH, min_size=1, max_size=3), min_size=1, max_size=3))
def test_text_is_never_altered_beyond_whitespace(pages):
    # A long first and last paragraph keep the others from being taken for page furniture.
    edge = "und so geht der Text " * 5
    pages = [[edge, *paragraphs, edge] for paragraphs in pages]
    with tempfile.TemporaryDirectory() as folder:
        archive = Archive(Path(folder, "project"))
        archive.write(*(house(*map(escape, paragraphs)) for paragraphs in pages))
        archive.harvest()
        texts = archive.stored()["text"]
    assert " ".join(texts).split() == " ".join(text for page in pages for text in page).split()
