"""Pairs a second for ``fast``, and passes a second for ``nli`` beside the transformers pipeline.

    python -m benchmarks.classifier_speed          fast
    python -m benchmarks.classifier_speed nli      fast and nli (needs the extra)

It reads ../shared. No score comes from a cache.
"""

import sys

import numpy as np

from benchmarks.classifier_quality import SICK_TRAIN, SICK_TRIAL, gold
from benchmarks.measuring import print_header, print_row, timed
from famulus_pipeline.classifiers.fast.classifier import FastClassifier
from famulus_pipeline.classifiers.nli.models import DEFAULT_MODEL, fetch
from famulus_pipeline.project.folder import Project

FAST_TARGET = 20_000
PASSES = 480


def fast():
    (training, _), (test, _) = gold(SICK_TRIAL), gold(SICK_TRAIN)
    classifier = FastClassifier()
    predict = classifier.learn(classifier.encode(training), training["gold"].to_list())
    _, seconds = timed(lambda: predict(classifier.encode(test)))
    rate = len(test) / seconds
    print_header("`fast`, from text to label", "Pairs a second", "To the target")
    print_row(f"{len(test):,} unseen SICK pairs", f"{rate:,.0f}", f"{rate / FAST_TARGET:.1f}x")


def nli():
    import torch
    from transformers import pipeline

    from famulus_pipeline.classifiers.nli.network import VERDICTS, Network, choose_device

    folder, _ = fetch(Project.open(), DEFAULT_MODEL)
    pairs = gold(SICK_TRAIN)[0].select("sentence", "probe").head(PASSES).rows()
    device, dtype = choose_device()

    peer = pipeline("text-classification", str(folder), dtype=torch.float32, device=device)
    inputs = [{"text": premise, "text_pair": hypothesis} for premise, hypothesis in pairs]
    peer(inputs[:16], batch_size=16)
    expected, peer_seconds = timed(lambda: peer(inputs, batch_size=16))
    print_header(f"{len(pairs)} SICK pairs on {device}", "Passes a second", "Ratio", "Same verdict")
    print_row(
        "transformers pipeline, float32, batch 16", f"{len(pairs) / peer_seconds:.0f}", "", ""
    )

    for precision in dict.fromkeys([dtype, torch.float32]):
        network = Network(folder, device, precision)
        list(network.run(pairs[:16]))
        batches, seconds = timed(lambda network=network: list(network.run(pairs)))
        same = [
            VERDICTS[np.argmax(each.probabilities)] == expected[number]["label"]
            for batch in batches
            for number, each in batch.items()
        ]
        print_row(
            f"`nli`, {str(precision).removeprefix('torch.')}",
            f"{len(pairs) / seconds:.0f}",
            f"{peer_seconds / seconds:.1f}x",
            f"{np.mean(same):.1%}",
        )


if __name__ == "__main__":
    fast()
    if sys.argv[1:] == ["nli"]:
        nli()
