"""Build the ONNX graph of a BERT-family token classifier straight from its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]
SCALE = ".scale"
"""The built-in encoder stores each matrix in bytes, and under this suffix a scale for each row."""
_FUSED = "com.microsoft"
_LEVELS, _ZERO = 127, 128
# DistilBERT is BERT under other names.
_DISTILBERT_NAMES = {
    "transformer.layer": "encoder.layer",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
_OTHER_NAMES = {**_DISTILBERT_NAMES, ".gamma": ".weight", ".beta": ".bias"}


def bert_name(name: str) -> str:
    """Return a tensor's name as it is for every family and vintage."""
    for other, usual in _OTHER_NAMES.items():
        name = name.replace(other, usual)
    return name if name.startswith("classifier.") else name.partition(".")[2]


class Graph:
    """Maps ``embedded`` (pieces, width), the pieces of all texts in one run, to label logits.

    Only attention needs a padded batch: ``slots`` (texts, longest) gives the piece in each place,
    ``mask`` the places that are filled, and ``places`` the place of each piece. The weights stay
    outside the serialised model, in ``constants``, because protobuf stops at 2 GB.
    """

    def __init__(self, weights: Weights, *, layers: int, heads: int, epsilon: float) -> None:
        self.constants: dict[str, NDArray[Any]] = {}
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[NodeProto] = []
        self._width = weights["classifier.weight"].shape[1]
        self._quantised: dict[str, tuple[str, str]] = {}
        pieces = self._node("Shape", "places")
        zero = numpy_helper.from_array(np.array([_ZERO], np.uint8))
        self._zeros = self._node("ConstantOfShape", pieces, value=zero)
        hidden = self._node(
            "LayerNormalization", "embedded", *self._norm("embeddings.LayerNorm"), epsilon=epsilon
        )
        for index in range(layers):
            hidden = self._layer(hidden, f"encoder.layer.{index}.", heads)
        self._logits = self._node("Add", *self._product(hidden, "classifier"))

    def serialise(self) -> bytes:
        """Return the model, to be opened with ``constants`` as its external initialisers."""
        tensors = []
        for name, array in self.constants.items():
            tensor = TensorProto(
                name=name,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                dims=array.shape,
                data_location=TensorProto.EXTERNAL,
            )
            tensor.external_data.add(key="location", value="memory")
            tensors.append(tensor)
        inputs = [
            helper.make_tensor_value_info("embedded", TensorProto.FLOAT, ["n", self._width]),
            helper.make_tensor_value_info("places", TensorProto.INT64, ["n"]),
            helper.make_tensor_value_info("slots", TensorProto.INT64, ["b", "t"]),
            helper.make_tensor_value_info("mask", TensorProto.INT32, ["b", "t"]),
        ]
        outputs = [helper.make_tensor_value_info(self._logits, TensorProto.FLOAT, None)]
        model = helper.make_model(
            helper.make_graph(self._nodes, "token_classifier", inputs, outputs, tensors),
            ir_version=9,
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        )
        return bytes(model.SerializeToString())

    def _layer(self, hidden: str, at: str, heads: int) -> str:
        parts = [
            self._product(hidden, f"{at}attention.self.{n}") for n in ("query", "key", "value")
        ]
        padded = [self._node("Gather", product, "slots") for product, _ in parts]
        bias = self._node("Concat", *[bias for _, bias in parts], axis=0)
        attended = self._node(
            "MultiHeadAttention", *padded, bias, "mask", num_heads=heads, domain=_FUSED
        )
        attended = self._node("Gather", self._node("Flatten", attended, axis=2), "places")
        hidden = self._residual(attended, hidden, at + "attention.output")
        expanded = self._product(hidden, at + "intermediate.dense")
        activated = self._node("BiasGelu", *expanded, domain=_FUSED)
        return self._residual(activated, hidden, at + "output")

    def _residual(self, source: str, skip: str, at: str) -> str:
        """The fused SkipLayerNormalization is several times slower than its parts."""
        summed = self._node("Add", self._node("Add", *self._product(source, f"{at}.dense")), skip)
        norm = self._norm(f"{at}.LayerNorm")
        return self._node("LayerNormalization", summed, *norm, epsilon=self._epsilon)

    def _product(self, source: str, name: str) -> tuple[str, str]:
        """Return a dense layer's product and its bias apart, for the operators that fuse it."""
        weight, bias = self._constant(f"{name}.weight"), self._constant(f"{name}.bias")
        if weight + SCALE not in self._weights:
            return self._node("MatMul", source, weight), bias
        levels, scales = self._quantise(source)
        inputs = (scales, self._constant(weight + SCALE), self._scalar(np.uint8(_ZERO)))
        return self._node("MatMulIntegerToFloat", levels, weight, *inputs, domain=_FUSED), bias

    def _quantise(self, source: str) -> tuple[str, str]:
        """Give each piece a scale of its own, so that no result depends on the rest of a batch."""
        if source not in self._quantised:
            largest = self._node("ReduceMax", self._node("Abs", source), axes=[1])
            scales = self._node("Div", largest, self._scalar(np.float32(_LEVELS)))
            flat = self._node("Squeeze", scales, self._node("Constant", value_ints=[1]))
            levels = self._node("QuantizeLinear", source, flat, self._zeros, axis=0)
            self._quantised[source] = levels, scales
        return self._quantised[source]

    def _scalar(self, value: np.generic) -> str:
        return self._node("Constant", value=numpy_helper.from_array(np.array(value)))

    def _norm(self, name: str) -> tuple[str, str]:
        return self._constant(f"{name}.weight"), self._constant(f"{name}.bias")

    def _constant(self, name: str) -> str:
        # torch stores a dense layer as (out, in).
        array = self._weights[name].ravel() if name.endswith(SCALE) else self._weights[name].T
        dtype = np.int8 if array.dtype == np.int8 else np.float32
        self.constants[name] = np.ascontiguousarray(array, dtype)
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
