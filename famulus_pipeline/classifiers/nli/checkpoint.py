"""The weights of a BERT, XLM-RoBERTa or DeBERTa-v3 model, read from its file without torch."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from famulus_pipeline.classifiers.nli.transformer import Floats, read_config
from famulus_pipeline.project.errors import InputError

_WEIGHTS = "model.safetensors"
_WORDS = "embeddings.word_embeddings.weight"
_TYPES = {"F16": "<f2", "F32": "<f4"}

#: For each kind of model, the settings that the graph is written for: the value that is needed,
#: and the one that holds if the model's config.json is silent.
_BERT = {"hidden_act": ("gelu", "gelu"), "position_embedding_type": ("absolute", "absolute")}
_KINDS: dict[str, Mapping[str, tuple[object, object]]] = {
    "bert": _BERT,
    "xlm-roberta": _BERT,
    "deberta-v2": {
        "hidden_act": ("gelu", "gelu"),
        "pooler_hidden_act": ("gelu", "gelu"),
        "relative_attention": (True, False),
        "pos_att_type": (["p2c", "c2p"], None),
        "share_att_key": (True, False),
        "norm_rel_ebd": ("layer_norm", "none"),
        "position_biased_input": (False, True),
        "max_relative_positions": (-1, -1),
        "type_vocab_size": (0, 0),
        "conv_kernel_size": (0, 0),
        "embedding_size": (None, None),
    },
}


class Checkpoint:
    """Tensors by their names, without the prefix that a model with a head gives them."""

    def __init__(self, folder: Path) -> None:
        self.config: dict[str, Any] = read_config(folder)
        self.kind: str = self.config["model_type"]
        try:
            file: Any = safe_open(folder / _WEIGHTS, "np", backend="pread")
        except SafetensorError as error:
            raise InputError(f"Cannot load the model in {folder}: {error}") from error
        self._file = file
        prefixes = ("bert.", "roberta.", "deberta.")
        self._names = {
            name.partition(".")[2] if name.startswith(prefixes) else name: name
            for name in file.keys()  # noqa: SIM118 (it is no dictionary)
        }
        self._folder = folder

    @classmethod
    def fits(cls, folder: Path, config: Mapping[str, Any]) -> bool:
        """Whether the model in this folder can be converted."""
        settings = _KINDS.get(config.get("model_type", ""))
        return (
            settings is not None
            and all(config.get(name, usual) == needed for name, (needed, usual) in settings.items())
            and (settings is _BERT or config.get("position_buckets", 0) > 0)
            and (folder / _WEIGHTS).is_file()
            and (folder / "tokenizer.json").is_file()
            and cls(folder)._is_plain()
        )

    def _is_plain(self) -> bool:
        # numpy has no bfloat16, and the oldest files call a norm's weights gamma and beta.
        named = self._names.keys() >= {_WORDS, "embeddings.LayerNorm.weight"}
        return named and self._file.get_slice(self._names[_WORDS]).get_dtype() in _TYPES

    def __getitem__(self, name: str) -> Floats:
        if name not in self._names:
            raise InputError(f"Cannot load the model in {self._folder}: it lacks {name}.")
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def word_vectors(self, ids: Sequence[int]) -> Floats:
        """Rows of the table of tokens.

        The table is most of the file. The library would read or map it whole, which for three
        models costs over a gigabyte of memory, so the rows are read by their offsets.
        """
        start, dtype = self._table
        vectors = np.empty((len(ids), self.config["hidden_size"]), dtype)
        with (self._folder / _WEIGHTS).open("rb", buffering=0) as file:
            for row, token in zip(vectors, ids, strict=True):
                file.seek(start + token * row.nbytes)
                file.readinto(row.data)
        return vectors.astype(np.float32)

    @cached_property
    def _table(self) -> tuple[int, str]:
        """Where in the file the table of tokens starts, and the type of its numbers."""
        with (self._folder / _WEIGHTS).open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            entry = json.loads(file.read(length))[self._names[_WORDS]]
        return 8 + length + entry["data_offsets"][0], _TYPES[entry["dtype"]]
