"""A Hugging Face model on the fastest engine that can run it here."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from famulus_pipeline.project.errors import InputError

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
#: What is read of a model: its verdict, the last state of the first token or of all tokens, or the
#: states of all tokens after two thirds of its layers.
Reading = Literal["verdict", "first", "all", "middle"]


class Tokenised(Protocol):
    """A text, or a pair of texts, as a tokenizer gives it."""

    @property
    def ids(self) -> list[int]: ...

    @property
    def type_ids(self) -> list[int]: ...


class Output(NamedTuple):
    """What a model makes of a batch of texts."""

    states: Floats
    """By text, token and dimension. A verdict has the state of one token only."""
    logits: Floats | None = None


class Transformer(Protocol):
    """A loaded model."""

    tokenizer: "Tokenizer"
    width: int
    """The dimensions of a state."""
    longest: int
    """The most tokens that it reads."""
    batch_tokens: int
    workers: int
    """How many batches it can work on at once."""

    def forward(self, ids: Ids, types: Ids) -> Output:
        """One batch of texts that have the same length."""


def read_config(folder: Path, name: str = "config.json") -> Any:
    """One of a model's JSON files."""
    try:
        return json.loads((folder / name).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the model in {folder}: {name} cannot be read.") from error


def layers_read(layers: int, reading: Reading) -> int:
    """How many of a model's layers must be run."""
    return max(2 * layers // 3, 1) if reading == "middle" else layers


def engine_for(folder: Path) -> Literal["int8", "torch"]:
    """``int8`` on ONNX Runtime, unless there is a graphics card or the model is of another kind."""
    # Importing torch takes seconds, so it is asked only where there is a driver.
    if shutil.which("nvidia-smi") or shutil.which("rocm-smi"):
        import torch

        if torch.cuda.is_available():
            return "torch"
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        return "torch"
    from famulus_pipeline.classifiers.nli.checkpoint import Checkpoint

    return "int8" if Checkpoint.fits(folder, read_config(folder)) else "torch"


def load_transformer(folder: Path, reading: Reading, converted: Path) -> Transformer:
    """The model in ``folder``. Its 8-bit form is kept in the folder ``converted``."""
    if engine_for(folder) == "int8":
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        from famulus_pipeline.classifiers.nli.int8_engine import Int8Transformer

        return Int8Transformer(folder, reading, converted)
    from famulus_pipeline.classifiers.nli.torch_engine import TorchTransformer

    return TorchTransformer(folder, reading)


def run_batches(
    model: Transformer, texts: Sequence[Tokenised]
) -> Iterator[tuple[list[int], Output]]:
    """Batch by batch, the numbers of some of the texts and the model's output for them."""
    length_of = [len(text.ids) for text in texts].__getitem__

    def forward(batch: list[int]) -> tuple[list[int], Output]:
        ids = np.array([texts[number].ids for number in batch])
        return batch, model.forward(ids, np.array([texts[number].type_ids for number in batch]))

    # Texts of one length need no padding, which would cost time and blur the scores. The longest
    # go first, so that no worker is left alone with one at the end.
    batches = []
    for length, group in groupby(sorted(range(len(texts)), key=length_of, reverse=True), length_of):
        numbers, size = list(group), max(model.batch_tokens // max(length, 1), 1)
        batches += [numbers[start : start + size] for start in range(0, len(numbers), size)]
    workers = ThreadPoolExecutor(model.workers)
    try:
        yield from workers.map(forward, batches)
    finally:
        workers.shutdown(cancel_futures=True)
