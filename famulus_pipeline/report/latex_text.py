"""Any text as LaTeX that pdfLaTeX, LuaLaTeX and XeLaTeX all compile, and how wide it is set."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from string import ascii_letters

from anyascii import anyascii

from famulus_pipeline.project.text import printable

#: Defines ``\famulusglyphs{characters}{stand-in}``: the characters if the font has them all.
GLYPHS_MACRO = (
    r"\makeatletter\def\famulusglyphs#1#2{{\def\use{#2}\ifdefined\Umathcode\def\use{#1}"
    r"\@tfor\each:=#1\do{\iffontchar\font\expandafter`\each\else\def\use{#2}\fi}\fi\use}}"
    r"\makeatother"
)
#: In points. A wider word may be hyphenated anywhere, so no column needs more than this.
WIDEST_WORD = 60

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # It could be read as the argument of a command before it.
}
#: Beyond Latin-1, what pdfLaTeX reads without a further package.
_KNOWN = "–—…‘’‚“”„‹›†‡•€œŒłŁđĐıŋ"
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck",
        strict=True,
    )
)
_WORD = re.compile(r"[^ :/_+=|-]*[:/_+=|-]| +|[^ :/_+=|-]+")
_WIDTHS = {**dict.fromkeys("ijlft.,:;'|!()[] -", 3.2), **dict.fromkeys("mwMW@%&—…œæŒÆ", 8.7)}


def latex(text: str, *, plain: bool = False) -> str:
    """The text, escaped. A line may break after ``:/_+=|-`` and within a very long word.

    A character that the font lacks is set as a stand-in, such as ``[sun]`` for ☉. That needs
    ``GLYPHS_MACRO``, unless ``plain`` asks for the stand-ins alone.
    """
    parts = []
    for word in _WORD.findall(unicodedata.normalize("NFC", printable(text))):
        parts.append(r"\-".join(_escaped(piece, plain) for piece in _pieces(word)))
        if word[-1] in ":/_+=|-":
            parts.append(r"\allowbreak{}")
    return "".join(parts).replace(r"\allowbreak{} ", " ")


def text_width(text: str) -> float:
    """About how many points the text takes at a size of 8, erring on the wide side."""
    return sum(map(_character_width, text))


def widest_word(text: str) -> float:
    """The width of the widest part of the text that no line break can divide."""
    return min(max(map(text_width, _WORD.findall(text)), default=0), WIDEST_WORD)


@cache
def _character_width(character: str) -> float:
    if not _is_known(character):
        return text_width(_stand_in(character))
    return _WIDTHS.get(
        character, 6.9 if character.isupper() else 4.3 if character.isdigit() else 4.7
    )


def _pieces(word: str) -> list[str]:
    if text_width(word) <= WIDEST_WORD:
        return [word]
    pieces = [""]
    for character in word:
        if text_width(pieces[-1] + character) > WIDEST_WORD:
            pieces.append("")
        pieces[-1] += character
    return pieces


def _escaped(text: str, plain: bool) -> str:
    parts: list[str] = []
    for known, characters in groupby(text, _is_known):
        run = "".join(characters)
        if known:
            parts += map(_character, run)
        else:
            stand_in = _escaped(_stand_in(run), plain).replace(" ", r"\ ")
            parts.append(stand_in if plain else rf"\famulusglyphs{{{run}}}{{{stand_in}}}")
    return "".join(parts)


def _is_known(character: str) -> bool:
    if character <= "ÿ" or character in _KNOWN:
        return True
    parts = unicodedata.normalize("NFD", character)
    return parts[0] in ascii_letters and parts[1:] in _ACCENTS


def _character(character: str) -> str:
    if character <= "ÿ" or character in _KNOWN:
        return _ESCAPES.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"


def _stand_in(run: str) -> str:
    """In brackets, as an editor would: a symbol's name, a transliteration, or else the code."""
    spelled = (
        (unicodedata.name(c).lower() if unicodedata.category(c) == "So" else anyascii(c))
        or f"U+{ord(c):04X}"
        for c in run
    )
    return f"[{''.join(spelled)}]"
