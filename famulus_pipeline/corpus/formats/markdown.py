"""Markdown, as people and OCR models write it: with front matter, footnotes and TeX."""

import re
from functools import cache

import yaml
from markdown_it import MarkdownIt

from famulus_pipeline.corpus.formats.markup import read_markup
from famulus_pipeline.corpus.formats.overrides import Selection
from famulus_pipeline.corpus.formats.parsing import MAX_DEPTH, Element, parse_html
from famulus_pipeline.corpus.formats.text import decoded
from famulus_pipeline.corpus.formats.works import work_of
from famulus_pipeline.corpus.page import Content, Work
from famulus_pipeline.corpus.splitting import FORMULA

_FRONT_MATTER = re.compile(r"\A---\n(\w[\w -]*:.{0,10000}?\n)(?:---|\.\.\.)\n", re.DOTALL)
_FENCE = re.compile(r"\A\s*+```(?:markdown|md)\n(.*)```\s*+\Z", re.DOTALL)
_FORMULA = re.compile(FORMULA, re.DOTALL)
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>&~|^]")
_NOTE = re.compile(r"^\[\^[^\]\s]{1,40}\]:(.*(?:\n(?!\[\^).+|\n\n(?: {4}|\t).+)*)", re.MULTILINE)
# Old books number their paragraphs, which makes them no list.
_NUMBERED = re.compile(r"(?:\A|(?<=\n\n))([0-9]{1,9})([.)] )")
_INLINE_NOTE = re.compile(r"\^\[([^\[\]]{1,2000})\]")
_NOTE_MARK = re.compile(r"\[\^[^\]\s]{1,40}\]")
_RAISED = re.compile(r"(?<=\w)\^([-+\w]{1,10})\^")


def parse_markdown(data: bytes) -> tuple[Element, Work]:
    """The text as HTML, and what its front matter says."""
    text, work = _FENCE.sub(r"\1", decoded(data)), Work()
    if front := _FRONT_MATTER.match(text):
        text, work = text[front.end() :], _work(front[1])
    text = _FORMULA.sub(_escaped, text.replace("\f", "\n\n"))
    text = _NUMBERED.sub(r"\1\\\2", text)
    text = _NOTE.sub(lambda note: f"\n<aside>{' '.join(note[1].split())}</aside>\n", text)
    text = _INLINE_NOTE.sub(r'<span class="note">\1</span>', _NOTE_MARK.sub("", text))
    return parse_html(_parser().render(_RAISED.sub(r"<sup>\1</sup>", text))), work


def read_markdown(root: Element, work: Work, selection: Selection) -> Content:
    """The paragraphs of what ``parse_markdown`` gives. Code is not read."""
    for code in root.iterfind(".//pre"):
        code.set("class", "listing")
    return Content("Markdown", read_markup(root, selection), work=work)


@cache
def _parser() -> MarkdownIt:
    # In a transcription, an indented paragraph is no program.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2})
    return parser.enable(["table", "strikethrough"]).disable("code")


def _escaped(formula: re.Match[str]) -> str:
    """TeX as Markdown leaves it alone. Brackets that are merely escaped hold no formula."""
    if formula[0].startswith("\\[") and not re.search(r"[=^_\\]", formula[0][2:-2]):
        return formula[0]
    return _PUNCTUATION.sub(r"\\\g<0>", formula[0])


def _work(front_matter: str) -> Work:
    try:
        # This loader makes strings, lists and mappings, and nothing else.
        fields = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return Work()
    return work_of(
        (key, value)
        for key, values in (fields.items() if isinstance(fields, dict) else ())
        for value in (values if isinstance(values, list) else [values])
        if isinstance(value, str)
    )
