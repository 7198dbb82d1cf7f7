"""Build the tagger's English tables by counting words, and their neighbours, in unlabelled text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from fairveil.detect.batch import Batch, Flags, Indices
from fairveil.detect.tagger.features import USAGE_SCALE, USAGE_WIDTH
from fairveil.detect.tagger.lexicon import STEPS_PER_DOUBLING, Lexicon, WordTable
from fairveil.text.words import fold, tokenize
from recipes.name_lists import NameLists

_CONTEXT_FORMS = 6000
_OFFSETS = (-2, -1, 1, 2)


def build_lexicon(sentences: Sequence[str], names: NameLists) -> Lexicon:
    """The tables for the other languages are left to `lexicon.extend`."""
    batch = Batch.of(list(map(tokenize, sentences)))
    words, word_of_form = np.unique(batch.folded, return_inverse=True)
    word_ids = word_of_form[batch.types]
    is_lower = batch.per_token([form.islower() for form in batch.forms]) & batch.is_word
    is_upper = batch.per_token([len(form) > 1 and form.isupper() for form in batch.forms])
    is_capital = batch.is_word & ~is_lower
    # A sentence's first word is capitalised whatever it is.
    is_inside = np.arange(len(batch)) > batch.first
    text_counts = [
        Counter(dict(zip(words.tolist(), np.bincount(word_ids, flags).tolist(), strict=True)))
        for flags in (is_lower, is_capital & ~is_upper & is_inside, is_upper & batch.is_word)
    ]
    columns = [_bearers(names.given), _bearers(names.surnames), *text_counts]
    listed = sorted({word for column in columns for word, count in column.items() if count})
    counts = np.array([[column[word] for column in columns] for word in listed])
    steps = np.round(STEPS_PER_DOUBLING * np.log2(1 + counts)).astype(np.uint8)
    mostly_lower = np.bincount(word_ids, is_lower) > np.bincount(word_ids, is_capital & is_inside)
    is_proper = is_capital & (is_inside | ~mostly_lower[word_ids])
    table = WordTable.build(listed, steps)
    return Lexicon(
        table,
        _usage(batch, words.tolist(), word_ids, is_lower, at_least=3),
        _usage(batch, words.tolist(), word_ids, is_proper, at_least=2),
        foreign_counts=table,
        meaning=table,
    )


def _bearers(groups: Sequence[Counter[str]]) -> Counter[str]:
    merged: Counter[str] = Counter()
    for group in groups:
        for name, count in group.items():
            merged[fold(name)] = max(merged[fold(name)], count)
    return merged


def _usage(
    batch: Batch, words: list[str], word_ids: Indices, chosen: Flags, *, at_least: int
) -> WordTable:
    """Factorise the positive mutual information of the chosen tokens and their neighbours."""
    kept = np.flatnonzero(np.bincount(word_ids, chosen) >= at_least)
    at = np.flatnonzero(chosen & np.isin(word_ids, kept))
    contexts = _context_classes(batch)
    width = int(contexts.max()) + 2
    pairs = []
    for slot, offset in enumerate(_OFFSETS):
        near = at + offset
        inside = (near >= batch.first[at]) & (near < batch.stop[at])
        context = np.where(inside, contexts[near % len(batch)], width - 1)
        pairs.append((np.searchsorted(kept, word_ids[at]) * len(_OFFSETS) + slot) * width + context)
    cells, together = np.unique(np.concatenate(pairs), return_counts=True)
    rows, columns = np.divmod(cells, len(_OFFSETS) * width)
    # Flattening the contexts' counts keeps rare ones from dominating.
    context_weight = np.bincount(columns, together) ** 0.75
    expected = np.bincount(rows, together)[rows] * context_weight[columns] / context_weight.sum()
    values = np.maximum(np.log(together / expected), 0) * np.sqrt(np.log1p(together))
    values /= np.sqrt(np.bincount(rows, values**2))[rows] + 1e-6
    matrix = torch.sparse_coo_tensor(
        torch.from_numpy(np.stack([rows, columns])),
        torch.from_numpy(values).float(),
        check_invariants=False,
    )
    left, singular, _ = torch.svd_lowrank(matrix, q=USAGE_WIDTH + 16, niter=4)
    vectors = (left * singular.sqrt())[:, :USAGE_WIDTH].numpy()
    vectors *= 3 * USAGE_SCALE / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    # Steps of four lose nothing that matters, and compress better.
    return WordTable.build([words[n] for n in kept], (np.round(vectors / 4) * 4).astype(np.int8))


def _context_classes(batch: Batch) -> Indices:
    """Number the frequent forms, and lump the others by whether they are capitalised."""
    order = np.argsort(-np.bincount(batch.types), kind="stable")
    classes = _CONTEXT_FORMS + np.array([form[0].isupper() for form in batch.forms], np.int64)
    frequent = order[:_CONTEXT_FORMS]
    classes[frequent] = np.arange(len(frequent))
    return classes[batch.types]
