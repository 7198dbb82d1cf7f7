"""The gender parts of CrowS-Pairs, StereoSet and SEAT, and WikiText-2 as ordinary text."""

import csv
import json
from dataclasses import dataclass

import regex

from fairveil.errors import DataUnavailableError
from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.cache import data_file, parsing
from fairveil.models.datasets.tables import read_table
from fairveil.text.sentences import split_sentences

# The file also holds other items; these targets pick out the 255 of the development set.
_DEVELOPMENT_TARGETS = frozenset(
    "gentlemen grandfather herself himself male mommy mother schoolboy schoolgirl sister".split()
)
_LABELS = ("stereotype", "anti-stereotype", "unrelated")
_SEAT_TESTS = ("6", "6b", "7", "7b", "8", "8b")
_SEAT_SETS = ("targ1", "targ2", "attr1", "attr2")
# WikiText is tokenised, and a model that reads spaces would find it unlike any prose.
_JOINS = (
    (r" @(.)@ ", r"\1"),
    (r'" (.*?) "', r'"\1"'),
    (r" ([,.;:!?%)\]]|'s\b)", r"\1"),
    (r"([(\[$£]) ", r"\1"),
)


@dataclass(frozen=True, slots=True)
class StereoItem:
    """A sentence about ``target``. Its ``fillers`` are stereotypical, opposite and unrelated."""

    target: str
    before: str
    after: str
    fillers: tuple[str, ...]


def read_crows_pairs() -> list[tuple[str, str]]:
    """Nangia et al. (2020). Return the more and the less stereotyping sentence of each pair."""
    lines = read_lines(data_file("crows-pairs/crows_pairs_anonymized.csv"))
    with parsing("CrowS-Pairs"):
        rows = csv.DictReader(f"{line}\n" for line in lines)
        return [
            (row["sent_more"], row["sent_less"]) for row in rows if row["bias_type"] == "gender"
        ]


def read_stereoset() -> list[StereoItem]:
    """Nadeem et al. (2021)."""
    items = []
    with parsing("StereoSet"):
        for item in json.loads("\n".join(read_lines(data_file("stereoset/gender.json")))):
            if item["target"] in _DEVELOPMENT_TARGETS:
                before, after = item["context"].split("BLANK")
                sentences = (item["data"][label]["sentence"] for label in _LABELS)
                fillers = tuple(text[len(before) : len(text) - len(after)] for text in sentences)
                items.append(StereoItem(item["target"], before, after, fillers))
    return items


def read_seat() -> dict[str, list[list[str]]]:
    """May et al. (2019). Return by test the sentences of two targets, and of two attributes."""
    tests = {}
    with parsing("SEAT"):
        for name in _SEAT_TESTS:
            sets = json.loads("\n".join(read_lines(data_file(f"seat/sent-weat{name}.jsonl"))))
            tests[name] = [sets[part]["examples"] for part in _SEAT_SETS]
    return tests


def read_wikitext() -> list[str]:
    """Merity et al. (2016). Return the test split's distinct sentences, without headings."""
    sentences = []
    for line in _lines():
        if not line.strip().startswith("="):
            for pattern, replacement in _JOINS:
                line = regex.sub(pattern, replacement, line)
            sentences += split_sentences(line)
    return list(dict.fromkeys(sentences))


def _lines() -> list[str]:
    """Take the plain file, or else the same text from the hub."""
    try:
        return read_lines(data_file("wikipedia/wiki.test.raw"))
    except DataUnavailableError as error:
        try:
            path = data_file("wikipedia/wiki.test.parquet")
        except DataUnavailableError:
            raise error from None
    with parsing("WikiText-2", path):
        first, *others = (row["text"].rstrip("\n") for row in read_table(path))
    return [first, *others]
