"""Save the encoder in the form that fits the wheel."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer

# The embeddings use 25 of a byte's values, so that the wheel compresses them to half.
# The layers use 7 bits, because a processor without VNNI saturates on products of 8.
_LEVELS, _EMBEDDING_LEVELS = 63, 12


def export(model, splitter: Tokenizer, folder: Path) -> None:
    """Save a transformers model with its matrices as bytes, and a scale for each of their rows."""
    folder.mkdir(parents=True, exist_ok=True)
    splitter.save(str(folder / "tokenizer.json"), pretty=False)
    shards: dict[str, dict[str, np.ndarray]] = {"words.safetensors": {}, "layers.safetensors": {}}
    for name, tensor in model.state_dict().items():
        is_words = "word_embeddings" in name
        tensors = shards["words.safetensors" if is_words else "layers.safetensors"]
        values = tensor.cpu().numpy()
        if is_words or (values.ndim == 2 and ".layer." in name):
            levels = _EMBEDDING_LEVELS if is_words else _LEVELS
            scale = tensors[f"{name}.scale"] = np.abs(values).max(axis=1, keepdims=True) / levels
            values = np.round(values / np.where(scale, scale, 1)).astype(np.int8)
        tensors[name] = values
    for file, tensors in shards.items():
        save_file(tensors, folder / file)
        (folder / file).chmod(0o644)
    index = {"weight_map": {name: file for file, tensors in shards.items() for name in tensors}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    model.config.to_json_file(folder / "config.json")
