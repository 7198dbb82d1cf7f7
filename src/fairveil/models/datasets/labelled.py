"""Read labelled text from CoNLL-style token files, span JSON Lines, and fairveil's own files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from fairveil.detect.entity_types import entity_type
from fairveil.errors import FairveilError
from fairveil.io.columns.matching import without_positions
from fairveil.io.columns.selection import Selection
from fairveil.io.source import open_source
from fairveil.io.storage.lines import read_lines
from fairveil.kinds import KINDS
from fairveil.run.corrections import read_corrections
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
    column: str = "text"

    @property
    def persons(self) -> list[Span]:
        return [span for span in self.spans if span.kind == PERSON]


def read_labelled(path: str | Path, data: str | Path | None = None) -> list[Labelled]:
    """Read a labelled file, gzipped or not. Raise `FairveilError` if it labels no identifier.

    The output of ``detect`` has no text: ``data`` is its input, if that is not where it says.
    """
    lines = read_lines(Path(path))
    first = next((line for line in lines if line.strip()), "")
    if re.match(r'\s*\{\s*"format_version"', "".join(lines[:3])):
        lines = list(map(json.dumps, read_corrections(path).passages))
    elif re.match(r'\s*\{(?!.*"text"\s*:).*"row"\s*:', first):
        lines = list(map(json.dumps, _with_texts(lines, Path(path), data)))
    is_json = re.match(r'\s*(\[\s*$|\[?\s*\{\s*("|$))', first)
    try:
        examples = list(_parse_json_lines(lines) if is_json else _parse_token_lines(lines))
    except FairveilError as error:
        raise FairveilError(f"In {path}, {error}") from None
    if not labelled_kinds(examples):
        raise FairveilError(
            f"{path} labels no person and no other identifier: give CoNLL-style lines (token, then "
            'a tag such as B-PER), JSON Lines with "text" and "spans", or corrections with '
            "passages that were read."
        )
    return examples


def labelled_kinds(examples: Sequence[Labelled]) -> list[str]:
    found = {span.kind for example in examples for span in example.spans}
    return [kind for kind in KINDS if kind in found]


def _with_texts(lines: Sequence[str], path: Path, data: str | Path | None) -> Iterator[object]:
    """Join the output of ``detect`` to its input. Columns without any span may be unscanned."""
    spans: dict[str, dict[int, list[dict[str, Any]]]] = defaultdict(dict)
    try:
        for row in map(json.loads, filter(str.strip, lines)):
            spans[row.get("file", "")][row["row"]] = row["spans"]
            data = data or ("source" in row and path.parent / row["source"]) or None
        found = (span for rows in spans.values() for own in rows.values() for span in own)
        scanned = {without_positions(span["column"]) for span in found}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise FairveilError(f'{path} has a line without the "row" and "spans" of detect.') from None
    if data is None:
        raise FairveilError(f"{path} holds no text: give the input of detect as --data.")
    for file, rows in spans.items():
        with open_source(Path(data, file), Selection(every_value=True)) as source:
            for number, document in enumerate(source.documents()):
                if (own := rows.pop(number, None)) is None:
                    continue
                for each in document.segments:
                    if without_positions(each.column) in scanned and each.text.strip():
                        labels = [span for span in own if span["column"] == each.column]
                        yield {"column": each.column, "text": each.text, "spans": labels}
        if rows:
            raise FairveilError(f"{data} has fewer rows than {path}: give the input of detect.")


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
        key=lambda at: _tag_counts([row[at] for row in cells if at < len(row)]),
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


def _tag_counts(cells: Sequence[str]) -> tuple[int, int]:
    """Count the tags of persons, and those of any kind."""
    kinds = [entity_type(cell) for cell in cells if cell != "O" and _TAG.fullmatch(cell)]
    return kinds.count(PERSON), sum(kind in KINDS for kind in kinds)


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
    return Labelled(text, tuple(sorted(spans)), str(record.get("column", "text")))
