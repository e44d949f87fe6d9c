"""How well arguments are reconstructed: planted graphs, and public gold.

    python -m benchmarks.argument_quality planted
    python -m benchmarks.argument_quality public     (needs the nli extra and ../shared)
    python -m benchmarks.argument_quality tuning     (the same, on the half that was tuned on)
    python -m benchmarks.argument_quality fit        (the weights of derivations, from that half)

Scores and embeddings are cached in the project, which is the current folder or FAMULUS_HOME.
"""

import sys
from itertools import pairwise

from sklearn.linear_model import LogisticRegression

from benchmarks.argument_sections import (
    REPORTED,
    TUNING,
    f1,
    microtexts,
    print_figures,
    share,
    shuffled,
    trees,
)
from benchmarks.measuring import print_header, print_row
from famulus_pipeline.argument import proposers
from famulus_pipeline.argument.agreement import agreement
from famulus_pipeline.argument.discourse.derivations import WEIGHTS, Wording
from famulus_pipeline.argument.local_models import LocalModels, local_models
from famulus_pipeline.argument.method import Method
from famulus_pipeline.argument.reconstruction import Proposals, reconstruct
from famulus_pipeline.argument.terms import terms
from famulus_pipeline.judges.nli import NliJudge
from famulus_pipeline.judges.oracle import Oracle
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import silent
from famulus_pipeline.project.settings import Section
from famulus_pipeline_tests.planted_arguments import plant


def planted():
    print_header("Cells wrong", "Edge F1", "Set F1", "Exclusion F1", "Thesis", "Exact")
    arguments = [plant(seed) for seed in range(200)]
    for error_rate in (0, 0.01, 0.05):
        scores = []
        for seed, argument in enumerate(arguments):
            proposals = Proposals(searched=proposers.exhaustive(argument.passage.units(), 3))
            found = reconstruct(argument.passage, proposals, argument.judge(error_rate, seed))
            scores.append(agreement(found, argument.passage.readings["planted"]))
        print_figures(
            f"{error_rate:.0%}",
            *(f1(scores, aspect) for aspect in ("edges", "premise_sets", "exclusions")),
            share(each.thesis for each in scores),
            share(each.exact for each in scores),
        )


def to_the_first(passage):
    first, *others = (unit.id for unit in passage.units())
    return Proposals([Step((other,), first) for other in others])


def to_the_next(passage):
    order = [unit.id for unit in passage.units()]
    return Proposals([Step((one,), other) for one, other in pairwise(order)])


def word_cover(passage):
    """Told which units are conclusions, it takes unused earlier ones that add most words."""
    conclusions = {step.conclusion for step in passage.readings["gold"].steps}
    unused, steps = {}, []
    for unit in sorted(passage.units(), key=lambda unit: unit.id in conclusions):
        own = terms(unit.reading, passage.language)
        left, premises = set(own) if unit.id in conclusions else set(), []
        while len(premises) < 3 and any(left & each for each in unused.values()):
            premises.append(max(unused, key=lambda id: len(left & unused[id])))
            left -= unused.pop(premises[-1])
        steps += [Step(tuple(premises), unit.id)] * bool(premises)
        unused[unit.id] = own
    return Proposals(steps)


def public(half=REPORTED):
    models = local_models(Project.open(), "nli", silent)

    def unjudged(propose):
        return lambda passage: reconstruct(passage, propose(passage), Oracle([]))

    def discourse(passage, models):
        return Method.choose(passage, "nli", Section()).propose(passage, None, models)[1]

    methods = {
        "no model": unjudged(lambda passage: discourse(passage, LocalModels())),
        "`--judge nli`": lambda passage: reconstruct(
            passage, discourse(passage, models), NliJudge(models.score)
        ),
    }
    for_texts = {"link to the first": unjudged(to_the_first)}
    for_trees = {"word cover, told the conclusions": unjudged(word_cover)}
    sections = {f"microtexts {each}": (microtexts(each, half), for_texts) for each in ("de", "en")}
    sections |= {f"EntailmentBank {task}": (trees(task, half), for_trees) for task in (1, 2)}
    sections["EntailmentBank 1, shuffled"] = [*map(shuffled, trees(1, half))], {}
    print_header("Sections", "Method", "Support F1", "Attack F1", "Thesis", "Strict edge F1")
    for name, (passages, baseline) in sections.items():
        own = {"link to the next": unjudged(to_the_next)} | baseline | methods
        for method, argument_of in own.items():
            scores = [agreement(argument_of(each), each.readings["gold"]) for each in passages]
            print_figures(
                f"{name} ({len(passages)})",
                method,
                f1(scores, "claimed_support"),
                f1(scores, "claimed_attacks"),
                share(each.thesis for each in scores),
                f1(scores, "edges") if "nli" in method else None,
            )


def fit():
    """Shuffled trees count a little, so that a premise after its conclusion stays possible."""
    names, rows, labels, weights = [name for name in WEIGHTS if name != "constant"], [], [], []
    ordered = trees(1, TUNING)
    for passages, weight in ((ordered, 1), (trees(2, TUNING), 1), (map(shuffled, ordered), 0.3)):
        for passage in passages:
            units = passage.units()
            wording = Wording([terms(unit.reading, "en") for unit in units])
            gold = {(frozenset(s.premises), s.conclusion) for s in passage.readings["gold"].steps}
            for place, unit in enumerate(units):
                for premises, features in wording.sets(place, 3):
                    rows.append([features[name] for name in names])
                    labels.append((frozenset(units[p].id for p in premises), unit.id) in gold)
                    weights.append(weight)
    model = LogisticRegression(C=10, solver="newton-cholesky").fit(rows, labels, weights)
    print_header("Feature", "Fitted", "In use")
    for name, value in zip(WEIGHTS, [*model.intercept_, *model.coef_[0]], strict=True):
        print_row(name, f"{value:.1f}", WEIGHTS[name])


if __name__ == "__main__":
    parts = {"planted": planted, "public": public, "tuning": lambda: public(TUNING), "fit": fit}
    for part in sys.argv[1:] or ["planted", "public"]:
        parts[part]()
