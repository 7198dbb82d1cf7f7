"""Read labelled text from CoNLL-style token files and from span JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from fairveil.detect.entity_types import entity_type
from fairveil.errors import FairveilError
from fairveil.io.storage.lines import read_lines
from fairveil.text.spans import PERSON, Span

_COMMENT = re.compile(r"#[^\t]* =[^\t]*$")
_TAG = re.compile(r"O|[BIELSU][-_]\S+|[A-Z]{3,}")
_LONGEST_RUN = 60
_SPAN_LISTS = ("spans", "entities", "ents", "labels", "label")
_SPAN_LABELS = ("kind", "label", "type", "entity_type")


@dataclass(frozen=True, slots=True)
class Labelled:
    """A text and its entities. Each span's kind is as `entity_type` gives it."""

    text: str
    spans: tuple[Span, ...]

    @property
    def persons(self) -> list[Span]:
        return [span for span in self.spans if span.kind == PERSON]


def read_labelled(path: str | Path) -> list[Labelled]:
    """Read a labelled file, gzipped or not. Raise `FairveilError` if it labels no person."""
    lines = read_lines(Path(path))
    first = next((line for line in lines if line.strip()), "")
    parse = (
        _parse_json_lines if re.match(r'\s*(\[\s*$|\[?\s*\{\s*")', first) else _parse_token_lines
    )
    try:
        examples = list(parse(lines))
    except FairveilError as error:
        raise FairveilError(f"In {path}, {error}") from None
    if not any(example.persons for example in examples):
        raise FairveilError(
            f"{path} labels no person: give CoNLL-style lines (token, then a tag such as B-PER) "
            'or JSON Lines with "text" and "spans".'
        )
    return examples


def split_off_tenth(examples: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """Return nine tenths and one tenth, in runs, because neighbouring sentences share names."""
    run = min(_LONGEST_RUN, len(examples) // 30 + 1)
    parts: tuple[list[Labelled], list[Labelled]] = ([], [])
    for index, example in enumerate(examples):
        parts[index // run % 10 == 0].append(example)
    return parts


def from_tagged_tokens(tokens: Sequence[str], tags: Sequence[str]) -> Labelled:
    """Join tokens with single spaces, and turn their IO, IOB or BILOU tags into spans."""
    spans: list[Span] = []
    start = 0
    previous = ""
    for token, tag in zip(tokens, tags, strict=True):
        kind = entity_type(tag) if token else ""
        end = start + len(token)
        if kind and kind == previous and tag[:2] not in ("B-", "S-", "U-", "B_"):
            spans[-1] = Span(spans[-1].start, end, kind)
        elif kind:
            spans.append(Span(start, end, kind))
        start, previous = end + 1, kind
    return Labelled(" ".join(tokens), tuple(spans))


def _parse_token_lines(lines: Sequence[str]) -> Iterator[Labelled]:
    rows = [
        (number, [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split())
        for number, line in enumerate(lines, 1)
        if not _COMMENT.match(line) and not line.startswith("-DOCSTART-")
    ]
    sentences = [list(run) for filled, run in groupby(rows, lambda row: any(row[1])) if filled]
    cells = [row for sentence in sentences for _, row in sentence]
    # Corpora disagree on the order of their columns, so the data must show it.
    is_numbered = all(row[0].isdigit() for row in cells)
    token_column = int(is_numbered)
    tag_column = max(
        range(token_column + 1, max(map(len, cells), default=0)),
        key=lambda at: sum(at < len(row) and _is_person_tag(row[at]) for row in cells),
        default=None,
    )
    if tag_column is None:
        return
    for sentence in sentences:
        for number, row in sentence:
            if len(row) <= tag_column:
                raise FairveilError(f"line {number} has no tag in column {tag_column + 1}.")
        yield from_tagged_tokens(
            [row[token_column] for _, row in sentence], [row[tag_column] for _, row in sentence]
        )


def _is_person_tag(cell: str) -> bool:
    return cell != "O" and bool(_TAG.fullmatch(cell)) and entity_type(cell) == PERSON


def _parse_json_lines(lines: Sequence[str]) -> Iterator[Labelled]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield _from_json(json.loads(line))
        except (AttributeError, KeyError, OverflowError, StopIteration, TypeError, ValueError):
            raise FairveilError(
                f'line {number} is not a JSON object with a "text" and "spans" that lie inside '
                'it, each with "start", "end" and "label".'
            ) from None


def _from_json(record: dict[str, Any]) -> Labelled:
    text = record["text"]
    if not isinstance(text, str):
        raise TypeError
    spans = []
    for item in next(record[key] for key in _SPAN_LISTS if isinstance(record.get(key), list)):
        if isinstance(item, dict):
            start = item["start" if "start" in item else "start_offset"]
            end = item["end" if "end" in item else "end_offset"]
            label = next((item[key] for key in _SPAN_LABELS if key in item), PERSON)
        else:
            start, end, label = item
        # pandas writes whole numbers as 4.0.
        start, end = (int(at) if at == int(at) else at for at in (start, end))
        if not text[start:end] or end > len(text):
            raise ValueError
        if kind := entity_type(label):
            spans.append(Span(start, end, kind))
    return Labelled(text, tuple(sorted(spans)))
