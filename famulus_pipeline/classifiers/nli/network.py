"""Run a transformers model on premises and hypotheses, as fast as its own code allows."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from famulus_pipeline.project.errors import FamulusError, InputError

VERDICTS = ("entailment", "neutral", "contradiction")

#: Tokens in a batch. On a CPU, more would fall out of its cache.
_BATCH_TOKENS = {"cpu": 768, "mps": 4096, "cuda": 16384}


def choose_device() -> tuple[str, torch.dtype]:
    """The fastest device, with bfloat16 only where it is native: emulated, it is the slower."""
    if torch.cuda.is_available():
        device, native = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    elif torch.backends.mps.is_available():
        device, native = "mps", False
    else:
        device, native = "cpu", bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return device, torch.bfloat16 if native else torch.float32


class Pass(NamedTuple):
    """What the model makes of a premise and a hypothesis."""

    probabilities: list[float]
    """Of ``VERDICTS``."""
    state: NDArray[np.float16]
    """The vector of its last layer from which it takes them."""


class Network:
    """A loaded model with its tokenizer."""

    def __init__(self, folder: Path, device: str, dtype: torch.dtype) -> None:
        logging.disable_progress_bar()
        try:
            model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=dtype)
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"Cannot load the model in {folder}: {cause}") from error
        columns = {name.lower(): column for column, name in model.config.id2label.items()}
        if set(columns) != set(VERDICTS):
            raise InputError(
                f"The model in {folder} answers {', '.join(columns)}. "
                f"Choose one that answers {', '.join(VERDICTS)}."
            )
        self._columns = [columns[verdict] for verdict in VERDICTS]
        self._longest = min(
            self._tokenizer.model_max_length,
            getattr(model.config, "max_position_embeddings", self._tokenizer.model_max_length),
        )
        self._too_long = Pass([np.nan] * 3, np.zeros(model.config.hidden_size, np.float16))
        if model.config.model_type == "deberta-v2":
            _skip_unread_work(model.deberta.encoder)
        self._model, self._device = model.to(device).eval(), device

    def run(self, pairs: Sequence[tuple[str, str]]) -> Iterator[dict[int, Pass]]:
        """Batch by batch, the passes by the number of their pair.

        A pair that is too long gets NaN, for a cut could take away the word that decides it.
        """
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        tokens = self._tokenizer(premises, hypotheses, truncation=False, verbose=False)
        length_of = [len(ids) for ids in tokens["input_ids"]].__getitem__
        # Pairs of one length need no padding, which would cost time and blur the scores.
        for length, group in groupby(sorted(range(len(pairs)), key=length_of), length_of):
            numbers = list(group)
            if length > self._longest:
                yield dict.fromkeys(numbers, self._too_long)
                continue
            size = max(_BATCH_TOKENS[self._device] // length, 1)
            for start in range(0, len(numbers), size):
                batch = numbers[start : start + size]
                inputs = {name: [rows[each] for each in batch] for name, rows in tokens.items()}
                yield dict(zip(batch, self._passes(inputs), strict=True))

    @torch.inference_mode()
    def _passes(self, inputs: dict[str, list[list[int]]]) -> list[Pass]:
        tensors = {name: torch.tensor(rows, device=self._device) for name, rows in inputs.items()}
        output = self._model(**tensors, output_hidden_states=True)
        if not output.logits.isfinite().all():
            raise FamulusError(f"The model gives no numbers on {self._device}. Choose another.")
        probabilities = output.logits.float().softmax(dim=1)[:, self._columns].tolist()
        if self._model.config.is_encoder_decoder:
            states = output.decoder_hidden_states[-1][:, -1]
        else:
            states = output.hidden_states[-1][:, 0]
        return list(map(Pass, probabilities, states.half().cpu().numpy()))


@lru_cache(maxsize=1)
def load_network(folder: Path, revision: str) -> Network:
    """The network, kept for the next collection for as long as its revision stays."""
    return Network(folder, *choose_device())


def _skip_unread_work(encoder: Any) -> None:
    """Spare DeBERTa two computations whose results it never reads. Its layers stay as they are."""

    def within_reach(attention: Any, args: Any, kwargs: Any) -> tuple[Any, Any]:
        # Each layer projects all 512 relative positions, though n tokens are at most n apart.
        middle = len(kwargs["rel_embeddings"]) // 2
        attention.pos_ebd_size = reach = min(args[0].size(1), middle)
        near = kwargs["rel_embeddings"][middle - reach : middle + reach]
        return args, kwargs | {"rel_embeddings": near}

    def first_token(attention: Any, args: Any, output: Any) -> Any:
        # Only the first token of the last layer reaches the classifier.
        return output[0][:, :1], *output[1:]

    if encoder.relative_attention:
        for layer in encoder.layer:
            layer.attention.self.register_forward_pre_hook(within_reach, with_kwargs=True)
    encoder.layer[-1].attention.register_forward_hook(first_token)
