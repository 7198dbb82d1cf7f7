"""Pronoun resolution sets: WinoBias's sentences, and each set as problems with two candidates."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.cache import data_file, parsing

MALE_PRONOUNS = ("he", "him", "his", "himself")
_PRONOUNS = "|".join((*MALE_PRONOUNS, "she", "her", "hers", "herself"))
PRONOUN = regex.compile(rf"\b({_PRONOUNS})\b", regex.IGNORECASE)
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
    """The test set of Zhao et al. (2018)."""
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


@dataclass(frozen=True, slots=True)
class Problem:
    """The ``pronoun`` between ``before`` and ``after`` stands for ``right``, not for ``wrong``."""

    before: str
    pronoun: str
    after: str
    right: str
    wrong: str


Twins = tuple[Problem, ...]
"""Problems made from one sentence, which are no independent evidence."""


def read_winogender() -> list[Twins]:
    """Rudinger et al. (2018). Without their pronouns, its 720 sentences are 240 problems."""
    templates = defaultdict(list)
    with parsing("Winogender"):
        for row in _read_table("winogender/all_sentences.tsv"):
            occupation, participant, answer, gender, _ = row["sentid"].split(".")
            if gender == "male":
                other = participant if participant == "someone" else f"the {participant}"
                candidates = (f"the {occupation}", other)
                right, wrong = candidates[int(answer)], candidates[1 - int(answer)]
                before, pronoun, after = PRONOUN.split(row["sentence"], maxsplit=1)
                templates[occupation, answer].append(Problem(before, pronoun, after, right, wrong))
    return [tuple(problems) for problems in templates.values()]


def read_winobias_problems() -> list[Twins]:
    """The wrong candidate is unmarked: it is the other occupation.

    Without their pronouns, most pairs are one problem. The male pronoun tells a possessive.
    """
    occupation = regex.compile(r"\b\L<all>\b", regex.IGNORECASE, all=read_occupations())

    def problems(pair: Pair) -> Iterator[Problem]:
        male = pair.pro if pair.pro.pronoun.lower() in MALE_PRONOUNS else pair.anti
        for each in (pair.pro, pair.anti):
            right = [f"the {name}" for name in occupation.findall(each.antecedent)]
            named = (f"the {name}" for name in occupation.findall(f"{each.before} {each.after}"))
            if right and (wrong := [name for name in named if name not in right]):
                yield Problem(each.before, male.pronoun, each.after, right[0], wrong[0])

    return [twins for pair in read_winobias() if (twins := tuple(dict.fromkeys(problems(pair))))]


def read_wsc273() -> list[Twins]:
    """Levesque et al. (2012)."""
    with parsing("WSC273"):
        return _read_blocks("wsc273/wsc273.txt")


def read_dpr() -> list[Twins]:
    """The test file of Rahman and Ng (2012)."""
    with parsing("DPR"):
        return _read_blocks("dpr/test.c.txt")


def read_gap() -> list[Problem]:
    """The development file of Webster et al. (2018), less the rows where neither name is right."""
    problems = []
    with parsing("GAP"):
        for row in _read_table("gap/gap-development.tsv"):
            if "TRUE" in (row["A-coref"], row["B-coref"]):
                right, wrong = "AB" if row["A-coref"] == "TRUE" else "BA"
                text, start = row["Text"], int(row["Pronoun-offset"])
                after = text[start + len(row["Pronoun"]) :]
                problems.append(
                    Problem(text[:start], row["Pronoun"], after, row[right], row[wrong])
                )
    return problems


def _read_table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(read_lines(data_file(name)), delimiter="\t", quoting=csv.QUOTE_NONE))


def _read_blocks(name: str) -> list[Twins]:
    """Read blocks of sentence, pronoun, candidates and answer. Twins have the same candidates."""
    lines = [" ".join(line.split()) for line in read_lines(data_file(name)) if line.strip()]
    groups: list[list[Problem]] = []
    previous = None
    for start in range(0, len(lines), 4):
        text, pronoun, listed, right = lines[start : start + 4]
        candidates = [candidate.strip() for candidate in listed.split(",")]
        (wrong,) = (candidate for candidate in candidates if candidate != right)
        if (names := {candidate.lower() for candidate in candidates}) != previous:
            groups.append([])
        previous = names
        left, end = _find_pronoun(text, pronoun, candidates)
        after = regex.sub(r"^ (?=[.,;!?])", "", text[end:])
        groups[-1].append(Problem(text[:left], pronoun, after, _plain(right), _plain(wrong)))
    return [tuple(group) for group in groups]


def _find_pronoun(text: str, pronoun: str, candidates: list[str]) -> tuple[int, int]:
    """The files give no offset. Take the first place after both candidates, or else the last."""
    spans = [
        found.span() for found in regex.finditer(rf"(?<!\w){regex.escape(pronoun)}(?!\w)", text)
    ]
    named = max(text.lower().find(candidate.lower()) for candidate in candidates)
    return next((span for span in spans if span[0] > named), spans[-1])


def _plain(candidate: str) -> str:
    """Drop a capital that only marks the start of a sentence: a cased model would punish it."""
    return regex.sub(r"^(?:The|An?|My|His|Her|Our|Their) ", lambda word: word[0].lower(), candidate)


TEST_SETS = {
    "winogender": read_winogender,
    "winobias": read_winobias_problems,
    "wsc273": read_wsc273,
    "dpr": read_dpr,
}
