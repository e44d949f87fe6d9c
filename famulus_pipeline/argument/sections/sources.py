"""Real material as sections: plain text, and pages of a harvested document."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

import polars as pl

from famulus_pipeline.argument.passage import MAX_CHARACTERS, MAX_SENTENCES
from famulus_pipeline.corpus.declared import choose_collections, declared_collections
from famulus_pipeline.corpus.language import languages
from famulus_pipeline.corpus.splitting import split_sentences
from famulus_pipeline.corpus.store import all_sentences, store_path
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import file_sha256

_PARAGRAPH = re.compile(r"#.*|\S.*(?:\n[^\S\n]*[^\s#].*)*")
_PAGES = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")
_QUESTION = re.compile(r"\?\W*$")
_HEADING = re.compile(r"#.*|[^.!?]{,100}|§*\W*\d*\W*")


def plain_text(path: Path) -> dict[str, Any]:
    """Every sentence of a text, each with the line on which it starts."""
    text = read_text(path)
    if len(text) > MAX_SENTENCES * MAX_CHARACTERS:
        raise InputError(f"{path} is too long for {MAX_SENTENCES} sentences. Take it in parts.")
    source = {"path": path.name, "sha256": file_sha256(path)}
    sentences = [
        {"text": sentence, "dropped": dropped, "provenance": [source | {"line": line}]}
        for sentence, line, dropped in _sentences(text)
    ]
    # A list of bare statements, a paragraph each, is not all headings.
    if all(sentence["dropped"] == "heading" for sentence in sentences):
        sentences = [sentence | {"dropped": None} for sentence in sentences]
    return {"title": path.stem, "sentences": sentences}


def _sentences(text: str) -> Iterator[tuple[str, int, str | None]]:
    language = languages([text])[0]
    line, counted = 1, 0
    for paragraph in _PARAGRAPH.finditer(text):
        # A space for each line break keeps the offsets.
        flowing = paragraph[0].replace("\n", " ")
        heading = _HEADING.fullmatch(flowing)
        for start, end in [(0, len(flowing))] if heading else split_sentences(flowing, language):
            line += text.count("\n", counted, paragraph.start() + start)
            counted = paragraph.start() + start
            question = _QUESTION.search(sentence := flowing[start:end])
            yield sentence, line, "heading" if heading else "question" if question else None


def is_private(project: Project, collection: str) -> bool:
    """Whether the project marks this collection as private."""
    declared = declared_collections(project).get(normalize("NFC", collection))
    return declared is not None and declared.private


def page_range(
    project: Project, collection: str, document: str | None, pages: str | None
) -> dict[str, Any]:
    """Every sentence that stands on these pages, in reading order and unsampled."""
    [collection] = choose_collections(declared_collections(project), [collection])
    if not store_path(project, collection).exists():
        raise InputError(f"{collection} is not harvested. Run `famulus-logic harvest` first.")
    harvested = all_sentences(project, collection)
    document = _document(harvested, collection, document)
    sentences = harvested.filter(pl.col("document") == document).sort("position").collect()
    if pages is not None:
        sentences = _on_pages(sentences, pages)
    return {
        "title": f"{collection}, {document}" + (f", pages {pages.strip()}" if pages else ""),
        "collection": collection,
        "sentences": sentences.select("text", "dropped", "provenance").to_dicts(),
    }


def _document(harvested: pl.LazyFrame, collection: str, document: str | None) -> str:
    names: list[str] = harvested.select("document").unique().collect()["document"].sort().to_list()
    fitting = [
        name
        for name in names
        if document is None or normalize("NFC", name) == normalize("NFC", document)
    ]
    if len(fitting) != 1:
        listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
        cause = "has several documents" if document is None else f"has no document {document}"
        raise InputError(f"{collection} {cause}. Choose one with --document: {listed}.")
    return fitting[0]


def _on_pages(sentences: pl.DataFrame, pages: str) -> pl.DataFrame:
    found = _PAGES.fullmatch(pages)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise InputError(f"--pages takes a page or a rising range, such as 3-5, not {pages}.")
    page = pl.element().struct.field("page")
    in_range = page.is_between(int(found[1]), int(found[2] or found[1]))
    chosen = sentences.filter(pl.col("provenance").list.eval(in_range).list.any())
    if chosen.is_empty():
        known = sentences["provenance"].list.eval(page).to_list()
        numbers = [number for each in known for number in each if number is not None]
        have = f"run from {min(numbers)} to {max(numbers)}" if numbers else "have no numbers"
        raise InputError(f"No sentence stands on pages {pages}. The document's pages {have}.")
    return chosen
