"""A checkpoint as an ONNX graph whose large products are taken in 8 bits.

The usual converters give all of a batch's activations one scale, which DeBERTa's few huge values
ruin. Here each token has a scale of its own, so a result does not depend on its batch either. And
activations and weights are first turned by the same rotation, which leaves their product as it is
and spreads a huge value over its neighbours.
"""

from collections.abc import Mapping
from itertools import count
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

from famulus_pipeline.classifiers.nli.checkpoint import Checkpoint
from famulus_pipeline.classifiers.nli.transformer import Floats, Reading, layers_read

_RUNTIME = "com.microsoft"
_UNIT, _ZERO = np.float32(1 / 127), np.uint8(128)
#: How many neighbours are rotated together. More would cost time and gain little.
_ROTATED = 64
#: The layers from the first token's state to the logits, and the function between the two.
_HEADS = {
    "bert": ("pooler.dense", "Tanh", "classifier"),
    "xlm-roberta": ("classifier.dense", "Tanh", "classifier.out_proj"),
    "deberta-v2": ("pooler.dense", "Gelu", "classifier"),
}


class Graph:
    """Collects operations. A value is known by its name, and anything else is a constant."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []
        self._names = map("value{}".format, count())

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """The result of an ONNX operator."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = next(self._names)
        self._nodes.append(helper.make_node(kind, names, [result], domain=domain, **attributes))
        return result

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return self._constants[-1].name

    def model(self, inputs: Mapping[str, int], outputs: list[str]) -> ModelProto:
        """The whole, given the element type of each input."""
        graph = helper.make_graph(
            self._nodes,
            "transformer",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=10)

    def product_int8(self, bytes_: str, weights: NDArray[np.int8], step: Floats) -> str:
        """Bytes that stand for -1 to 1, times whole numbers with a ``step`` for each column."""
        return self.op("MatMulIntegerToFloat", bytes_, weights, _UNIT, step, _ZERO, domain=_RUNTIME)


