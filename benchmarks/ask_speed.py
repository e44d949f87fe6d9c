"""What ``ask`` costs in time and memory. It needs the nli extra.

    python -m benchmarks.ask_speed claims    a claim on the public corpora, models loaded
    python -m benchmarks.ask_speed large     the first and the second call on 800,000 sentences

The large archive is made of runs of five words from the corpora, each language apart. One word in
twelve is a new compound or has a wrong letter, so that the vocabulary grows as a real one does.
With ``--home FOLDER`` the archive and its harvest are kept there.
"""

import argparse
import random
import shutil
import statistics
import string
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import polars as pl

from benchmarks.ask_quality import corpora, harvested
from benchmarks.claims import load_claims
from benchmarks.measuring import own_peak, print_header, print_row, run, timed
from famulus_pipeline.ask import ask

SENTENCES, SENTENCES_A_PAGE, PAGES_A_DOCUMENT = 800_000, 100, 100
CLAIM = "Nebensonnen entstehen durch Lichtbrechung."
TIMED_CLAIMS = 20


def claims(home: Path) -> None:
    project = corpora(home)
    texts = [each.claim for each in load_claims("claims.jsonl", harvested(project)[1])]
    # A number makes each claim new to the caches.
    chosen = random.Random(0).sample(texts, TIMED_CLAIMS + 1)
    asked = [f"{text} ({random.randrange(1000)})" for text in chosen]
    _, *seconds = (timed(lambda claim=claim: ask(claim, project=project))[1] for claim in asked)
    print_header("claims", "median", "slowest", "peak")
    figures = f"{statistics.median(seconds):.2f} s", f"{max(seconds):.2f} s"
    print_row(len(seconds), *figures, f"{own_peak():.0f} MB")


def made_up(words: list[str], chance: random.Random) -> str:
    starts = [chance.randrange(len(words) - 5) for _ in range(chance.randint(2, 9))]
    own = [word for start in starts for word in words[start : start + 5]]
    for place in chance.sample(range(len(own)), len(own) // 12):
        word, cut = own[place], chance.randrange(len(own[place]))
        slip = word[:cut] + chance.choice(string.ascii_lowercase) + word[cut + 1 :]
        own[place] = chance.choice([slip, word + chance.choice(words).lower()])
    text = " ".join(own).rstrip(",")
    return f"{text[0].upper()}{text[1:]}."


def write_large(root: Path, real: pl.DataFrame) -> None:
    chance, found = random.Random(0), pl.col("reading").str.extract_all(r"\p{L}{2,},?").explode()
    words = {
        language: real.filter(language=language).select(found).drop_nulls().to_series().to_list()
        for language in ("de", "la", "fr", "en")
    }
    for page in range(SENTENCES // SENTENCES_A_PAGE):
        document, number = divmod(page, PAGES_A_DOCUMENT)
        own = words[("de", "la", "de", "fr", "de", "en")[document % 6]]
        body = "".join(f"<p>{escape(made_up(own, chance))}</p>\n" for _ in range(SENTENCES_A_PAGE))
        path = root / f"part-{document % 4}" / f"work-{document}" / f"page_{number + 1:03}.xml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'<page n="{number + 1}">\n{body}</page>\n', "utf-8")


def large(home: Path) -> None:
    if not (project := home / "large").exists():
        write_large(project / "archive", harvested(corpora(home))[1])
        (project / "famulus.toml").write_text('archives = [{ root = "archive" }]\n')
    shutil.rmtree(project / ".famulus", ignore_errors=True)
    command = Path(sys.executable).with_name("famulus-logic")
    print_header("call", "seconds", "CPU seconds", "MB")
    for title, claim in ("first, with the harvest", CLAIM), ("second", "Bees sleep in winter."):
        timing = run([command, "ask", claim], project)
        print_row(title, *timing.figures())
    print(next(line for line in timing.said.splitlines() if line.startswith("Searched")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["claims", "large"])
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        {"claims": claims, "large": large}[options.what](options.home or Path(folder))
