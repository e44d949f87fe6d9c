"""Four models ranked by ``race``, beside full runs: ``python -m benchmarks.race_example``.

The requests are the real ones, on rule probes for 1,352 made-up sentences. The models are simulated
on a loopback server: each knows the gold, and gives it with a fixed probability.
"""

import random
import sys
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.measuring import print_header, print_row
from famulus_pipeline.judges.cells import write_cells
from famulus_pipeline.logic.relations import CELLS, INDEPENDENT, LABELS, RELATIONS
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.race.racing import estimate_race, race
from famulus_pipeline_tests.llm.archive import statements, write_page
from famulus_pipeline_tests.mock_llm import MockLlm

#: The share of the related pairs that each gets right.
SKILLS = {"a": 0.9, "b": 0.8, "c": 0.7, "d": 0.6}
RACES = 10

_SETTINGS = """\
classifiers = []

[task]
same-doc-distractors = {distractors}
other-doc-distractors = {distractors}

[collections.notes]
root = "pages"
per-doc = 0
"""


def write_project(home, sentences, distractors=2):
    """A project with one collection of two documents."""
    texts = statements(sentences * 37)[::37]
    for number in range(2):
        write_page(home / f"pages/notes/book-{number}/page_0001.xml", texts[number::2])
    (home / "famulus.toml").write_text(_SETTINGS.format(distractors=distractors), "utf-8")


def simulated_models(home, skills):
    """Replies in list mode. A model errs on unrelated pairs a fifth as often as on related ones."""

    @cache
    def gold():
        pairs = load_table(Project.open(home, {}), "notes", "pairs")
        return {(s, p): label for s, p, label in pairs["sentence", "probe", "gold"].iter_rows()}

    def judge(model, sentence, probe):
        label, dice = gold()[sentence, probe], random.Random(f"{model} {sentence} {probe}")
        if dice.random() < (1 - skills[model]) / (5 if label == INDEPENDENT else 1):
            label = dice.choice([other for other in LABELS if other != label])
        return {"rule": "none", **write_cells(CELLS, RELATIONS[label].impossible)}

    def reply(call):
        sentences = {key: text for key, text in call.data.items() if key != "P"}
        return {key: judge(call.model, text, call.data["P"]) for key, text in sentences.items()}

    return reply


def main(sentences=1352):
    """Print a row for each race. A list counts for the tokens that ``--dry-run`` gives it."""
    skills = {f"{model}{n}": skill for n in range(RACES) for model, skill in SKILLS.items()}
    names = [f"llm:{model}+mode=list" for model in skills]
    with TemporaryDirectory() as folder, MockLlm(simulated_models(Path(folder), skills)) as server:
        write_project(Path(folder), sentences)
        project = Project.open(Path(folder), server.env)
        update(project).raise_if_incomplete()
        full = estimate_race(project, names[: len(SKILLS)])[1]
        by_pair = estimate_race(project, [f"llm:{model}" for model in SKILLS])[1]
        print(f"Four full runs in list mode: {full}\nIn pair mode: {by_pair}")
        shares = []
        print_header("race", "pairs asked of each", "tokens", "share of full runs", "order")
        for number in range(RACES):
            entered, before = names[number * len(SKILLS) :][: len(SKILLS)], len(server.calls)
            result = race(entered[::-1], project=project)
            shares.append(share := (len(server.calls) - before) / full.requests)
            print_row(
                number + 1,
                " / ".join(f"{finish.pairs:,}" for finish in result.classifiers.values()),
                f"{share * full.tokens / 1e6:.1f} million",
                f"{share:.1%}",
                "settled and right" if result.settled and result.order == entered else "missed",
            )
    mean = fmean(shares) * full.tokens
    print(
        f"\nMean: {mean / 1e6:.1f} million, {mean / by_pair.tokens:.1%} of the runs in pair mode."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
