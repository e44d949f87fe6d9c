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
    """Write a collection in the canonical layout, as ``pdai`` or ``page`` XML; return its pages.

    A page has about 20 sentences. Every third document is Latin, and the others German.
    ``varied`` is for classifiers, whose work depends on the words that sentences share: it makes
    the sentences about as long as real ones, and as seldom alike.
    """
    write = {"pdai": _house_page, "page": _page_xml}[grammar]
    paths = []
    for number, first in enumerate(range(0, pages, pages_a_document)):
        document = root / collection / f"work-{number:04}"
        chance = random.Random(f"{seed} {collection} {number}")
        texts = _page_texts(chance, _LATIN if number % 3 == 2 else _GERMAN, varied)
        for page in range(1, min(pages_a_document, pages - first) + 1):
            path = document / "pages" / f"page_{page:03}" / f"page_{page:03}.xml"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(write(page, next(texts)), encoding="utf-8")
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
    return [escape(line) for line in lines]


def _house_page(number: int, paragraphs: list[str]) -> str:
    body = "\n".join(
        "<p>" + "\n".join(_lines(paragraph)).replace("Mayer", "<name>Mayer</name>") + "</p>"
        for paragraph in paragraphs
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<page n="{number}" ocr-model="synthetic-1">\n'
        f"<header>Von der Bewegung</header><pagenumber>{number}</pagenumber>\n{body}\n"
        f'<note type="footnote">Vgl. die Tafel auf S. {number + 7}.</note>\n</page>\n'
    )


def _page_xml(number: int, paragraphs: list[str]) -> str:
    regions = [("header", ["Von der Bewegung"]), ("page-number", [str(number)])]
    regions += [("paragraph", _lines(paragraph)) for paragraph in paragraphs]
    parts, y = [], 100
    for place, (kind, lines) in enumerate(regions):
        parts.append(f'<TextRegion id="r{place}" type="{kind}">{_outline(y, 2)}')
        for line in lines:
            y += 50
            parts.append(
                f'<TextLine id="l{y}">{_outline(y, 12)}<Baseline points="100,{y} 1900,{y}"/>'
                f"<TextEquiv><Unicode>{line}</Unicode></TextEquiv></TextLine>"
            )
        parts.append("</TextRegion>")
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">\n'
        "<Metadata><Creator>synthetic</Creator></Metadata>\n<Page>\n"
        + "\n".join(parts)
        + "\n</Page></PcGts>\n"
    )


def _outline(y: int, corners: int) -> str:
    xs = [100 + 1800 * step // (corners - 1) for step in range(corners)]
    points = [f"{x},{y - 40}" for x in xs] + [f"{x},{y + 8}" for x in reversed(xs)]
    return f'<Coords points="{" ".join(points)}"/>'


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a synthetic archive.")
    parser.add_argument("root", type=Path)
    parser.add_argument("--pages", type=int, default=4000)
    parser.add_argument("--grammar", choices=["pdai", "page"], default="pdai")
    options = parser.parse_args()
    build_archive(options.root, options.pages, grammar=options.grammar)
