"""Sentences as directions in a space that several languages share. It needs the nli extra."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from scipy.special import expit

from famulus_pipeline.classifiers.nli.transformer import (
    Floats,
    Tokenised,
    Transformer,
    load_transformer,
    read_config,
    run_batches,
)
from famulus_pipeline.project.errors import InputError

if TYPE_CHECKING:
    from tokenizers import Encoding

Layer = Callable[[Floats], Floats]

#: Tokens. Of a longer sentence, the search by words finds the rest.
_MOST_EMBEDDED, _MOST_ALIGNED = 128, 200
_ANY_TEXTS = (
    "When the rain had stopped, we walked down to the harbour and counted eleven old boats.",
    "Niemand wusste, warum der Nachbar seinen schönen Garten im Herbst verkaufen wollte.",
    "Il faut du courage pour dire la vérité à ceux qui ne veulent pas l'entendre.",
    "Magister discipulis libros dedit, ut domi totam fabulam diligenter legerent.",
)


class Tokens(NamedTuple):
    """A text that is put together from tokens."""

    ids: list[int]
    type_ids: list[int]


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
        self._model, self._folder, self._converted = model, folder, converted
        self.vocabulary_size: int = model.tokenizer.get_vocab_size()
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
        encoded = self._encoded([self._prompts[role] + text for text in texts], _MOST_EMBEDDED)
        return self._pooled(encoded)

    def embed_tokens(self, ids: Sequence[int]) -> Floats:
        """A unit vector for each token, as if it were a whole text."""
        (frame,) = self._encoded(["a"], _MOST_EMBEDDED)
        first, last = frame.special_tokens_mask.index(0), frame.special_tokens_mask[::-1].index(0)
        opening, closing = frame.ids[:first], frame.ids[len(frame.ids) - last :]
        framed = [[*opening, token, *closing] for token in ids]
        return self._pooled([Tokens(each, [0] * len(each)) for each in framed])

    def align(self, claim: str, texts: Sequence[str]) -> Floats:
        """For each text and each of ``claim_tokens``, the cosine with the nearest of its tokens.

        Tokens are compared as a middle layer has them, which knows each one's sense in its
        sentence and little of its language.
        """
        own, *others = (
            unit_length(each - self._usual_state) for each in self._states([claim, *texts])
        )
        return np.array([(own @ other.T).max(axis=1, initial=0) for other in others])

    def claim_tokens(self, claim: str) -> "Encoding":
        """The tokens of a claim that are compared, with the word that each belongs to."""
        tokenizer = self._model.tokenizer
        marks = tokenizer.num_special_tokens_to_add(is_pair=False)
        tokenizer.enable_truncation(min(_MOST_ALIGNED, self._model.longest) - marks)
        return tokenizer.encode(self._cased(claim), add_special_tokens=False)

    def tokens(self, texts: Sequence[str]) -> "list[Encoding]":
        """All tokens of each text."""
        self._model.tokenizer.no_truncation()
        cased = list(map(self._cased, texts))
        return self._model.tokenizer.encode_batch_fast(cased, add_special_tokens=False)

    @cached_property
    def _middle(self) -> Transformer:
        return load_transformer(self._folder, "middle", self._converted)

    @cached_property
    def _usual_state(self) -> Floats:
        """What all of this model's tokens share, and would make any two of them look alike."""
        mean: Floats = np.vstack(self._states(_ANY_TEXTS)).mean(axis=0)
        return mean

    def _states(self, texts: Sequence[str]) -> list[Floats]:
        encoded, found = self._encoded(texts, _MOST_ALIGNED), {}
        for numbers, output in run_batches(self._middle, encoded):
            for number, states in zip(numbers, output.states, strict=True):
                found[number] = states[np.logical_not(encoded[number].special_tokens_mask)]
        return [found[number] for number in range(len(texts))]

    def _pooled(self, texts: Sequence[Tokenised]) -> Floats:
        found: dict[int, Floats] = {}
        for numbers, output in run_batches(self._model, texts):
            vectors = np.hstack([_POOLINGS[name][1](output.states) for name in self._poolings])
            for layer in self._layers:
                vectors = layer(vectors)
            found.update(zip(numbers, unit_length(vectors), strict=True))
        return np.array([found[number] for number in range(len(texts))], np.float32)

    def _encoded(self, texts: Sequence[str], most: int) -> "list[Encoding]":
        self._model.tokenizer.enable_truncation(min(most, self._model.longest))
        return self._model.tokenizer.encode_batch_fast(list(map(self._cased, texts)))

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
