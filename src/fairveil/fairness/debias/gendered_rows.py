"""Take the gender out of the embedding rows of pronouns and given names."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import torch
from torch import Tensor

from fairveil.languages import language
from fairveil.text.words import fold

# "Her" is the counterpart of both "his" and "him", so all three must be alike.
PRONOUNS_AND_TITLES = (
    ("he", "she"),
    ("his", "her", "him", "hers"),
    ("himself", "herself"),
    ("mr", "ms", "mrs"),
)
# How the kinds of tokenizer mark a space before a token.
_SPACES = ("", "Ġ", "▁")


@torch.no_grad()
def merge_rows(table: Tensor, ids: Mapping[str, int], groups: Iterable[Sequence[str]]) -> None:
    """Give the words of each group their mean row, in each spelling that has tokens for them."""
    for group, space, case in product(groups, _SPACES, (str.lower, str.title, str.upper)):
        if rows := [ids[token] for word in group if (token := space + case(word)) in ids]:
            table[rows] = table[rows].mean(0)


@torch.no_grad()
def neutralise_names(table: Tensor, ids: Mapping[str, int]) -> None:
    """Move given names to the middle of the line from the men's mean row to the women's."""
    words = {row: token.lstrip("".join(_SPACES)) for token, row in ids.items()}
    words = {row: word for row, word in words.items() if word.isalpha()}
    capitalised = {row: word for row, word in words.items() if word.istitle()}
    entries = {
        row: language("en").look_up(fold(word)) for row, word in (capitalised or words).items()
    }
    men, women = (
        sorted(row for row, entry in entries.items() if (entry.role, entry.gender) == kind)
        for kind in (("given", "male"), ("given", "female"))
    )
    if men and women:
        male, female = table[men].mean(0), table[women].mean(0)
        direction = torch.nn.functional.normalize(female - male, dim=0)
        offsets = (table[men + women] - (male + female) / 2) @ direction
        table[men + women] -= offsets[:, None] * direction
