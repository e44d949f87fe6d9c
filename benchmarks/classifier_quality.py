"""How well the local classifiers do on public gold and on the starter collection.

    python -m benchmarks.classifier_quality          lexical, probe-only and fast
    python -m benchmarks.classifier_quality nli      those and nli (needs the extra)

It reads ../shared. NLI scores are cached in the project: the current folder, or FAMULUS_HOME.
"""

import random
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.measuring import print_header, print_row
from famulus_pipeline.classifiers.nli.scores import NEUTRAL, NliScorer
from famulus_pipeline.classifiers.registry import make_classifier
from famulus_pipeline.classifiers.training import answer_pairs, answer_questions
from famulus_pipeline.corpus.harvest import harvest
from famulus_pipeline.corpus.layout import find_collections, list_documents
from famulus_pipeline.gold.benchmark import assemble
from famulus_pipeline.gold.imported import load_imported, write_imported
from famulus_pipeline.gold.imports.intake import take_in
from famulus_pipeline.project.folder import EXAMPLES, Project
from famulus_pipeline.project.settings import Task
from famulus_pipeline.project.specs import ClassifierSpec, Collection
from famulus_pipeline.project.tables import PREDICTIONS, QUESTIONS, conform
from famulus_pipeline.scoring.metrics import score

SHARED = Path(__file__).parents[2] / "shared"
SICK_TRAIN = SHARED / "gold/sick/SICK_train.txt"
SICK_TRIAL = SHARED / "gold/sick/SICK_trial.txt"
RANDOM_PAIRS = 500


def gold(path, swap_seed=0):
    """The pairs of a file as ``import --swap-half`` gives them, and the classes of its gold."""
    intake = take_in(path, swap_seed=swap_seed)
    with TemporaryDirectory() as folder:
        write_imported(stored := Path(folder, "gold.jsonl"), intake.about, intake.pairs)
        imported = load_imported(stored, path.stem)
    sentences = imported.sentences
    benchmark = assemble(path.stem, sentences, imported.probes, sentences.clear(), Task(), {})
    return benchmark.pairs, imported.classes


def maker(spec):
    return partial(make_classifier, Project.open(), spec, None, private=False)


def answers(name, pairs, training=None):
    spec = ClassifierSpec(spec=name)
    return answer_pairs(maker(spec), spec, pairs, Task(), training).frame


def by_tenths(name, pairs):
    """Each tenth of the pairs as ``--train-on`` the others gives it: sentences may recur."""
    tenth = np.arange(len(pairs)) % 10
    return pl.concat(
        answers(name, pairs.filter(tenth == each), pairs.filter(tenth != each))
        for each in range(10)
    )


def print_scores(title, classes, name, frame, learning=None):
    metrics = score(conform(frame, PREDICTIONS), classes)
    learning = learning or ("cross-fitted" if name in ("fast", "probe-only") else "none")
    figures = [
        "{:.3f} ({:.2f}–{:.2f})".format(metrics[metric], *metrics["intervals"][metric])
        for metric in ("accuracy", "macro_f1")
    ]
    print_row(title, f"{len(frame):,}", f"`{name}`", learning, *figures)


def print_fourth_cell(frame):
    print_header("Starter gold", "Pairs", "FF called impossible")
    for label in ("contradictory", "subcontrary", "contrary", "independent"):
        found = frame.filter(gold=label)["predicted"].is_in(["contradictory", "subcontrary"])
        print_row(f"`{label}`", len(found), f"{found.mean():.0%}")


def german_sentences():
    """Sentences of two kinds: from the pages, and XNLI's short hypotheses, one for each premise."""
    root, samples = SHARED / "corpora/pages", []
    with TemporaryDirectory() as folder:
        for name in find_collections(root):
            collection = Collection(root=str(root), per_doc=0)
            documents = list_documents(root, name, [])
            samples.append(harvest(Project.open(folder), name, collection, documents).sample)
    pages = pl.concat(samples).filter(language="de")["reading"]
    rows = (SHARED / "gold/xnli/dev-de.tsv").read_text(encoding="utf-8").splitlines()
    return {"pages": pages, "XNLI hypotheses": dict(row.split("\t")[:2] for row in rows).values()}


def print_unrelated():
    print_header("Random German pairs called related", "Model alone", "`nli`")
    spec = ClassifierSpec(spec="nli")
    for title, texts in german_sentences().items():
        draw, texts = random.Random(0), sorted(set(texts))
        pairs = [tuple(draw.sample(texts, 2)) for _ in range(RANDOM_PAIRS)]
        questions = pl.DataFrame(pairs, ["sentence", "probe"], orient="row")
        questions = conform(questions.with_columns(language=pl.lit("de")), QUESTIONS)
        raw = NliScorer(Project.open()).score(pairs).probabilities
        alone = np.mean(raw[~np.isnan(raw[:, 0])].argmax(axis=1) != NEUTRAL)
        labels = answer_questions(maker(spec), spec, questions, None)["predicted"]
        related = (labels.filter(labels != "abstain") != "independent").mean()
        print_row(f"{len(pairs)} of {title}", f"{alone:.1%}", f"{related:.1%}")


def main(with_nli):
    nli = ["nli"] if with_nli else []
    (train, five), (trial, _) = gold(SICK_TRAIN), gold(SICK_TRIAL)
    glue, _ = gold(SHARED / "gold/glue-diagnostics/diagnostic.tsv")
    starter, seven = gold(EXAMPLES / "starter.jsonl", swap_seed=None)

    print_header("Gold", "Pairs", "Classifier", "Training", "Accuracy", "Macro F1")
    for name in ["lexical", *nli]:
        print_scores("SICK trial", five, name, answers(name, trial))
    for name in ["probe-only", "fast", *nli]:
        print_scores("SICK trial", five, name, answers(name, trial, train), "on SICK train")
    print_scores("SICK train", five, "fast", answers("fast", train))
    for name in ["fast", *nli]:
        print_scores("SICK train", five, name, by_tenths(name, train), "on the other nine tenths")
    for name in ["lexical", "fast", *nli]:
        print_scores("GLUE diagnostics", five, name, answers(name, glue))
    for name in ["lexical", "probe-only", "fast", *nli]:
        print_scores("Starter", seven, name, answers(name, starter))
    if with_nli:
        print_fourth_cell(answers("nli", starter))
        print_unrelated()


if __name__ == "__main__":
    main(with_nli=sys.argv[1:] == ["nli"])
