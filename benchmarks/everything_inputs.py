"""The projects that ``benchmarks.everything`` times, and what a user types into them."""

import csv
import json
import random
from pathlib import Path

from benchmarks.archives import build_archive

SENTENCES, PER_DOCUMENT, PAGES_A_DOCUMENT = 500, 50, 8
COLLECTIONS = ("first", "second")
VERDICTS = 20

SETTINGS = f"""
classifiers = ["lexical", "fast", {{ spec = "fast", split = 0.7 }}, "probe-only", "own:Quoted"]

[[archives]]
root = "../archive"
per-doc = {PER_DOCUMENT}

[search]
embeddings = ""

[arguments]
judges = ["oracle"]
triads.shipped = "../examples/triads.json"
sections.e57 = {{ file = "../examples/e57/section.json", reading = "Q" }}
"""

OWN_CLASSIFIER = """
class Quoted:
    def predict(self, questions):
        pairs = zip(questions["sentence"], questions["probe"])
        return ["entails" if sentence[:-1] in probe else "independent" for sentence, probe in pairs]
"""


def write_archive(folder: Path, scale: int) -> list[Path]:
    """The pages from which a harvest samples ``scale`` times the usual number of sentences."""
    examples = Path(__file__).parent.parent / "famulus_pipeline" / "examples"
    folder.mkdir()
    (folder / "examples").symlink_to(examples.absolute())
    pages = scale * SENTENCES // PER_DOCUMENT * PAGES_A_DOCUMENT // len(COLLECTIONS)
    return [
        page
        for name in COLLECTIONS
        for page in build_archive(
            folder / "archive",
            pages,
            collection=name,
            pages_a_document=PAGES_A_DOCUMENT,
            varied=True,
        )
    ]


def declared_project(home: Path) -> Path:
    """A project beside the archive, with five classifiers and nothing built."""
    home.mkdir()
    (home / "famulus.toml").write_text(SETTINGS)
    (home / "own.py").write_text(OWN_CLASSIFIER)
    return home


def write_gold(home: Path) -> Path:
    """A file to import, with a pair for each harvested sentence."""
    harvested = json.loads((home / "data" / "sentences.json").read_bytes())["sentences"]
    texts, chance = [sentence["reading"] for sentence in harvested], random.Random(0)
    with (home / "gold.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sentence", "probe", "label"])
        for text in texts:
            label = chance.choice(["entails", "contrary", "independent"])
            writer.writerow([text, " ".join(text.split()[1:]), label])
    return home / "gold.csv"


def type_verdicts(home: Path) -> None:
    """Reject the first pairs of the audit file."""
    path = home / "runs" / "audit.jsonl"
    typed = path.read_text("utf-8").replace('"verdict": ""', '"verdict": "reject"', VERDICTS)
    path.write_text(typed, "utf-8")


def edit_page(page: Path) -> None:
    """Change a word in many of the page's sentences, so that some of the sample change too."""
    page.write_text(page.read_text("utf-8").replace("ung ", "heit "), "utf-8")
