"""A model in 8 bits on ONNX Runtime. It needs no torch, which alone takes seconds to import."""

import os
from functools import cache, lru_cache
from pathlib import Path

import joblib
import numpy as np
import onnxruntime
from onnx import TensorProto
from tokenizers import Tokenizer

from famulus_pipeline.classifiers.nli.checkpoint import Checkpoint
from famulus_pipeline.classifiers.nli.int8_graph import Converter, Graph
from famulus_pipeline.classifiers.nli.transformer import Ids, Output, Reading
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.hashing import file_sha256


class Int8Transformer:
    """Converts the model when it is first used."""

    #: More would fall out of the processor's cache.
    batch_tokens = 256

    def __init__(self, folder: Path, reading: Reading, converted: Path) -> None:
        self._weights = weights = Checkpoint(folder)
        self.tokenizer = _tokenizer(folder, converted.name)
        self.width: int = weights.config["hidden_size"]
        # A batch for each core is faster than all cores on each batch.
        self.workers = _cores()
        self.longest: int = weights.config["max_position_embeddings"]
        if weights.kind != "deberta-v2":
            skipped = weights.config["pad_token_id"] + 1 if weights.kind == "xlm-roberta" else 0
            self._places = weights["embeddings.position_embeddings.weight"][skipped:]
            self._types = weights["embeddings.token_type_embeddings.weight"]
            self.longest -= skipped
        code = file_sha256(Path(__file__).with_name("int8_graph.py"))[:8]
        path = converted / f"{reading}-{weight_steps()}-{code}.onnx"
        if not path.exists():
            for outdated in set(converted.glob(f"{reading}-*.onnx")) - {path}:
                outdated.unlink(missing_ok=True)
            graph = Converter(weights, weight_steps()).convert(reading)
            with replacing(path) as aside:
                aside.write_bytes(graph.SerializeToString())
        self._session = _session(str(path))

    def forward(self, ids: Ids, types: Ids) -> Output:
        """One batch of texts that have the same length."""
        length = ids.shape[1]
        tokens = self._weights.word_vectors(ids.ravel().tolist()).reshape(*ids.shape, -1)
        if self._weights.kind == "deberta-v2":
            rising = np.arange(1 - length, length + 1)
            inputs = {"rising": self._rows(rising), "falling": self._rows(-rising)}
        else:
            inputs = {}
            tokens += self._places[:length] + self._types[types]
        return Output(*self._session.run(None, {"tokens": tokens, **inputs}))

    def _rows(self, distances: Ids) -> Ids:
        """DeBERTa's table has a row for each short distance, and shares rows among long ones."""
        span = self._weights.config["position_buckets"]
        half, size = span // 2, np.abs(distances)
        far = np.log(np.maximum(size, half) / half) / np.log((self.longest - 1) / half)
        bucket = np.where(size <= half, size, np.ceil(far * (half - 1)) + half)
        rows: Ids = np.clip(np.sign(distances) * bucket + span, 0, 2 * span - 1).astype(np.int64)
        return rows


@cache
def weight_steps() -> int:
    """127, or 63 on the older x86 processors whose 8-bit products would overflow with more."""
    graph = Graph()
    product = graph.product_int8("x", np.full((64, 64), 127, np.int8), np.ones(64, np.float32))
    probe = _session(graph.model({"x": TensorProto.UINT8}, [product]).SerializeToString())
    (found,) = probe.run(None, {"x": np.full((64, 64), 255, np.uint8)})
    return 127 if np.allclose(found, 64 * 127, rtol=0.01) else 63


@lru_cache(maxsize=3)
def _tokenizer(folder: Path, revision: str) -> Tokenizer:
    """Shared by two readings of one model, for it takes a second and 200 MB."""
    try:
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(f"Cannot load the model in {folder}: {error}") from error


def _session(model: str | bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # A plan of memory for each shape of input would only pile up.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _cores() -> int:
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return (wanted.isdecimal() and int(wanted)) or int(joblib.cpu_count())
