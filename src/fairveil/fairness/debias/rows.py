"""Read and write a model's embedding rows, and those of its head."""

from collections.abc import Container, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fairveil.fairness.debias.outcome import Debiased, save_model
from fairveil.fairness.debias.vocabulary import Form, ProfessionTokens, is_byte_level
from fairveil.fairness.swap.words import vocabulary
from fairveil.languages import language
from fairveil.models.training.language_model import LanguageModel
from fairveil.text.words import fold

# Shorter tokens are often not words.
_SHORTEST_WORD = 5
# "Her" is the counterpart of both "his" and "him", so all three must be alike.
_PRONOUNS_AND_TITLES = (
    ("he", "she"),
    ("his", "her", "him", "hers"),
    ("himself", "herself"),
    ("mr", "ms", "mrs"),
)
# How the kinds of tokenizer mark a space before a token.
_SPACES = ("", "Ġ", "▁")


def embeddings(lm: LanguageModel) -> Tensor:
    """Return the table of rows, of shape (vocabulary, width)."""
    table: Tensor = lm.model.get_input_embeddings().weight.detach()
    return table


def form_offsets(lm: LanguageModel, forms: Sequence[Form]) -> Tensor:
    """Return how far each form's row should lie from that of its plain singular.

    A plural, a capital and a missing space each move a row by their mean effect in the vocabulary.
    """
    table, ids = embeddings(lm), lm.tokenizer.get_vocab()
    space = "Ġ" if is_byte_level(lm.tokenizer) else ""
    words = sorted(token.removeprefix(space) for token in ids if token.startswith(space))
    words = [w for w in words if len(w) >= _SHORTEST_WORD and w.isalpha() and w.islower()]

    def effect(changed: list[str]) -> Tensor:
        pairs = [(ids[space + w], ids[c]) for w, c in zip(words, changed, strict=True) if c in ids]
        before, after = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
        return (table[after] - table[before]).sum(0) / max(1, len(pairs))

    effects = [
        effect([f"{space}{word}s" for word in words]),
        effect([space + word.capitalize() for word in words]),
        effect(words),
    ]
    traits = [(form.is_plural, form.is_capitalised, form.is_bare) for form in forms]
    return torch.tensor(traits).to(table) @ torch.stack(effects)


def make_room(lm: LanguageModel, vocabulary: ProfessionTokens) -> LanguageModel:
    """Grow the model in place, and pair it with the new tokenizer.

    In the head, each form starts as the mean of its pieces, and so is no likelier than they are.
    """
    model, ids = lm.model, list(vocabulary.ids)
    means = [
        torch.stack([values.detach()[list(form.pieces)].mean(0) for form in vocabulary.forms])
        for values in model.get_output_embeddings().parameters()
    ]
    if max(ids) >= len(model.get_output_embeddings().weight):
        model.resize_token_embeddings(max(ids) + 1, mean_resizing=False)
    head = model.get_output_embeddings()
    for values, mean in zip(head.parameters(), means, strict=True):
        values.detach()[ids] = mean
    # transformers does not resize the spare bias.
    if holder := spare_bias_holder(lm):
        is_tied = head.weight is model.get_input_embeddings().weight
        holder.bias = head.bias if is_tied else torch.nn.Parameter(head.bias.clone())
    return replace(lm, tokenizer=vocabulary.tokenizer)


def save_language_model(lm: LanguageModel, record: Debiased, path: Path) -> None:
    """Keep the original's precision if only rows changed, so that other text computes the same."""
    is_cast = record.changed_rows and lm.stored_dtype != lm.model.dtype
    model = deepcopy(lm.model).to(lm.stored_dtype) if is_cast else lm.model
    save_model(record, path, model, lm.tokenizer)


def spare_bias_holder(lm: LanguageModel) -> Any:
    """Return the module that has a second bias for the head, if any. Untied, that is never used."""
    head = lm.model.get_output_embeddings()
    holders = (module for module in lm.model.modules() if head in module.children())
    return next((module for module in holders if hasattr(module, "bias")), None)


def untie_head(lm: LanguageModel) -> None:
    """Give the head its own copy of the rows, so that changing one no longer changes its odds."""
    head = lm.model.get_output_embeddings()
    for name, values in list(head.named_parameters()):
        setattr(head, name, torch.nn.Parameter(values.clone()))
    lm.model.config.tie_word_embeddings = False


@torch.no_grad()
def neutralise_gender(table: Tensor, ids: Mapping[str, int], spared: Container[str] = ()) -> None:
    """Give gendered words and their counterparts one row, and even out the given names."""
    _neutralise_names(table, ids)
    known = vocabulary().counterparts
    nouns = [(a, b) for a, b in known.items() if a < b and known.get(b) == a and a not in spared]
    groups = (*nouns, *_PRONOUNS_AND_TITLES)
    for group, space, case in product(groups, _SPACES, (str.lower, str.title, str.upper)):
        if rows := [ids[token] for word in group if (token := space + case(word)) in ids]:
            table[rows] = table[rows].mean(0)


def _neutralise_names(table: Tensor, ids: Mapping[str, int]) -> None:
    """Move given names to the middle of the line from the men's mean row to the women's."""
    words = {row: token.lstrip("".join(_SPACES)) for token, row in ids.items()}
    words = {row: word for row, word in words.items() if word.isalpha()}
    # An uncased vocabulary has a few capitals too, such as ℝ.
    is_cased = any(word.istitle() and word.isascii() for word in words.values())
    names = {row: word for row, word in words.items() if word.istitle() or not is_cased}
    entries = {row: language("en").look_up(fold(word)) for row, word in names.items()}
    men, women = (
        sorted(row for row, entry in entries.items() if (entry.role, entry.gender) == kind)
        for kind in (("given", "male"), ("given", "female"))
    )
    if men and women:
        male, female = table[men].mean(0), table[women].mean(0)
        direction = torch.nn.functional.normalize(female - male, dim=0)
        offsets = (table[men + women] - (male + female) / 2) @ direction
        table[men + women] -= offsets[:, None] * direction
