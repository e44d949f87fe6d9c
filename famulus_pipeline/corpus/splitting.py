"""Sentence boundaries."""

import re

from famulus_pipeline.corpus.lexicon import words

_STOP = re.compile(r"""[.?!][.?!]*[)\]"'“”‘’«»›‹]*\s+""")


def split_sentences(text: str, language: str | None = None) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the whitespace between them."""
    spans = []
    start = len(text) - len(text.lstrip())
    for stop in _STOP.finditer(text):
        word = text[max(stop.start() - 20, 0) : stop.start()].rpartition(" ")[2].lower()
        if len(word) < 2 or word.isdigit() or word in words("abbreviations", language):
            continue
        if not text[stop.end() : stop.end() + 1].islower():
            spans.append((start, stop.start() + len(stop[0].rstrip())))
            start = stop.end()
    if start < (end := len(text.rstrip())):
        spans.append((start, end))
    return spans
