"""Sentence boundaries in old print: ordinals, dates, initials, citations and formulas.

A compiled pattern finds each stop, and the words on both sides decide. sentencex knows the
abbreviations of today's languages; ``words/`` adds Latin and the older ones.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

import sentencex

from famulus_pipeline.corpus.page import END_MATH, END_MUTE, MARKS, MATH, MUTE
from famulus_pipeline.words.lists import words

#: TeX, or a formula that markup delimits. "$5 and $6" is none.
FORMULA = (
    rf"{MATH}[^{MATH}{END_MATH}]*{END_MATH}|\$\$[^$]{{1,2000}}\$\$"
    r"|\$(?:[^$\s][^$]{0,600}?[^$\s]|[^$\s])\$|\$(?!\d+ )[^$]{0,200}?[=\\^_<>][^$]{0,400}\$"
    r"|\\\(.{1,600}?\\\)|\\\[.{1,2000}?\\\]|\\begin\{.{1,2000}?\\end\{[a-z*]+\}"
)
_UNBROKEN = re.compile(rf"{FORMULA}|\([^()]{{1,90}}\)|\[[^\[\]]{{1,90}}\]", re.DOTALL)
_FORMULA_STOP = re.compile(rf"\.\s?(?:\$+|\\[)\]]|{END_MATH})\Z")
# What may follow a stop and still belong to its sentence: quotes, brackets, note marks.
_TAIL = (
    rf"""(?:[.?!…)\]"'“”‘’«»›‹*†⁰¹²³⁴-⁹{END_MUTE}]| [»”](?!\w)| ?\*+\)| \.(?!\w)"""
    r"|(?<=[a-zé]{3}\.)\d\d?"
    rf"| ?{MUTE}[^{END_MUTE}]{{0,8}}{END_MUTE}(?!\w)){{0,12}}+"
)
_NEXT = rf"""(?=[-–—\s(\["'„“‘‚«»›‹¿{MUTE}{END_MUTE}]{{0,6}}+(\w{{1,30}}+\.?|\S))"""
# The first branch is the usual case, and only saves time.
_STOP = re.compile(rf"[.?!…](?:(?= \w)|{_TAIL})(\s++){_NEXT}")
_STOP_OR_COLON = re.compile(rf"[.?!…;:]{_TAIL}(\s++){_NEXT}")
_CAPITAL = re.compile(r"\s++(\w)")
_SPACED_QUOTE = re.compile(r'"(\s++)(?=\w)')
_INITIAL = re.compile(r"(?:[AC-DLMP-T]|Cn|Sp|Ti)\. [A-Z][a-z]{3}")
_LETTERS = re.compile(r"[^\W\d_]+")
_LATIN_ENDINGS = ("um", "us", "ae", "tur", "unt", "que")
_ROMAN = re.compile(r"[IVXLCDM]+|[ivx]+j?")
_VOWEL = re.compile(r"[aeiouyäöüàâéèêëîïôùûæœ]|[^\x00-\u024f]")
# German cuts words short where none could end: Fürstl., Friedr., hochw.
_SHORTENED = re.compile(r"(?:[bdfgkmnpstzß]|ch)l\Z|(?:[bdfglpt]r|[dht]w|lh)\Z")
_OPENERS = "([\"'„“‘‚«»›‹" + "".join(MARKS)
_MONTHS = re.compile(
    r"(?i:jan|jän|feb|mär|maͤr|mar[tz]|apr|ma[iyj]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]|jahrh)"
)
_ORDINALS_HAVE_NO_STOP = ("en", "fr")


