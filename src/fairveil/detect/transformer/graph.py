"""Build the ONNX graph of a BERT-family token classifier straight from its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper

Weights = Mapping[str, NDArray[Any]]
_FUSED = "com.microsoft"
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
    """Maps ``embedded`` (batch, tokens, width) and ``mask`` (batch, tokens) to label logits.

    The weights stay outside the serialised model, in ``constants``, because protobuf stops at
    2 GB. They stay in fp32: int8 changes about one label in a hundred for little speed.
    """

    def __init__(self, weights: Weights, *, layers: int, heads: int, epsilon: float) -> None:
        self.constants: dict[str, NDArray[np.float32]] = {}
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[NodeProto] = []
        hidden = self._node(
            "LayerNormalization", "embedded", *self._norm("embeddings.LayerNorm"), epsilon=epsilon
        )
        for index in range(layers):
            hidden = self._layer(hidden, f"encoder.layer.{index}.", heads)
        self._logits = self._dense(hidden, "classifier")

    def serialise(self) -> bytes:
        """Return the model, to be opened with ``constants`` as its external initialisers."""
        tensors = []
        for name, array in self.constants.items():
            tensor = TensorProto(
                name=name,
                data_type=TensorProto.FLOAT,
                dims=array.shape,
                data_location=TensorProto.EXTERNAL,
            )
            tensor.external_data.add(key="location", value="memory")
            tensors.append(tensor)
        width = self._weights["classifier.weight"].shape[1]
        inputs = [
            helper.make_tensor_value_info("embedded", TensorProto.FLOAT, ["b", "t", width]),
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
        parts = [self._dense(hidden, f"{at}attention.self.{n}") for n in ("query", "key", "value")]
        attended = self._node(
            "MultiHeadAttention", *parts, "", "mask", num_heads=heads, domain=_FUSED
        )
        hidden = self._residual(attended, hidden, at + "attention.output")
        expanded = self._product(hidden, at + "intermediate.dense")
        activated = self._node("BiasGelu", *expanded, domain=_FUSED)
        return self._residual(activated, hidden, at + "output")

    def _residual(self, source: str, skip: str, at: str) -> str:
        product, bias = self._product(source, f"{at}.dense")
        inputs = (product, skip, *self._norm(f"{at}.LayerNorm"), bias)
        return self._node("SkipLayerNormalization", *inputs, epsilon=self._epsilon, domain=_FUSED)

    def _dense(self, source: str, name: str) -> str:
        return self._node("Add", *self._product(source, name))

    def _product(self, source: str, name: str) -> tuple[str, str]:
        """Return a dense layer's product and its bias apart, for the operators that fuse it."""
        product = self._node("MatMul", source, self._constant(f"{name}.weight"))
        return product, self._constant(f"{name}.bias")

    def _norm(self, name: str) -> tuple[str, str]:
        return self._constant(f"{name}.weight"), self._constant(f"{name}.bias")

    def _constant(self, name: str) -> str:
        # torch stores a dense layer as (out, in).
        self.constants[name] = np.ascontiguousarray(self._weights[name].T, dtype=np.float32)
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
