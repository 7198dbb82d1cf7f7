"""Readers for the public corpora that have a format of their own."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from fairveil.detect.entity_types import entity_type
from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.labelled import Labelled, from_tagged_tokens
from fairveil.text.spans import PERSON, Span

_SLOT = re.compile(r"\[(\w+) : ([^]]*)\]")
_SLOT_KINDS = {
    "person": PERSON,
    "artist_name": PERSON,
    "place_name": "place",
    "business_name": "organisation",
    "app_name": "organisation",
}


def read_litbank(folder: Path) -> Iterator[Labelled]:
    """Yield LitBank's sentences with their proper names. Spans keep titles and modifiers."""
    for text_file in sorted(folder.glob("tsv/*.txt")):
        sentences = [line.split(" ") for line in read_lines(text_file)]
        mentions = defaultdict(list)
        for line in read_lines(text_file.with_suffix(".ann")):
            row = line.split("\t")
            if row[0] == "MENTION" and row[8] == "PROP" and row[2] == row[4]:
                mentions[int(row[2])].append((int(row[3]), int(row[5]) + 1, row[7]))
        for index, tokens in enumerate(sentences):
            tags = ["O"] * len(tokens)
            # Mentions nest, and the inner one says what a word is.
            for start, end, label in sorted(mentions[index], key=lambda m: m[0] - m[1]):
                tags[start:end] = [f"I-{entity_type(label)}"] * (end - start)
            if any(tokens):
                yield from_tagged_tokens(tokens, tags)


def read_massive(file: Path, partition: str) -> Iterator[Labelled]:
    """Yield the utterances of one partition of MASSIVE, with the slots that hold names."""
    for record in map(json.loads, filter(None, read_lines(file))):
        if record["partition"] != partition:
            continue
        text, spans = "", []
        before, *rest = _SLOT.split(record["annot_utt"])
        text += before
        for slot, value, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            if slot in _SLOT_KINDS and value:
                spans.append(Span(len(text), len(text) + len(value), _SLOT_KINDS[slot]))
            text += value + after
        yield Labelled(text, tuple(spans))
