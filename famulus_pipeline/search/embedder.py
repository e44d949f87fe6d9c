"""Sentences as directions in a space that several languages share. It needs the nli extra."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from famulus_pipeline.classifiers.nli.transformer import (
    Floats,
    load_transformer,
    read_config,
    run_batches,
)
from famulus_pipeline.project.errors import InputError

Layer = Callable[[Floats], Floats]

#: Of a longer sentence, the search by words finds the rest.
_MOST_TOKENS = 128


def _weighted_mean(states: Floats) -> Any:
    return np.average(states, axis=1, weights=np.arange(1, states.shape[1] + 1))


#: By name: the older key of the pooling's settings, and the function. A model that has several
#: joins their results in this order.
_POOLINGS: dict[str, tuple[str, Layer]] = {
    "cls": ("cls_token", lambda states: states[:, 0]),
    "max": ("max_tokens", lambda states: states.max(axis=1)),
    "mean": ("mean_tokens", lambda states: states.mean(axis=1)),
    "mean_sqrt_len_tokens": ("mean_sqrt_len_tokens", lambda s: s.sum(axis=1) / s.shape[1] ** 0.5),
    "weightedmean": ("weightedmean_tokens", _weighted_mean),
    "lasttoken": ("lasttoken", lambda states: states[:, -1]),
}
_ACTIVATIONS: dict[str, Layer] = {
    "Identity": np.asarray,
    "Tanh": np.tanh,
    "ReLU": partial(np.maximum, 0),
    "Sigmoid": expit,
}


class Embedder:
    """A sentence-transformers model. One that has no ``modules.json`` is pooled by the mean."""

    def __init__(self, folder: Path, converted: Path) -> None:
        self._poolings = ["mean"]
        self._layers: list[Layer] = []
        for module in _optional(folder, "modules.json") or []:
            self._add(module["type"].rpartition(".")[2], folder / module["path"])
        model = load_transformer(folder, "first" if self._poolings == ["cls"] else "all", converted)
        model.tokenizer.no_padding()
        self._model, self.word_vectors = model, model.word_vectors
        self._lower = _optional(folder, "sentence_bert_config.json").get("do_lower_case", False)
        prompts = _optional(folder, "config_sentence_transformers.json").get("prompts") or {}
        self._prompts = {
            "claim": prompts.get("query", ""),
            "passage": prompts.get("document") or prompts.get("passage", ""),
        }

    def _add(self, kind: str, folder: Path) -> None:
        if kind == "Pooling":
            config = read_config(folder)
            named = config.get("pooling_mode") or [
                name for name, (key, _) in _POOLINGS.items() if config.get(f"pooling_mode_{key}")
            ]
            self._poolings = [named] if isinstance(named, str) else named
            if not self._poolings or self._poolings - _POOLINGS.keys():
                raise InputError(f"{folder} names no known pooling. Choose another model.")
        elif kind == "Dense":
            self._layers.append(_dense(folder))
        elif kind == "Normalize":
            self._layers.append(unit_length)
        elif kind not in ("Transformer", "Dropout"):
            raise InputError(f"Cannot run the layer {kind} in {folder}. Choose another model.")

    def embed(self, texts: Sequence[str], role: Literal["claim", "passage"] = "passage") -> Floats:
        """A unit vector for each text."""
        tokenizer = self._model.tokenizer
        tokenizer.enable_truncation(min(_MOST_TOKENS, self._model.longest))
        encoded = tokenizer.encode_batch_fast([self._prompts[role] + self._cased(t) for t in texts])
        found: dict[int, Floats] = {}
        for numbers, output in run_batches(self._model, dict(enumerate(encoded))):
            vectors = np.hstack([_POOLINGS[name][1](output.states) for name in self._poolings])
            for layer in self._layers:
                vectors = layer(vectors)
            found.update(zip(numbers, unit_length(vectors), strict=True))
        return np.array([found[number] for number in range(len(texts))], np.float32)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """The ids of each text's tokens."""
        tokenizer = self._model.tokenizer
        tokenizer.no_truncation()
        cased = list(map(self._cased, texts))
        return [each.ids for each in tokenizer.encode_batch_fast(cased, add_special_tokens=False)]

    def _cased(self, text: str) -> str:
        return text.lower() if self._lower else text


@lru_cache(maxsize=1)
def load_embedder(folder: Path, converted: Path) -> Embedder:
    """The model, kept for the next collection or claim for as long as its revision stays."""
    return Embedder(folder, converted)


def unit_length(vectors: Floats) -> Floats:
    """Each row scaled to the length 1."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return scaled


def _optional(folder: Path, name: str) -> Any:
    return read_config(folder, name) if (folder / name).exists() else {}


def _dense(folder: Path) -> Layer:
    name = read_config(folder)["activation_function"].rpartition(".")[2]
    if name not in _ACTIVATIONS:
        raise InputError(f"Cannot run the function {name} in {folder}. Choose another model.")
    if (folder / "model.safetensors").exists():
        from safetensors.numpy import load_file

        tensors = load_file(folder / "model.safetensors")
    else:
        import torch

        loaded = torch.load(folder / "pytorch_model.bin", "cpu", weights_only=True)
        tensors = {key: tensor.float().numpy() for key, tensor in loaded.items()}
    weight, bias = tensors["linear.weight"].astype(np.float32), tensors.get("linear.bias", 0)
    # Not by @, which would set the threads of numpy's library to compete with the model's.
    return lambda vectors: _ACTIVATIONS[name](np.einsum("ti,oi->to", vectors, weight) + bias)
