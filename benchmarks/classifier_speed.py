"""Pairs a second for ``fast``, and passes a second for ``nli`` beside the transformers pipeline.

    python -m benchmarks.classifier_speed          fast
    python -m benchmarks.classifier_speed nli      fast and nli (needs the extra)

It reads ../shared. No score comes from a cache.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.ask_quality import corpora, harvested
from benchmarks.claims import load_claims
from benchmarks.classifier_quality import SICK_TRAIN, SICK_TRIAL, gold
from benchmarks.measuring import print_header, print_row, timed
from famulus_pipeline.classifiers.fast.classifier import FastClassifier
from famulus_pipeline.classifiers.nli.models import DEFAULT_MODEL, fetch
from famulus_pipeline.classifiers.nli.network import VERDICTS, Network
from famulus_pipeline.project.folder import Project

FAST_TARGET = 20_000
PASSES = 320


def fast():
    (training, _), (test, _) = gold(SICK_TRIAL), gold(SICK_TRAIN)
    classifier = FastClassifier()
    predict = classifier.learn(classifier.encode(training), training["gold"].to_list())
    _, seconds = timed(lambda: predict(classifier.encode(test)))
    rate = len(test) / seconds
    print_header("`fast`, from text to label", "Pairs a second", "To the target")
    print_row(f"{len(test):,} unseen SICK pairs", f"{rate:,.0f}", f"{rate / FAST_TARGET:.1f}x")


def claims_on_passages(home):
    """Pairs on which the model is often unsure, so that rounding can change its verdict."""
    sentences = harvested(corpora(home))[1]
    texts = dict(sentences["id", "reading"].iter_rows())
    claims = load_claims("claims.jsonl", sentences)
    return [(texts[min(c.sought)], c.claim) for c in claims if c.sought and c.half == "reported"]


def nli(title, pairs, home):
    """Both on the CPU, and neither in bfloat16."""
    import torch
    from transformers import pipeline

    from famulus_pipeline.classifiers.nli.int8_engine import Int8Transformer

    folder, _ = fetch(Project.open(home), DEFAULT_MODEL)
    peer = pipeline("text-classification", str(folder), dtype=torch.float32, device="cpu")
    # In order of length, or the pipeline would spend its time on padding.
    pairs = sorted(pairs, key=lambda pair: len("".join(pair)))
    inputs = [{"text": premise, "text_pair": hypothesis} for premise, hypothesis in pairs]
    peer(inputs[:16], batch_size=16)
    expected, peer_seconds = timed(lambda: peer(inputs, batch_size=16))
    print_header(f"{len(pairs)} {title}", "Passes a second", "Ratio", "Same verdict")
    print_row("pipeline, float32, batch 16", f"{len(pairs) / peer_seconds:.1f}", "", "")

    network = Network(folder, Int8Transformer(folder, "verdict", home / "converted"))
    list(network.run(pairs[:16]))
    batches, seconds = timed(lambda: list(network.run(pairs)))
    same = [
        VERDICTS[np.argmax(each.probabilities)] == expected[number]["label"]
        for batch in batches
        for number, each in batch.items()
    ]
    ratio = f"{peer_seconds / seconds:.1f}x"
    print_row("`nli`, int8", f"{len(pairs) / seconds:.1f}", ratio, f"{np.mean(same):.1%}")


if __name__ == "__main__":
    fast()
    if sys.argv[1:] == ["nli"]:
        sick = gold(SICK_TRAIN)[0].select("sentence", "probe").head(PASSES).rows()
        with TemporaryDirectory() as folder:
            nli("SICK pairs", sick, Path(folder))
            nli("claims on their passages", claims_on_passages(Path(folder)), Path(folder))
