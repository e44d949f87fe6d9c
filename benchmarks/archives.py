"""Large synthetic archives, for every benchmark that needs one.

The sentences are put together from word lists and mean nothing. The pages have what makes real
ones costly: running heads, line-end hyphens, abbreviations, formulas, footnotes, and sentences
that run on to the next page.

    python -m benchmarks.archives ROOT --pages 4000 --grammar page
"""

import argparse
import random
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.page_formats import FORMATS, Pages

PAGES_A_DOCUMENT = 200
CHARACTERS_A_PAGE = 2200

_GERMAN = (
    "Der Komet|Die Bahn des Mondes|Ein ſchwerer Körper|Das Pendel von Hrn. Richer|Jeder Trabant|"
    "Die Luft im Rohr|Der Schatten der Erde|Kein Fixſtern|Das Waſſer im Gefäß|Die kleinere Linſe",
    "erreicht|verliert|behält|zeigt|ändert|hat|verdoppelt|übertrifft",
    "die größte Höhe|ſeine Geſchwindigkeit|eine merkliche Neigung|den mittleren Abſtand|"
    "die Kraft $F = m \\cdot a$|das halbe Gewicht|die frühere Richtung|eine rötliche Farbe",
    "am {n}. März {year}|nach {year} Schwingungen|in {n} von {year} Verſuchen|ſeit dem Jahr {year}",
    "||, wenn der Himmel über der Sternwarte klar iſt|, wie z. B. die Tafeln von J. Mayer lehren|"
    ", weil die Wärme des Tages auf alle Teile des Inſtruments wirkt|"
    ", obwohl die Rechnung einen anderen Wert verlangt und kein Fehler zu finden war",
)
_LATIN = (
    "Cometa|Orbita lunae|Corpus grave|Pendulum|Omnis planeta|Umbra terrae|Nulla stella fixa",
    "non|semper|etiam|tamen|iam",
    "altitudinem maximam attingit|celeritatem suam amittit|in eodem plano manet|a sole recedit",
    "die {n} anni {year}|post {year} oscillationes|in {n} ex {year} observationibus",
    "||, ut in lib. II. cap. 4. demonstratum est|, quia vis illa cum distantia decrescit|"
    ", si aer circa instrumentum neque calidior neque humidior fuerit",
)
_LONG_WORD = re.compile(r"(?<=\w )[^\W\d]{4,}")
_SYLLABLES = [
    start + vowel + end for start in "bdfgklmnprstvz" for vowel in "aeiou" for end in "lnr"
]
_HEAD = "Von der Bewegung"
_STEMS = 200_000


def build_archive(
    root: Path,
    pages: int,
    *,
    collection: str = "synthetic",
    grammar: str = "pdai",
    pages_a_document: int = PAGES_A_DOCUMENT,
    seed: int = 0,
    varied: bool = False,
) -> list[Path]:
    """Write a collection, as ``pdai`` XML or in one of ``FORMATS``, and return its files.

    A page has about 20 sentences. Every third document is Latin, and the others German.
    ``varied`` is for classifiers, whose work depends on the words that sentences share: it makes
    the sentences about as long as real ones, and as seldom alike.
    """
    write, ending, whole = FORMATS.get(grammar, (_house_page, "xml", False))
    paths = []
    for number, first in enumerate(range(0, pages, pages_a_document)):
        document = root / collection / f"work-{number:04}"
        chance = random.Random(f"{seed} {collection} {number}")
        texts = _page_texts(chance, _LATIN if number % 3 == 2 else _GERMAN, varied)
        numbers = range(1, min(pages_a_document, pages - first) + 1)
        printed = [[[_HEAD], [str(page)], *map(_lines, next(texts))] for page in numbers]
        for page in numbers[:1] if whole else numbers:
            name = f"page_{page:03}"
            path = document / (f"work.{ending}" if whole else f"pages/{name}/{name}.{ending}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(write(printed if whole else [printed[page - 1]], page))
            paths.append(path)
        (document / "biblio.xml").write_text(f"<biblio><title>Work {number}</title></biblio>")
    return paths


def _page_texts(chance: random.Random, slots: tuple[str, ...], varied: bool) -> Iterator[list[str]]:
    """The paragraphs of one page after another."""
    choices = [slot.split("|") for slot in slots]
    text = ""
    while True:
        while len(text) < CHARACTERS_A_PAGE + 100:
            *main, clause = map(chance.choice, choices)
            sentence = " ".join(main) + clause
            if varied:
                sentence += choices[-1][-1]
                sentence = _LONG_WORD.sub(lambda word: _compound(chance, word[0]), sentence)
            sentence += "?" if chance.random() < 0.03 else "."
            text += sentence.format(n=chance.randint(1, 28), year=chance.randint(1500, 1900))
            text += "\n" if chance.random() < 0.2 else " "
        cut = text.rindex(" ", 0, CHARACTERS_A_PAGE)
        yield text[:cut].split("\n")
        text = text[cut + 1 :]


def _compound(chance: random.Random, word: str) -> str:
    """Mostly, the word after a made-up stem. The n-th stem is n times as rare as the first."""
    if chance.random() < 0.1:
        return word
    rank, compound = int(_STEMS ** chance.random()), word.lower()
    while rank:
        rank, syllable = divmod(rank, len(_SYLLABLES))
        compound = _SYLLABLES[syllable] + compound
    return compound.capitalize() if word[0].isupper() else compound


def _lines(paragraph: str) -> list[str]:
    lines = textwrap.wrap(paragraph, 60)
    for place in range(0, len(lines) - 1, 3):
        word = lines[place + 1].partition(" ")[0]
        if len(word) > 5 and word.isalpha():
            lines[place] += f" {word[:3]}-"
            lines[place + 1] = lines[place + 1][3:]
    return lines


def _house_page(pages: Pages, number: int) -> bytes:
    body = "\n".join(
        "<p>" + escape("\n".join(lines)).replace("Mayer", "<name>Mayer</name>") + "</p>"
        for lines in pages[0][2:]
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<page n="{number}" ocr-model="synthetic-1">\n'
        f"<header>{_HEAD}</header><pagenumber>{number}</pagenumber>\n{body}\n"
        f'<note type="footnote">Vgl. die Tafel auf S. {number + 7}.</note>\n</page>\n'
    ).encode()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a synthetic archive.")
    parser.add_argument("root", type=Path)
    parser.add_argument("--pages", type=int, default=4000)
    parser.add_argument("--grammar", choices=["pdai", *FORMATS], default="pdai")
    options = parser.parse_args()
    build_archive(options.root, options.pages, grammar=options.grammar)
