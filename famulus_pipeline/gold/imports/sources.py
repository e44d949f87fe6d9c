"""Which form a file of outside gold has, told from its content."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from famulus_pipeline.gold.imported import about_in
from famulus_pipeline.gold.imports import labelling_tools, published
from famulus_pipeline.gold.imports.fracas import fracas
from famulus_pipeline.gold.imports.pair import LABEL_WORDS, NUMBER, PLAIN, Source, plain_pair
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
    ("sentence1", "sentence2", "label"): _plain,
}
_LAYOUTS = [*_READERS, *labelling_tools.LAYOUTS]


def read_source(path: Path, language: str | None = None, labels: Sequence[str] = ()) -> Source:
    """The judgements in a file. ``labels`` are the words for the numbers from 0.

    ``language`` selects where the file names languages, and else declares it.
    """
    text = read_limited(path, _LAYOUTS)
    if re.match(r"\s*<[?!\w]", text):
        return fracas(text, path, language)
    source = _tabular(parse_sheet(text, path, _LAYOUTS, unnamed=PLAIN), path, labels)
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


def _tabular(sheet: Sheet, path: Path, labels: Sequence[str]) -> Source:
    rows, layout, skipped = sheet.rows, sheet.layout, Counter[str]()
    tool = layout and rows and not sheet.preamble and labelling_tools.tool_of(rows[0], layout)
    if layout and tool:
        (rows, skipped), layout = labelling_tools.plain_rows(rows, layout), PLAIN
    elif layout and layout not in _READERS:
        raise InputError(f"{path} has no column named label. Name the one that holds the labels.")
    if labels:
        worded = [_worded(row, (layout or PLAIN)[2], labels) for row in rows]
        rows = [row for row in worded if row]
        skipped["labelled -1, which means no label"] += len(worded) - len(rows)
    source = _READERS[layout](rows, layout) if layout else _without_header(rows)
    source = replace(
        source,
        form=f"an export of {tool}" if tool else source.form,
        skipped=source.skipped + skipped,
        unit=rows[0].unit if rows else source.unit,
    )
    if not (sheet.preamble and sheet.rows):
        return source
    about = about_in(sheet.preamble, path)
    return replace(
        source, credit=about.credit, licence=about.licence, labelled_by=about.labelled_by
    )


def _worded(row: Row, column: str, labels: Sequence[str]) -> Row | None:
    """The row with a word for its numeric label; None if it says that it has no label."""
    if not (match := NUMBER.fullmatch(row.text(column))):
        return row
    if (number := int(match[1])) == -1:
        return None
    if not 0 <= number < len(labels):
        raise row.error(f"the label is {number}, but --labels names only 0 to {len(labels) - 1}.")
    return replace(row, values={**row.values, column: labels[number]})


def _without_header(rows: Sequence[Row]) -> Source:
    rows = list(dropwhile(_is_title, rows)) or rows
    first = rows[0].text("label").partition("|")[0] if rows else "0"
    if keyword(first) not in LABEL_WORDS and not NUMBER.fullmatch(first):
        raise rows[0].error(f"neither a pair nor a header. Name the columns {', '.join(PLAIN)}.")
    return (published.xnli if published.looks_like_xnli(rows) else _plain)(rows, PLAIN)


def _is_title(row: Row) -> bool:
    return not (row.text("probe") or row.text("label"))
