"""How well arguments are reconstructed: planted graphs, and public gold.

    python -m benchmarks.argument_quality planted
    python -m benchmarks.argument_quality public     (needs the nli extra and ../shared)

NLI scores are cached in the project, which is the current folder or FAMULUS_HOME.
"""

import sys
from itertools import pairwise
from pathlib import Path

from benchmarks.measuring import print_header, print_row
from famulus_pipeline.argument import proposers
from famulus_pipeline.argument.agreement import Overlap, agreement
from famulus_pipeline.argument.graph import arrange
from famulus_pipeline.argument.reconstruction import Proposals, reconstruct
from famulus_pipeline.argument.sections.loading import checked
from famulus_pipeline.argument.sections.published import entailment_trees, microtext
from famulus_pipeline.classifiers.nli.scores import NliScorer
from famulus_pipeline.judges.nli import NliJudge
from famulus_pipeline.judges.oracle import Oracle
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline_tests.planted_arguments import plant

GOLD = Path(__file__).parents[2] / "shared" / "gold"
SCORES = "Edge P", "Edge R", "Edge F1", "Set F1", "Exclusion F1", "Thesis", "Exact"


def score(graph, passage):
    [reading] = passage.readings.values()
    return agreement(graph, reading, [unit.id for unit in passage.units()])


def print_scores(sections, method, scores):
    """Rates are pooled over all edges, sets and units; the last two are shares of sections."""
    edges, sets, exclusions = (
        sum((each.overlaps[aspect] for each in scores), Overlap())
        for aspect in ("edges", "premise_sets", "exclusions")
    )
    figures = [
        *edges.rates.values(),
        sets.rates["f1"],
        exclusions.rates["f1"] if exclusions.gold else None,
        sum(each.thesis for each in scores) / len(scores),
        sum(each.exact for each in scores) / len(scores),
    ]
    cells = ["–" if figure is None else f"{figure:.2f}" for figure in figures]
    print_row(sections, method, *cells)


def planted():
    arguments = [plant(seed) for seed in range(200)]
    for error_rate, checked_again in [(0, True), (0.01, True), (0.05, True), (0.05, False)]:
        scores = []
        for seed, argument in enumerate(arguments):
            steps = proposers.exhaustive(argument.passage.units(), 3)
            proposals = Proposals(steps, blind=checked_again)
            found = reconstruct(argument.passage, proposals, argument.judge(error_rate, seed))
            scores.append(score(found.graph, argument.passage))
        method = f"{error_rate:.0%} of cells wrong" + ("" if checked_again else ", no cross-check")
        print_scores("200 planted", method, scores)


def sample(passages, size):
    return sorted(passages, key=lambda passage: short_id(0, passage.title))[:size]


def public_sections():
    for language in ("de", "en"):
        files = sorted((GOLD / "arg-microtexts" / language).glob("*.xml"))
        passages = [checked(microtext(file), file.name) for file in files]
        yield f"microtexts {language}", sample(passages, 20)
    for task, size in (("task_1", 40), ("task_2", 8)):
        trees = entailment_trees(GOLD / "entailmentbank" / task / "dev.jsonl")
        passages = [checked(tree, id).with_distractors() for id, tree in trees]
        yield f"EntailmentBank {task.replace('_', ' ')}", sample(passages, size)


def neighbours(passage, direction):
    order = [unit.id for unit in passage.units()]
    return arrange(order, [Step((one,), other) for one, other in pairwise(order[::direction])])


def public():
    scorer = NliScorer(Project.open())
    nli = NliJudge(lambda pairs: scorer.score(pairs).probabilities.tolist())

    def searched(passage, judge):
        proposals = Proposals(proposers.similar(passage.units(), 3), blind=True)
        return reconstruct(passage, proposals, judge).graph

    def offered(passage):
        proposals = Proposals(proposers.from_reading(passage.readings["gold"]))
        return reconstruct(passage, proposals, nli).graph

    methods = {
        "link to the next": lambda passage: neighbours(passage, 1),
        "link to the previous": lambda passage: neighbours(passage, -1),
        "`similar`, `nli`": lambda passage: searched(passage, nli),
        "`reading`, `nli`": offered,
        "`similar`, oracle": lambda passage: searched(
            passage, Oracle(passage.readings["gold"].as_rules())
        ),
    }
    for name, passages in public_sections():
        for method, graph_of in methods.items():
            scores = [score(graph_of(passage), passage) for passage in passages]
            print_scores(f"{name} ({len(passages)})", method, scores)


if __name__ == "__main__":
    print_header("Sections", "Method", *SCORES)
    for part in sys.argv[1:] or ["planted", "public"]:
        {"planted": planted, "public": public}[part]()
