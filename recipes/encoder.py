"""The pretrained encoder that the reader starts from, and how it is cut down to fit the wheel."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np
import wordfreq
from safetensors.numpy import save_file
from tokenizers import Regex, Tokenizer, normalizers

from fairveil.detect.transformer.checkpoint import fetch
from fairveil.detect.transformer.tokenizer import load_tokenizer
from recipes.name_lists import NameLists

_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_COMMIT = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_LANGUAGES = "en fr de es it nl pt ru zh pl sv da ja ko ar uk".split()
_PIECES = 72_000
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
        for word, share in islice(wordfreq.get_frequency_dict(language, "small").items(), 20_000):
            words[word] += share * 3e5
            words[word.capitalize()] += share * 1e5
    splitter = tokenizer()
    uses = np.zeros(splitter.get_vocab_size())
    for word, count in words.items():
        uses[splitter.encode(word, add_special_tokens=False).ids] += count
    for piece, number in splitter.get_vocab().items():
        if len(piece) == 1 or number < _SPECIAL_PIECES:
            uses[number] = np.inf
    return sorted(np.argsort(-uses, kind="stable")[:_PIECES].tolist())


def export(model, kept: list[int], folder: Path) -> None:
    """Save a transformers model with only the ``kept`` pieces, and its matrices in 8 bits."""
    folder.mkdir(exist_ok=True)
    saved = json.loads(tokenizer().to_str())
    pieces = saved["model"]["vocab"]
    saved["model"]["vocab"] = [[pieces[n][0], round(pieces[n][1], 4)] for n in kept]
    saved["added_tokens"] = saved["added_tokens"][:_SPECIAL_PIECES]
    text = json.dumps(saved, ensure_ascii=False, separators=(",", ":"))
    (folder / "tokenizer.json").write_text(text, encoding="utf-8")

    tensors = {}
    for name, tensor in model.state_dict().items():
        values = tensor.numpy()[kept] if "word_embeddings" in name else tensor.numpy()
        if "word_embeddings" in name or (values.ndim == 2 and ".layer." in name):
            scale = tensors[f"{name}.scale"] = np.abs(values).max(axis=1, keepdims=True) / 127
            values = np.round(values / scale).astype(np.int8)
        tensors[name] = values
    save_file(tensors, folder / "model.safetensors")
    (folder / "model.safetensors").chmod(0o644)
    model.config.update({"vocab_size": len(kept), "pad_token_id": 1})
    model.config.to_json_file(folder / "config.json")