class Converter(Graph):
    """Writes the layers of one checkpoint.

    The input ``tokens`` holds the vectors of texts that have one length, n. DeBERTa also takes
    ``falling`` and ``rising``: the rows of its table for the distances from n - 1 down to -n, and
    from 1 - n up to n.
    """

    def __init__(self, checkpoint: Checkpoint, steps: int) -> None:
        """``steps`` is the largest whole number that a weight is rounded to."""
        super().__init__()
        self._weights, self._steps = checkpoint, steps
        self._relative = checkpoint.kind == "deberta-v2"
        self._heads = checkpoint.config["num_attention_heads"]
        self._epsilon = checkpoint.config.get("layer_norm_eps", 1e-12)

    def convert(self, reading: Reading) -> ModelProto:
        """The graph, whose outputs are the fields of ``Output``."""
        x = self._norm("tokens", "embeddings.LayerNorm")
        layers = layers_read(self._weights.config["num_hidden_layers"], reading)
        for number in range(layers):
            layer = f"encoder.layer.{number}"
            attended = self._attention(x, f"{layer}.attention.self")
            if number == layers - 1 and reading in ("verdict", "first"):
                # Nothing after this point mixes tokens, and only the first is read.
                x, attended = (self.op("Slice", each, [0], [1], [1]) for each in (x, attended))
            x = self._added(x, attended, f"{layer}.attention.output")
            wide = self.op("Gelu", self._linear(x, f"{layer}.intermediate.dense"))
            x = self._added(x, wide, f"{layer}.output")
        inputs = {"tokens": TensorProto.FLOAT}
        if self._relative:
            inputs |= dict.fromkeys(["falling", "rising"], TensorProto.INT64)
        return self.model(inputs, [x, self._logits(x)] if reading == "verdict" else [x])

    def _attention(self, x: str, name: str) -> str:
        suffix = "_proj" if self._relative else ""
        (q, q_bias), (k, k_bias), (v, v_bias) = (
            self._layer(f"{name}.{part}{suffix}") for part in ("query", "key", "value")
        )
        # DeBERTa adds three scores. The factor is folded into the queries.
        factor = np.float32((len(q) / self._heads * (3 if self._relative else 1)) ** -0.5)
        q, q_bias = q * factor, q_bias * factor
        projected = self._linear_int8(x, (q, q_bias), (k, k_bias), (v, v_bias))
        query, key, value = map(self._by_head, projected)
        scores = self._products(query, key)
        if self._relative:
            to_place = self._by_distance(query, self._distances(k, k_bias), "falling")
            from_place = self._by_distance(key, self._distances(q, q_bias), "rising")
            scores = self.op("Add", self.op("Add", scores, to_place), self._turned(from_place))
        mixed = self.op("MatMul", self.op("Softmax", scores), value)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])

    def _distances(self, weight: Floats, bias: Floats) -> Floats:
        """The vector of each relative position under one projection, by head."""
        table = self._weights["encoder.rel_embeddings.weight"]
        table = table - table.mean(axis=1, keepdims=True)
        scale, shift = self._layer("encoder.LayerNorm")
        table = table / np.sqrt(table.var(axis=1, keepdims=True) + self._epsilon) * scale + shift
        projected: Floats = (table @ weight.T + bias).reshape(len(table), self._heads, -1)
        return projected.transpose(1, 0, 2)

    def _by_distance(self, vectors: str, table: Floats, rows: str) -> str:
        """For tokens i and j, the product of i's vector with the table's row for their distance.

        Of the n by 2n products, that is column j - i + n - 1 in row i. Reading them again in rows
        of 2n - 1 makes this shift, and is much faster than picking each one.
        """
        products = self._products(vectors, self.op("Gather", table, rows, axis=1))
        n = self.op("Shape", vectors, start=2, end=3)
        flat = self.op("Reshape", products, [0, 0, -1])
        shifted = self.op("Slice", flat, self.op("Sub", n, [1]), [-1], [2])
        rows_again = self.op("Reshape", shifted, self.op("Concat", [0, 0], n, [-1], axis=0))
        return self.op("Slice", rows_again, [0], n, [3])

    def _products(self, left: str, right: str) -> str:
        return self.op("FusedMatMul", left, right, transB=1, domain=_RUNTIME)

    def _turned(self, scores: str) -> str:
        return self.op("Transpose", scores, perm=[0, 1, 3, 2])

    def _by_head(self, x: str) -> str:
        return self.op(
            "Transpose", self.op("Reshape", x, [0, 0, self._heads, -1]), perm=[0, 2, 1, 3]
        )

    def _added(self, x: str, change: str, name: str) -> str:
        total = self.op("Add", x, self._linear(change, f"{name}.dense"))
        return self._norm(total, f"{name}.LayerNorm")

    def _logits(self, first: str) -> str:
        pooler, activation, classifier = _HEADS[self._weights.kind]
        pooled = self.op("Gemm", self.op("Flatten", first), *self._layer(pooler), transB=1)
        return self.op("Gemm", self.op(activation, pooled), *self._layer(classifier), transB=1)

    def _linear(self, x: str, name: str) -> str:
        return self._linear_int8(x, self._layer(name))[0]

    def _linear_int8(self, x: str, *layers: tuple[Floats, Floats]) -> list[str]:
        """``x @ weight.T + bias`` for each layer."""
        size = gcd(layers[0][0].shape[1], _ROTATED)
        rotation = (hadamard(size) / size**0.5).astype(np.float32)
        blocks = self.op("MatMul", self.op("Reshape", x, [-1, size]), rotation)
        x = self.op("Reshape", blocks, self.op("Shape", x))
        largest = self.op("ReduceMax", self.op("Abs", x), [-1])
        bytes_ = self.op("QuantizeLinear", self.op("Div", x, largest), _UNIT, _ZERO)
        results = []
        for weight, bias in layers:
            rotated = (weight.reshape(-1, size) @ rotation).reshape(weight.shape)
            step = np.maximum(np.abs(rotated).max(axis=1), 1e-12) / np.float32(self._steps)
            product = self.product_int8(bytes_, np.round(rotated.T / step).astype(np.int8), step)
            results.append(self.op("Add", self.op("Mul", product, largest), bias))
        return results

    def _norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self._layer(name), epsilon=self._epsilon)

    def _layer(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
