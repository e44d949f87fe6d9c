"""A model under transformers: on a graphics card, or of a kind that is not converted to 8 bits."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from famulus_pipeline.classifiers.nli.transformer import Floats, Ids, Output, Reading, layers_read
from famulus_pipeline.project.errors import InputError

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


class TorchTransformer:
    """Runs one batch at a time, since torch spreads it over the cores itself."""

    workers = 1

    def __init__(
        self, folder: Path, reading: Reading, device: tuple[str, torch.dtype] | None = None
    ) -> None:
        logging.disable_progress_bar()
        self._device, dtype = device or choose_device()
        kind: Any = AutoModelForSequenceClassification if reading == "verdict" else AutoModel
        try:
            model = kind.from_pretrained(folder, dtype=dtype)
            tokenizer = AutoTokenizer.from_pretrained(folder)
            self.tokenizer = tokenizer.backend_tokenizer
        except (OSError, ValueError, AttributeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"Cannot load the model in {folder}: {cause}") from error
        self.width: int = model.config.hidden_size
        self.batch_tokens = _BATCH_TOKENS[self._device]
        self.longest: int = min(
            tokenizer.model_max_length,
            getattr(model.config, "max_position_embeddings", tokenizer.model_max_length),
        )
        if reading == "verdict" and model.config.model_type == "deberta-v2":
            _skip_unread_work(model.deberta.encoder)
        self._has_types = "token_type_ids" in tokenizer.model_input_names
        self._model, self._reading = model.to(self._device).eval(), reading

    @torch.inference_mode()
    def forward(self, ids: Ids, types: Ids) -> Output:
        """One batch of texts that have the same length."""
        inputs = {"input_ids": ids} | ({"token_type_ids": types} if self._has_types else {})
        tensors = {name: torch.tensor(rows, device=self._device) for name, rows in inputs.items()}
        model = self._model
        if self._reading != "verdict":
            encoder = model.get_encoder() if model.config.is_encoder_decoder else model
            layers = encoder(**tensors, output_hidden_states=True).hidden_states
            return Output(_floats(layers[layers_read(len(layers) - 1, self._reading)]))
        output = model(**tensors, output_hidden_states=True)
        if model.config.is_encoder_decoder:
            return Output(_floats(output.decoder_hidden_states[-1][:, -1:]), _floats(output.logits))
        return Output(_floats(output.hidden_states[-1][:, :1]), _floats(output.logits))


def _floats(tensor: torch.Tensor) -> Floats:
    return tensor.float().cpu().numpy()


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
