"""Run a token classifier on ONNX Runtime where we can, and through transformers otherwise."""

import os
from typing import Any
from weakref import WeakSet

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray
from safetensors import SafetensorError

from fairveil.detect.transformer import ENCODER
from fairveil.detect.transformer.checkpoint import Checkpoint
from fairveil.detect.transformer.graph import SCALE, Graph, bert_name
from fairveil.errors import FairveilError, require_extra

# ONNX Runtime's official builds report their use to Microsoft. The variable must be set before it
# loads; the call covers Windows' tracing, and a program that has loaded it already.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

onnxruntime.disable_telemetry_events()

# These count positions from just after the padding token's id.
_ROBERTA_FAMILY = ("roberta", "xlm-roberta", "camembert")
_ONNX_FAMILIES = ("bert", "distilbert", *_ROBERTA_FAMILY)
_WORDS = "embeddings.word_embeddings.weight"

# A session's threads stay behind in a fork. Freeing it in the child would wait for them for ever,
# so the child keeps what it inherits, unused, and starts sessions of its own.
_sessions: WeakSet[Any] = WeakSet()
_inherited: list[Any] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.extend(_sessions))


def load_runtime(checkpoint: Checkpoint, device: str) -> "OnnxRuntime | TorchRuntime":
    """Return the lightest runtime that computes this model exactly on ``device``.

    Its ``logits`` takes ids and a mask, (texts, longest) and padded on the right, and gives a row
    for each piece.
    """
    config = checkpoint.settings("config.json")
    fits_graph = (
        config.get("model_type") in _ONNX_FAMILIES
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and not config.get("quantization_config")
        and checkpoint.safetensors_files()
    )
    if fits_graph and device == "cpu":
        return OnnxRuntime(checkpoint)
    return TorchRuntime(checkpoint, device)


class OnnxRuntime:
    """BERT, DistilBERT, RoBERTa and XLM-R on the CPU, without torch."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._load(checkpoint)

    def _load(self, checkpoint: Checkpoint) -> None:
        config = checkpoint.settings("config.json")
        is_distilled = config["model_type"] == "distilbert"
        try:
            weights = {bert_name(name): each for name, each in checkpoint.weights().items()}
            self._words = weights.pop(_WORDS)
            self._word_scales = weights.pop(_WORDS + SCALE, np.ones((len(self._words), 1), "f4"))
            graph = Graph(
                weights,
                layers=config["n_layers" if is_distilled else "num_hidden_layers"],
                heads=config["n_heads" if is_distilled else "num_attention_heads"],
                epsilon=config.get("layer_norm_eps", 1e-12),
            )
            self._positions = weights["embeddings.position_embeddings.weight"].astype(np.float32)
        except (KeyError, OSError, SafetensorError):
            raise FairveilError(
                f"The weights of {checkpoint.name} are damaged, or not a token classifier's."
            ) from None
        if config["model_type"] in _ROBERTA_FAMILY:
            self._positions = self._positions[config.get("pad_token_id", 1) + 1 :]
        if not is_distilled:
            self._positions += weights["embeddings.token_type_embeddings.weight"][0]

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Left alone, ONNX Runtime also starts threads on cores that this process may not use.
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else cpu_count()
        # Idle threads would otherwise spin while the tagger and the tokenizer need the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # The session copies these, so they may be freed once it is open.
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(a) for a in graph.constants.values()]
        options.add_external_initializers(list(graph.constants), values)
        self._session = onnxruntime.InferenceSession(
            graph.serialise(), options, providers=["CPUExecutionProvider"]
        )
        _sessions.add(self._session)

    def logits(self, ids: NDArray[np.int64], mask: NDArray[np.int32]) -> NDArray[np.float32]:
        if self._session in _inherited:
            self._load(self._checkpoint)
        places = np.flatnonzero(mask)
        pieces = ids.ravel()[places]
        embedded = self._words[pieces].astype(np.float32) * self._word_scales[pieces]
        embedded += self._positions[places % ids.shape[1]]
        slots = mask.cumsum(dtype=np.int64).reshape(mask.shape) - 1
        inputs = {"embedded": embedded, "places": places, "slots": slots, "mask": mask}
        return np.asarray(self._session.run(None, inputs)[0])


def dequantised(weights: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {
        name: tensor * weights[name + SCALE] if name + SCALE in weights else tensor
        for name, tensor in weights.items()
        if not name.endswith(SCALE)
    }


class TorchRuntime:
    """Any architecture that transformers knows, on any device that torch knows."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        require_extra("train", f"Running {checkpoint.name} on {device}", "torch", "transformers")
        from fairveil.detect.transformer.loading import choose_device

        self._device = choose_device(device)
        self._model = _torch_model(checkpoint).to(self._device).eval()

    def logits(self, ids: NDArray[np.int64], mask: NDArray[np.int32]) -> NDArray[np.float32]:
        import torch

        with torch.inference_mode():
            output = self._model(
                input_ids=torch.from_numpy(ids).to(self._device),
                attention_mask=torch.from_numpy(mask).to(self._device),
            )
        return np.asarray(output.logits.cpu().numpy()[mask > 0])


def _torch_model(checkpoint: Checkpoint) -> Any:
    import torch
    from transformers import AutoConfig, AutoModelForTokenClassification

    from fairveil.detect.transformer.loading import load_pretrained

    kind: Any = AutoModelForTokenClassification
    if checkpoint.name == ENCODER:
        model = kind.from_config(AutoConfig.from_pretrained(checkpoint.folder))
        weights = dequantised(checkpoint.weights())
        model.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
        return model
    model, _, report = load_pretrained(kind, checkpoint.folder, checkpoint.name)
    if report["new_keys"]:
        raise FairveilError(f"{checkpoint.name} lacks the weights of a token classifier.")
    return model
