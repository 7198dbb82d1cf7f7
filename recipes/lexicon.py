"""Build the tagger's tables for the languages other than English."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np
import regex
import wordfreq
from safetensors import safe_open

from fairveil.detect.tagger.features import MEANING_WIDTH, USAGE_SCALE
from fairveil.detect.tagger.lexicon import (
    FOREIGN_COLUMNS,
    STEPS_PER_DOUBLING,
    Lexicon,
    WordTable,
    code_points,
    word_keys,
)
from fairveil.text.words import fold
from recipes import base_models, corpora
from recipes.fillers import NAME_LOCALES
from recipes.samples import PERSON

_LANGUAGES = "fr de es it nl pt ru".split()
_WORD = regex.compile(r"\p{Han}|\p{Lu}?\p{Ll}+|[.!?:]")
_GERMAN_DETERMINERS = frozenset(
    "der die das den dem des ein eine einen einem einer eines im am zum zur beim vom seine seiner "
    "ihre ihrer diese dieser keine".split()
)
_RUSSIAN_ENDINGS = ("а", "у", "ом", "е", "ы", "ой", "ым", "я", "ю", "ем", "и")


def extend(lexicon: Lexicon, data: Path) -> Lexicon:
    columns = {name: Counter() for name in FOREIGN_COLUMNS}
    _count_running_text(data, columns)
    _count_name_lists(columns)
    for sample in corpora.gazetteer(data):
        for text, label in sample.parts():
            if label or sample.language == "zh":
                column = "person" if label == PERSON else "other" if label else "lower"
                columns[column].update(_WORD.findall(text))
    for language in _LANGUAGES:
        for word, share in islice(wordfreq.get_frequency_dict(language, "small").items(), 25_000):
            if word.isalpha():
                columns["frequency"][word] = max(columns["frequency"][word], share * 1e6)
    rows: dict[str, list[float]] = {}
    for at, column in enumerate(columns.values()):
        for word, count in column.items():
            rows.setdefault(fold(word), [0] * len(columns))[at] += count
    # One use in lower case tells nothing that the word's shape does not.
    rows = {word: row for word, row in rows.items() if sum(row) > 1 or not row[0]}
    steps = STEPS_PER_DOUBLING * np.round(np.log2(1 + np.array(list(rows.values()))))
    counts = WordTable.build(list(rows), steps.astype(np.uint8))
    return replace(lexicon, foreign_counts=counts, meaning=_meaning(lexicon, rows))


def _count_running_text(data: Path, columns: dict[str, Counter]) -> None:
    files = [*data.glob("wikipedia-multilingual/*.gz"), *data.glob("running-text/*.ud.*")]
    for file in (file for file in sorted(files) if file.name[:2] in _LANGUAGES):
        # A quarter is not counted, so that the tagger meets strange words in training.
        counted = (text for at, text in enumerate(corpora.paragraphs(file)) if at % 4)
        for before, word in pairwise(_WORD.findall(". ".join(counted))):
            if word.islower():
                columns["lower"][word] += 1
            elif word.istitle() and before not in ".!?:":
                columns["capitalised"][word] += 1
                if file.name[:2] == "de" and before.lower() in _GERMAN_DETERMINERS:
                    columns["noun"][word] += 1


def _count_name_lists(columns: dict[str, Counter]) -> None:
    for locale in NAME_LOCALES:
        provider = import_module(f"faker.providers.person.{locale}").Provider
        for column, names in (("given", provider.first_names), ("surname", provider.last_names)):
            words = {word for name in names for word in _WORD.findall(name)}
            if locale == "ru_RU":
                words |= {w.rstrip("аяйь") + ending for w in words for ending in _RUSSIAN_ENDINGS}
            columns[column].update(dict.fromkeys(words, 3))


def _meaning(lexicon: Lexicon, wanted: Iterable[str]) -> WordTable:
    """Predict from the encoder's embedding of a word what the lexicon would say of it in English.

    The regression is fitted on English words, and carries over because translations lie close.
    """
    pieces: dict[str, int] = {}
    for piece, number in sorted(
        base_models.tokenizer().get_vocab().items(), key=lambda pair: pair[1]
    ):
        if regex.fullmatch(r"▁\p{L}{2,}|[\p{Han}\p{Hiragana}\p{Katakana}]", piece):
            pieces.setdefault(fold(piece.removeprefix("▁")), number)
    wanted = set(chain(wanted, (word for word in pieces if len(word) == 1)))
    words = [word for word in pieces if word in wanted]
    with safe_open(base_models.base_folder() / "model.safetensors", "np") as file:
        inputs = file.get_tensor("embeddings.word_embeddings.weight")[[pieces[w] for w in words]]
    inputs = (inputs - inputs.mean(axis=0)) / inputs.std()
    keys = word_keys(code_points(words))
    counts = lexicon.counts.look_up(keys)
    usage = [
        table.look_up(keys) / USAGE_SCALE for table in (lexicon.lower_usage, lexicon.capital_usage)
    ]
    targets = np.hstack([*usage, counts / 8]).astype(np.float32)
    is_english = counts[:, 2:4].max(axis=1) >= 6
    known, targets = inputs[is_english], targets[is_english] - targets[is_english].mean(axis=0)
    ridge = known.T @ known + 300 * np.eye(known.shape[1])
    predicted = inputs @ np.linalg.solve(ridge, known.T @ targets)
    _, axes = np.linalg.eigh(predicted.T @ predicted)
    vectors = predicted @ axes[:, -MEANING_WIDTH:]
    vectors *= USAGE_SCALE / 2 / vectors.std()
    # Steps of eight lose nothing that matters, and compress better.
    return WordTable.build(words, np.clip(np.round(vectors / 8) * 8, -120, 120).astype(np.int8))
