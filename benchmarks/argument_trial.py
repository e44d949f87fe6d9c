"""A model-answered trial of the argument prompts, on 20 microtexts and three proofs.

    python -m benchmarks.argument_trial FOLDER     (needs ../shared)

Each call writes the next round of requests to FOLDER (see benchmarks/replay.py). Once all are
answered, it prints the scores. No request holds any gold.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from lxml import etree

from benchmarks.argument_sections import REPORTED, SHARED, f1, microtexts, print_figures, share
from benchmarks.measuring import print_header
from benchmarks.replay import Replay
from famulus_pipeline.argument.agreement import agreement
from famulus_pipeline.argument.asking import Asker
from famulus_pipeline.argument.method import Method
from famulus_pipeline.argument.reconstruction import OUTCOMES
from famulus_pipeline.argument.sections.loading import load_passage
from famulus_pipeline.llm.session import Session
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import silent
from famulus_pipeline.project.settings import Section


def paragraphs(name):
    tree = etree.parse(SHARED / "corpora/tei" / name, etree.XMLParser(recover=True))
    etree.strip_elements(tree, "{*}note", with_tail=False)
    return [" ".join("".join(each.itertext()).split()) for each in tree.iter("{*}p")]


def proofs():
    """Two of Kant's theorems with their proofs, and a Latin dilemma, as a user would paste them."""
    kant = paragraphs("kant-naturwissenschaft.xml")
    for heading in ("Lehrsatz 6", "Lehrsatz 8"):
        yield f"Kant, {heading}", "\n\n".join(kant[kant.index(heading) :][:4])
    [latin] = [each for each in paragraphs("imperiali-1640.xml") if "Igitur allatam" in each]
    yield "Imperiali", latin[latin.index("Igitur allatam") :]


def sections(project):
    for place, language in enumerate(("de", "en")):
        for passage in microtexts(language, REPORTED)[place:20:2]:
            yield "20 microtexts", passage
    for name, text in proofs():
        (project.home / "proof.txt").write_text(text, encoding="utf-8")
        yield name, load_passage(project, Section(file="proof.txt"))


def reconstructed(project, passage):
    """The argument and its requests, or None while a request waits."""
    method = Method.choose(passage, "llm:answerer", Section())
    with Session(project) as session:
        try:
            return method.run(project, passage, Asker(session), silent), session.sent
        except UnfinishedError:
            return None


def print_results(name, results):
    found = [argument for argument, _ in results]
    scores = [agreement(a, gold) for a in found for gold in a.passage.readings.values()]
    outcomes = Counter(a.outcome(step) for a in found for step in a.claimed.steps)
    statements = [[s for s in a.passage.sentences if not s.dropped] for a in found]
    units = [(a, unit.id) for a in found for unit in a.passage.statements()]
    print_figures(
        name,
        f1(scores, "claimed_support"),
        f1(scores, "claimed_attacks"),
        share(each.thesis for each in scores) if scores else f"unit {found[0].claimed.thesis}",
        f"{sum(id in a.excluded for a, id in units)} of {len(units)}",
        *(outcomes[key] for key in OUTCOMES),
        max(sent / len(own) for (_, sent), own in zip(results, statements, strict=True)),
    )


def main(folder):
    results = {}
    with tempfile.TemporaryDirectory() as home, Replay(folder) as server:
        project = Project.open(home, server.env)
        for name, passage in sections(project):
            results.setdefault(name, []).append(reconstructed(project, passage))
    if server.waiting:
        print(f"{server.waiting} requests wait in {folder / 'requests'}.")
        return
    scores = "Support F1", "Attack F1", "Thesis", "Excluded"
    print_header("Sections", *scores, *OUTCOMES, "Most requests a sentence")
    for name, own in results.items():
        print_results(name, own)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
