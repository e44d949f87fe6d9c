"""Which form a file of outside gold has, told from its content."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from famulus_pipeline.gold.imported import about_in
from famulus_pipeline.gold.imports import published
from famulus_pipeline.gold.imports.fracas import fracas
from famulus_pipeline.gold.imports.pair import LABEL_WORDS, PLAIN, Source, plain_pair
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.rows import Row, Sheet, keyword, parse_sheet, read_limited


def _plain(rows: Sequence[Row], layout: Sequence[str]) -> Source:
    return Source("the plain form", [plain_pair(row, layout) for row in rows])


#: The first layout whose columns a table has decides how it is read.
_READERS: dict[Sequence[str], Callable[[Sequence[Row], Sequence[str]], Source]] = {
    PLAIN: _plain,
    published.SICK: published.sick,
    published.SICK_SEMEVAL: published.sick,
    published.SICK_ONE_WAY: published.sick,
    published.GLUE: published.glue,
    published.XNLI_TRAINING: published.xnli,
    published.MULTINLI: published.multinli_columns,
    ("premise", "hypothesis", "label"): _plain,
}


def read_source(path: Path, language: str | None = None) -> Source:
    """The judgements in a file. ``language`` selects where it names languages, else declares."""
    text = read_limited(path)
    if re.match(r"\s*<[?!\w]", text):
        return fracas(text, path, language)
    source = _tabular(parse_sheet(text, path, [*_READERS], unnamed=PLAIN))
    named = sorted({pair.language for pair in source.pairs} - {""})
    if language is None:
        if source.one_language and len(named) > 1:
            raise InputError(
                f"{path} holds the same pairs in {len(named)} languages, which would count each "
                f"many times. Choose one with --language: {', '.join(named)}."
            )
        return source
    pairs = [replace(p, language=language) for p in source.pairs if p.language in ("", language)]
    if named and not pairs:
        raise InputError(f"{path} has no pair in {language!r}, only in {', '.join(named)}.")
    skipped = source.skipped.copy()
    skipped["in another language"] += len(source.pairs) - len(pairs)
    return replace(source, pairs=pairs, skipped=+skipped)


def _tabular(sheet: Sheet) -> Source:
    if sheet.layout is None:
        return _without_header(sheet.rows)
    source = _READERS[sheet.layout](sheet.rows, sheet.layout)
    if not (sheet.preamble and sheet.rows):
        return source
    about = about_in(sheet.preamble, sheet.rows[0].path)
    return replace(
        source, credit=about.credit, licence=about.licence, labelled_by=about.labelled_by
    )


def _without_header(rows: Sequence[Row]) -> Source:
    rows = list(dropwhile(_is_title, rows)) or rows
    if keyword(rows[0].text("label").partition("|")[0]) not in LABEL_WORDS:
        raise rows[0].error(f"neither a pair nor a header. Name the columns {', '.join(PLAIN)}.")
    return (published.xnli if published.looks_like_xnli(rows) else _plain)(rows, PLAIN)


def _is_title(row: Row) -> bool:
    return not (row.text("probe") or row.text("label"))
