"""Pages of a harvested document as a section."""

import re
from typing import Any
from unicodedata import normalize

import polars as pl

from famulus_pipeline.argument.fields import MAX_CHARACTERS
from famulus_pipeline.corpus.declared import choose_collections, declared_collections
from famulus_pipeline.corpus.store import all_sentences, store_path
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project

_PAGES = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")
#: A benchmark can do without such sentences, but an argument may rest on one.
_POOR_FORM = ("fragment", "debris", "too long", "repeated", "exclamation")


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
    too_long = pl.col("text").str.len_chars() > MAX_CHARACTERS
    dropped = pl.coalesce(
        pl.when(~pl.col("dropped").is_in(_POOR_FORM)).then("dropped"),
        pl.when(too_long).then(pl.lit("too long")),
    )
    return {
        "title": f"{collection}, {document}" + (f", pages {pages.strip()}" if pages else ""),
        "collection": collection,
        "sentences": sentences.select("text", "reading", "provenance", dropped=dropped).to_dicts(),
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
