"""The pretrained models that training starts from, with a vocabulary that fits the wheel."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np
import wordfreq
from tokenizers import Regex, Tokenizer, normalizers
from transformers import AutoModel

from fairveil.detect.transformer.checkpoint import fetch, load_tokenizer
from recipes.name_lists import NameLists

# The two have the same word pieces, under the same numbers.
_ENCODER = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
_TEACHER = "FacebookAI/xlm-roberta-large@c23d21b0620b635a76227c604d44e43a9f0ee389"
_LANGUAGES = "en fr de es it nl pt ru zh pl sv da ja ko ar uk".split()
# As many as fit a file of 50 MB. A word that loses its piece is soon taken for a name.
_PIECES = 126_000
_SPECIAL_PIECES = 4


def base_folder() -> Path:
    return fetch(_ENCODER).folder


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


def save(kept: list[int], work: Path) -> None:
    """Save both base models with only the ``kept`` pieces, and the tokenizer for those."""
    saved = json.loads(tokenizer().to_str())
    pieces = saved["model"]["vocab"]
    saved["model"]["vocab"] = [[pieces[n][0], round(pieces[n][1], 4)] for n in kept]
    saved["added_tokens"] = saved["added_tokens"][:_SPECIAL_PIECES]
    Tokenizer.from_str(json.dumps(saved)).save(str(work / "tokenizer.json"), pretty=False)
    for name, source in ("encoder-base", _ENCODER), ("teacher-base", _TEACHER):
        model = AutoModel.from_pretrained(fetch(source).folder, add_pooling_layer=False)
        words = model.get_input_embeddings()
        words.weight.data = words.weight.data[kept]
        model.config.update({"vocab_size": len(kept), "pad_token_id": 1})
        model.save_pretrained(work / name)
