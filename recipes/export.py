"""The pretrained model that the encoder starts from, and how it is cut down to fit the wheel."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np
import wordfreq
from safetensors.numpy import save_file
from tokenizers import Regex, Tokenizer, normalizers

from fairveil.detect.transformer.checkpoint import fetch, load_tokenizer
from recipes.name_lists import NameLists

_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_COMMIT = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_LANGUAGES = "en fr de es it nl pt ru zh pl sv da ja ko ar uk".split()
# As many as fit a file of 50 MB. A word that loses its piece is soon taken for a name.
_PIECES = 126_000
# The embeddings use 25 of a byte's values, so that the wheel compresses them to half.
# The layers use 7 bits, because a processor without VNNI saturates on products of 8.
_LEVELS, _EMBEDDING_LEVELS = 63, 12
_SPECIAL_PIECES = 4


def base_folder() -> Path:
    return fetch(f"{_BASE}@{_COMMIT}").folder


def tokenizer() -> Tokenizer:
    """The base's tokenizer, but a line break is a piece instead of a space."""
    opened = load_tokenizer(fetch(str(base_folder())))
    opened.normalizer = normalizers.Sequence(
        [normalizers.Replace(Regex(" ?\n"), "¶ "), opened.normalizer]
    )
    return opened


def choose_pieces(texts: Iterable[str], names: NameLists) -> list[int]:
    """Return the ids of every single character, and of the pieces that our languages use most.

    A word that loses a piece falls into shorter ones, so no text becomes unreadable.
    """
    words = Counter(chain.from_iterable(map(str.split, texts)))
    words.update(chain(*names.given, *names.surnames))
    for language in _LANGUAGES:
        for word, share in islice(wordfreq.get_frequency_dict(language, "small").items(), 50_000):
            words[word] += share * 1e6
            words[word.capitalize()] += share * 1e6
    splitter = tokenizer()
    uses = np.zeros(splitter.get_vocab_size())
    encodings = splitter.encode_batch_fast(list(words), add_special_tokens=False)
    for encoding, count in zip(encodings, words.values(), strict=True):
        uses[encoding.ids] += count
    for piece, number in splitter.get_vocab().items():
        if len(piece) == 1 or number < _SPECIAL_PIECES:
            uses[number] = np.inf
    return sorted(np.argsort(-uses, kind="stable")[:_PIECES].tolist())


def cut_down(model, kept: list[int]) -> Tokenizer:
    """Leave the model only the ``kept`` pieces, and return the tokenizer that goes with them."""
    saved = json.loads(tokenizer().to_str())
    pieces = saved["model"]["vocab"]
    saved["model"]["vocab"] = [[pieces[n][0], round(pieces[n][1], 4)] for n in kept]
    saved["added_tokens"] = saved["added_tokens"][:_SPECIAL_PIECES]
    words = model.get_input_embeddings()
    words.weight.data = words.weight.data[kept]
    model.config.update({"vocab_size": len(kept), "pad_token_id": 1})
    return Tokenizer.from_str(json.dumps(saved))


def export(model, splitter: Tokenizer, folder: Path) -> None:
    """Save a transformers model with its matrices as bytes, and a scale for each of their rows."""
    folder.mkdir(exist_ok=True)
    splitter.save(str(folder / "tokenizer.json"), pretty=False)
    shards: dict[str, dict[str, np.ndarray]] = {"words.safetensors": {}, "layers.safetensors": {}}
    for name, tensor in model.state_dict().items():
        is_words = "word_embeddings" in name
        tensors = shards["words.safetensors" if is_words else "layers.safetensors"]
        values = tensor.numpy()
        if is_words or (values.ndim == 2 and ".layer." in name):
            levels = _EMBEDDING_LEVELS if is_words else _LEVELS
            scale = tensors[f"{name}.scale"] = np.abs(values).max(axis=1, keepdims=True) / levels
            values = np.round(values / scale).astype(np.int8)
        tensors[name] = values
    for file, tensors in shards.items():
        save_file(tensors, folder / file)
        (folder / file).chmod(0o644)
    index = {"weight_map": {name: file for file, tensors in shards.items() for name in tensors}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    model.config.to_json_file(folder / "config.json")