def split_sentences(text: str, language: str | None = None) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the whitespace between them."""
    stops = list(_STOP.finditer(text))
    caseless = _is_caseless(text, stops)
    if caseless:
        stops = list(_STOP_OR_COLON.finditer(text))
    cuts = [stop.span(1) for stop in stops if _ends_sentence(text, stop, language, caseless)]
    if ' " ' in text:
        cuts = list(_after_closing_quotes(text, cuts))
    if "$" in text or "(" in text or "[" in text or "\\" in text or MATH in text:
        cuts = list(_outside_formulas(text, cuts))
    spans = []
    start = len(text) - len(text.lstrip())
    for end, following in cuts:
        if start < end:
            spans.append((start, end))
        start = following
    if start < (end := len(text.rstrip())):
        spans.append((start, end))
    return spans


def _word_before(text: str, stop: re.Match[str]) -> str:
    place = stop.start()
    before = text[place - 20 if place > 20 else 0 : place].rsplit(None, 1)
    if len(before) == 2 and before[1].isdigit() and len(before[1]) < 3:
        # "am 3." is an ordinal and "Seite 3." is not, so the two words are one token.
        return f"{before[0].rpartition(' ')[2]} {before[1]}"
    return before[-1] if before else ""


def _is_caseless(text: str, stops: list[re.Match[str]]) -> bool:
    """Whether sentences start in lower case, as in editions of classical Latin.

    Capitals then tell nothing, and the editor's colon and semicolon end sentences too.
    """
    if len(stops) < 3:
        return False
    lower = [stop for stop in stops if stop[2].islower()]
    if len(lower) < 3:
        return False
    kinds = [_kind(_word_before(text, stop), None) for stop in lower]
    after_words = kinds.count("word")
    # Names keep their capitals, so a third is enough.
    return after_words >= 3 and 2 * after_words >= len(stops) - len(lower)


def _ends_sentence(text: str, stop: re.Match[str], language: str | None, caseless: bool) -> bool:
    first, place = (after := stop[2])[0], stop.start()
    # The usual case, told cheaply.
    if first.isupper() and _is_plain_word(text[max(place - 21, 0) : place].rpartition(" ")[2]):
        return True
    if first in ",;:.)]/" or (first.islower() and not caseless):
        return False
    if text[place] != ".":
        return True
    kind = _kind(before := _word_before(text, stop), language)
    if kind in ("listed", "praenomen"):
        # "det." is an abbreviation in English and a verb in Latin.
        near = language or _language_near(text, place)
        kind = _kind(before, near) if near else _kind_by_form(before.lstrip(_OPENERS), None)
    if kind == "word":
        return not (first.isdigit() and after[-1] == "." and before[:1].isupper())
    if kind == "title" or first.islower():
        return kind == "short"
    if after.lower().replace("ſ", "s") in words("starters", language):
        return True
    if kind == "short" and _starts_name(text, stop):
        return True
    # "Plin. Hist. 7." is one citation.
    counts = first.isdigit() and not (len(after) == 4 and after.isdigit())
    cited = counts or first == "§" or (after[-1] == "." and len(after) < 8)
    if kind == "count":
        return not cited and not _MONTHS.match(after)
    if kind == "number":
        return language in _ORDINALS_HAVE_NO_STOP and not cited
    return kind in ("short", "year") and not cited


@lru_cache(maxsize=2**16)
def _is_plain_word(token: str) -> bool:
    return token.isalpha() and len(token) < 20 and _kind(token, None) == "word"


@lru_cache(maxsize=2**16)
def _kind(token: str, language: str | None) -> str:
    """What stands before a full stop: a title, abbreviation, number, year, short or other word."""
    if " " in token:
        word = token.partition(" ")[0]
        return "count" if word.isalpha() and word.lower() not in words("determiners") else "number"
    if token in ("M'", "M’"):
        return "title"
    token = re.split(r"[(\[,/’']", token.lstrip(_OPENERS))[-1].replace("ſ", "s") or "word)"
    word = token.lower()
    if word in words("titles", language) or token == "M":
        return "title"
    if word in words("praenomina", language) and token[0].isupper():
        return "title" if language else "praenomen"
    return _kind_by_form(token, language)


def _kind_by_form(token: str, language: str | None) -> str:
    stem, _, last = token.rpartition(".")
    word = token.lower()
    if last.isdigit() or _ROMAN.fullmatch(last):
        return "year" if last.isdigit() and len(last) > 2 else "number"
    if word in words("abbreviations", language) or last in ("§", "§§"):
        return "abbreviation"
    if not last.isalpha():
        return "word"
    if len(last) == 1 or (stem and len(last) < 4):
        return "abbreviation"
    if _SHORTENED.search(word):
        return "abbreviation"
    if len(last) > 7 or last.isupper() or word in words("function") or word in words("verbs"):
        return "word"
    if not _VOWEL.search(word):
        return "abbreviation"
    if _listed_by_sentencex(token, language):
        return "abbreviation" if language else "listed"
    return "short" if len(last) < 5 or token[0].isupper() else "word"


def _listed_by_sentencex(token: str, language: str | None) -> bool:
    codes = [] if language == "la" else [language] if language else ["de", "fr", "en"]
    return any(len(sentencex.segment(code, f"Ab ovo {token}. Kepler")) == 1 for code in codes)


def _starts_name(text: str, stop: re.Match[str]) -> bool:
    """Whether the abbreviation after a stop goes with a name, and not with a citation."""
    if stop[2] in ("Dr.", "Mr.", "Mrs."):
        return True
    return bool(_INITIAL.match(text, stop.end())) and _language_near(text, stop.start()) == "la"


def _language_near(text: str, place: int) -> str | None:
    """Latin, if the small words around this place say so."""
    near = set(_LETTERS.findall(text[max(place - 150, 0) : place + 150].lower().replace("ſ", "s")))
    counts = {code: len(near & words("function", code)) for code in ("de", "en", "fr", "la")}
    counts["la"] += sum(word.endswith(_LATIN_ENDINGS) for word in near)
    return "la" if counts.pop("la") > max(counts.values()) else None


def _after_closing_quotes(text: str, cuts: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """A straight quotation mark between spaces closes if an odd number stand before it."""
    place = quotes = 0
    for end, following in cuts:
        quotes += text.count('"', place, following)
        place = following
        mark = _SPACED_QUOTE.match(text, following) if quotes % 2 else None
        yield mark.span(1) if mark else (end, following)


def _outside_formulas(text: str, cuts: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The cuts that lie in no formula or short bracket, and those after a formula's own stop."""
    place = 0
    for span in _UNBROKEN.finditer(text):
        start, end = span.span()
        # A bracket after a full stop is a reference that stands by itself.
        apart = False
        while place < len(cuts) and cuts[place][0] < end:
            if cuts[place][0] <= start:
                apart = cuts[place][1] == start and text[start] in "(["
                yield cuts[place]
            place += 1
        if (
            (apart or _FORMULA_STOP.search(span[0][-5:]))
            and (capital := _CAPITAL.match(text, end))
            and capital[1].isupper()
            and (place == len(cuts) or cuts[place][0] > end)
        ):
            yield end, capital.start(1)
    yield from cuts[place:]
