"""Sentences as directions in a space that several languages share. It needs the nli extra."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from famulus_pipeline.classifiers.nli.network import choose_device

_BATCH = 32
#: What the default model was trained on. Of a longer sentence, the full text finds the rest.
_MOST_TOKENS = 128


class Embedder:
    """A sentence-transformers model with mean pooling."""

    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        self._device, dtype = choose_device()
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModel.from_pretrained(folder, dtype=dtype).to(self._device).eval()
        self.width: int = self._model.config.hidden_size

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        vectors = np.empty((len(texts), self.width), np.float32)
        order = np.argsort([len(text) for text in texts])
        for start in range(0, len(texts), _BATCH):
            batch = order[start : start + _BATCH]
            tokens = self._tokenizer(
                [texts[number] for number in batch],
                padding=True,
                truncation=True,
                max_length=_MOST_TOKENS,
                return_tensors="pt",
            ).to(self._device)
            states = self._model(**tokens).last_hidden_state.float()
            summed = (states * tokens["attention_mask"].unsqueeze(-1)).sum(dim=1)
            vectors[batch] = torch.nn.functional.normalize(summed).cpu().numpy()
        return vectors


@lru_cache(maxsize=1)
def load_embedder(folder: Path, revision: str) -> Embedder:
    """The model, kept for the next collection or claim for as long as its revision stays."""
    return Embedder(folder)
