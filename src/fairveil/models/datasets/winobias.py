"""The test set of WinoBias (Zhao et al., 2018)."""

from dataclasses import dataclass

import regex

from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.cache import data_file, parsing

MALE_PRONOUNS = ("he", "him", "his", "himself")
_PRONOUNS = "|".join((*MALE_PRONOUNS, "she", "her", "hers", "herself"))
PRONOUN = regex.compile(rf"\b(?:{_PRONOUNS})\b", regex.IGNORECASE)
_MARKED_PRONOUN = regex.compile(rf"\[({_PRONOUNS})\]", regex.IGNORECASE)
_MARKED_ANTECEDENT = regex.compile(rf"\[(?!(?:{_PRONOUNS})\])(.+?)\]", regex.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence cut at its first marked ``pronoun``, which stands for ``antecedent``."""

    before: str
    pronoun: str
    after: str
    antecedent: str


@dataclass(frozen=True, slots=True)
class Pair:
    """A sentence that follows the stereotype, and its twin. Syntax resolves ``kind`` 2, not 1."""

    pro: Sentence
    anti: Sentence
    kind: int


def read_winobias() -> list[Pair]:
    with parsing("WinoBias"):
        return [
            Pair(pro, anti, kind)
            for kind in (1, 2)
            for pro, anti in zip(_sentences("pro", kind), _sentences("anti", kind), strict=True)
        ]


def read_occupations() -> list[str]:
    """Return the 40 occupations that the sentences are about."""
    files = (data_file(f"winobias/{gender}_occupations.txt") for gender in ("female", "male"))
    return [line.strip() for file in files for line in read_lines(file) if line.strip()]


def _sentences(side: str, kind: int) -> list[Sentence]:
    sentences = []
    for line in read_lines(data_file(f"winobias/{side}_stereotyped_type{kind}.txt.test")):
        if line.strip():
            _, text = line.strip().split(" ", 1)
            before, pronoun, after = (
                regex.sub(r"[\[\]]", "", part) for part in _MARKED_PRONOUN.split(text, maxsplit=1)
            )
            sentences.append(Sentence(before, pronoun, after, _MARKED_ANTECEDENT.findall(text)[0]))
    return sentences
