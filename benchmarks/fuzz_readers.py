"""Coverage-guided fuzzing of one reader, from the file's bytes to its sentences.

    pytest famulus_pipeline_tests/corpus --basetemp /tmp/seeds
    python -m benchmarks.fuzz_readers tei /tmp/seeds -max_total_time=600

It needs atheris. The seeds are the files that the tests wrote; further options are libFuzzer's. A
reader may refuse a file with a message. Any other error, or 30 seconds on one file, is a failure.
"""

import copy
import io
import random
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris
from lxml import etree

with atheris.instrument_imports(include=["famulus_pipeline"]):
    from famulus_pipeline.corpus.documents import DocumentReader
    from famulus_pipeline.corpus.formats import markdown, pdf  # noqa: F401
    from famulus_pipeline.corpus.layout import find_collections, list_documents
    from famulus_pipeline.corpus.table import sentence_table
    from famulus_pipeline.project.errors import FamulusError
    from famulus_pipeline.project.specs import Collection

#: For each reader, the name of its file and what the file of a seed contains.
READERS = {
    "xml": ("1.xml", (b"<page", b"<seite", b"<html", b"<doc>")),
    "tei": ("1.xml", (b"<TEI",)),
    "page": ("1.xml", (b"PcGts",)),
    "alto": ("1.xml", (b"<alto",)),
    "abbyy": ("1.xml", (b"blockType",)),
    "djvu": ("1.xml", (b"<DjVuXML",)),
    "hocr": ("1.hocr", (b"ocr_page",)),
    "text": ("1.txt", (b"",)),
    "markdown": ("1.md", (b"",)),
    "pdf": ("1.pdf", (b"%PDF",)),
    "records": ("mets.xml", (b"<mets", b"<biblio", b"<trpDoc")),
    "zip": ("1.zip", (b"PK",)),
}
VALUES = ["", " ", "-1", "0", "1e999", "nan", "²", "9" * 30, "1,2 3", "#", "true", "\n", ".", "-"]
LONGEST = 6000
TABLE_EVERY = 200  # the table's expressions take a hundred times as long as a reader


def mutator(seeds: list[bytes]) -> Callable[[bytes, int, int], bytes]:
    """Changed bytes are seldom XML or a zip any more, so most changes keep the structure."""
    parts = [part for seed in seeds if (root := _tree(seed)) is not None for part in root.iter("*")]

    def mutate(data: bytes, size: int, seed: int) -> bytes:
        chance = random.Random(seed)
        if chance.random() < 0.7:
            if (root := _tree(data)) is not None and parts:
                _change(chance.choice(list(root.iter("*"))), chance.choice(parts), chance)
                return etree.tostring(root)[:size]
            if data.startswith(b"PK"):
                with suppress(Exception):
                    return _renamed(data, chance)[:size]
        return atheris.Mutate(data, size)

    return mutate


def _tree(data: bytes) -> etree._Element | None:
    with suppress(etree.XMLSyntaxError):
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    return None


def _change(element: etree._Element, other: etree._Element, chance: random.Random) -> None:
    value = chance.choice([*VALUES, *other.values(), other.text or "", other.tail or ""])
    with suppress(ValueError):
        match chance.randrange(6):
            case 0 | 1:
                element.insert(chance.randint(0, len(element)), copy.deepcopy(other))
            case 2:
                element.set(chance.choice([*element.keys(), *other.keys(), "n"]), value)
            case 3:
                element.text = value
            case 4 if element.getparent() is not None:
                element.tag = other.tag
            case _:
                del element[chance.randint(0, len(element)) :]


def _renamed(data: bytes, chance: random.Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    name = chance.choice(list(files))
    files[atheris.Mutate(name.encode(), 100).decode(errors="replace")] = files[name]
    with zipfile.ZipFile(result := io.BytesIO(), "w") as packed:
        for name in chance.sample(list(files), min(len(files), 8)):
            packed.writestr(name, files[name])
    return result.getvalue()


def harvest_of(file: Path) -> Callable[[bytes], None]:
    """The function that writes the file, and reads the archive that it is or lies in."""
    root = file if file.suffix == ".zip" else file.parents[2]
    file.parent.mkdir(parents=True)
    if file.name == "mets.xml":
        for name in ("a", "z", "p0041", "p0305"):
            file.with_name(f"{name}.xml").write_text("<p>Er ist da. Das Licht kommt von</p>")

    def read(data: bytes) -> None:
        file.write_bytes(data)
        with suppress(FamulusError):
            for name in find_collections(root):
                reader = DocumentReader(root, Collection())
                texts = {one.name: reader.read(one) for one in list_documents(root, name)}
                if zlib.crc32(data) % TABLE_EVERY == 0:
                    sentence_table(name, texts)

    return read


def main() -> None:
    reader, folder, *options = sys.argv[1:]
    name, signs = READERS[reader]
    files = (file for file in Path(folder).rglob(f"*{Path(name).suffix}") if file.is_file())
    contents = {file.read_bytes() for file in files if file.stat().st_size < LONGEST}
    seeds = sorted(content for content in contents if any(sign in content for sign in signs))
    with tempfile.TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus")).mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)
        limits = [f"-max_len={LONGEST}", "-timeout=30", "-print_final_stats=1"]
        read = harvest_of(Path(scratch, "root", "c", "d", name))
        atheris.Setup([reader, str(corpus), *limits, *options], read, custom_mutator=mutator(seeds))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
