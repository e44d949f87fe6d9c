"""An NLI model's verdicts on premises and hypotheses."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from famulus_pipeline.classifiers.nli.transformer import (
    Transformer,
    load_transformer,
    read_config,
    run_batches,
)
from famulus_pipeline.project.errors import FamulusError, InputError

VERDICTS = ("entailment", "neutral", "contradiction")


class Pass(NamedTuple):
    """What the model makes of a premise and a hypothesis."""

    probabilities: list[float]
    """Of ``VERDICTS``."""
    state: NDArray[np.float16]
    """The vector of its last layer from which it takes them."""


class Network:
    """The model that was loaded from ``folder``, read as a judge of entailment."""

    def __init__(self, folder: Path, model: Transformer) -> None:
        config = read_config(folder)
        columns = {name.lower(): int(column) for column, name in config.get("id2label", {}).items()}
        if set(columns) != set(VERDICTS):
            raise InputError(
                f"The model in {folder} answers {', '.join(columns) or 'with numbers'}. "
                f"Choose one that answers {', '.join(VERDICTS)}."
            )
        self._columns = [columns[verdict] for verdict in VERDICTS]
        self._model = model
        model.tokenizer.no_truncation()
        model.tokenizer.no_padding()
        self._too_long = Pass([np.nan] * 3, np.zeros(model.width, np.float16))

    def run(self, pairs: Sequence[tuple[str, str]]) -> Iterator[dict[int, Pass]]:
        """Batch by batch, the passes by the number of their pair.

        A pair that is too long gets NaN, for a cut could take away the word that decides it.
        """
        encoded = self._model.tokenizer.encode_batch_fast(list(pairs))
        fitting = [n for n, each in enumerate(encoded) if len(each) <= self._model.longest]
        if too_long := set(range(len(pairs))).difference(fitting):
            yield dict.fromkeys(too_long, self._too_long)
        for batch, (states, logits) in run_batches(self._model, [encoded[n] for n in fitting]):
            if logits is None or not np.isfinite(logits).all():
                raise FamulusError("The model gives no numbers on this machine. Choose another.")
            probabilities = softmax(logits, axis=1)[:, self._columns].tolist()
            passes = map(Pass, probabilities, states[:, 0].astype(np.float16))
            yield {fitting[number]: each for number, each in zip(batch, passes, strict=True)}


@lru_cache(maxsize=1)
def load_network(folder: Path, converted: Path) -> Network:
    """The network, kept for the next collection or claim for as long as its revision stays."""
    return Network(folder, load_transformer(folder, "verdict", converted))
