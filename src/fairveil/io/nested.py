"""Read the structure inside a segment, and join the segments that hold one sentence.

Detectors then see JSON in a string as they see a JSON file, and a number that runs over two
subtitle cues as one number. Spans and edits are mapped back to the record's own segments.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fairveil.io.columns.labels import holds_person_keys
from fairveil.text.document import OTHER, Label, Segment
from fairveil.text.source_map import JoinedText
from fairveil.text.spans import Edit, Span

if TYPE_CHECKING:
    from fairveil.text.structure.values import ParsedValue

TIMED_TEXT = re.compile(
    r"""(?:\A|\.)(?:(?:cues|segments|chunks)\[\d++\]\.text | (?:punctuated_)?word
      | words\[\d++\]\.(?:text|value) | items\[\d++\]\.alternatives\[0\]\.content)\Z""",
    re.VERBOSE,
)
"""The columns of subtitle cues, and of the words and phrases in transcripts with timestamps."""

_SIGN = re.compile(r"""[\[{]\s*+["'{]|</|/>|BEGIN:V|[Vv](?i:alues)\s*+\(|[Ss](?i:tdin)|\n""")
_NEW_TURN = re.compile(r"\s*+(?:[-–>]|[^\W\d][\w .]{0,30}:\s)")
_POSITION = re.compile(r"\[\d+\]")
_DEEPEST = 4
_NOBODY = Label((OTHER,), is_whole=True)

_Origin = tuple[int, "ParsedValue | None"] | tuple[list[int], JoinedText]
"""Where in one of the record's own segments a segment lies, or which of them it joins."""


class Nested:
    """``segments`` are what detectors see of a labelled record."""

    def __init__(self, record: Sequence[Segment], depth: int = 0) -> None:
        self._size = len(record)
        self.segments: list[Segment] = []
        self._origins: list[_Origin] = []
        runs = {run[0]: run for run in _sentences(record)} if len(record) > 1 else {}
        joined = {number for run in runs.values() for number in run}
        for number, segment in enumerate(record):
            if number in runs:
                pieces = [record[at].text for at in runs[number]]
                text = JoinedText(pieces, [_gap(piece) for piece in pieces[1:]])
                self._add(replace(segment, text=text.text), (runs[number], text))
            elif number not in joined:
                for inner, value in _inside(segment):
                    self._add(inner, (number, value))
        has_values = any(isinstance(at, int) and value for at, value in self._origins)
        if has_values:
            self._spare_row_numbers()
        self._inner = Nested(self.segments, depth + 1) if has_values and depth < _DEEPEST else None
        self.is_plain = not (has_values or runs) and len(self.segments) == len(record)
        if self._inner:
            self.segments = self._inner.segments

    def source_edits(self, edits: Sequence[list[Edit]]) -> list[list[Edit]]:
        """Turn the edits of ``segments`` into those of the record's own."""
        if self.is_plain:
            return list(edits)
        result: list[list[Edit]] = [[] for _ in range(self._size)]
        edits = self._inner.source_edits(edits) if self._inner else edits
        for origin, own in zip(self._origins, edits, strict=True):
            match origin:
                case list(numbers), JoinedText() as text:
                    for number, piece in zip(numbers, text.piece_edits(own), strict=True):
                        result[number] += piece
                case int(number), value:
                    result[number] += value.source_edits(own) if value else own
        return result

    def source_spans(self, spans: Sequence[list[Span]]) -> list[list[Span]]:
        """Turn the spans of ``segments`` into those of the record's own."""
        if self.is_plain:
            return list(spans)
        result: list[list[Span]] = [[] for _ in range(self._size)]
        spans = self._inner.source_spans(spans) if self._inner else spans
        for origin, own in zip(self._origins, spans, strict=True):
            match origin:
                case list(numbers), JoinedText() as text:
                    for span in own:
                        for at, start, end in text.piece_ranges(span.start, span.end):
                            result[numbers[at]].append(replace(span, start=start, end=end))
                case int(number), None:
                    result[number] += own
                case int(number), value if own:
                    source = value.source_map()
                    for span in own:
                        start, end = source.source_range(span.start, span.end)
                        moved = replace(span, start=value.start + start, end=value.start + end)
                        result[number].append(moved)
        return result

    def _spare_row_numbers(self) -> None:
        """A short "id" in pasted SQL only counts rows, unless the record has keys to join it to."""
        own = {
            number
            for number, (_, value) in enumerate(self._origins)
            if value and not isinstance(value, JoinedText) and value.is_row_number
        }
        others = (each.column for number, each in enumerate(self.segments) if number not in own)
        if own and not any(map(holds_person_keys, others)):
            for number in own:
                self.segments[number] = replace(self.segments[number], label=_NOBODY)

    def _add(self, segment: Segment, origin: _Origin) -> None:
        self.segments.append(segment)
        self._origins.append(origin)


def _inside(segment: Segment) -> Sequence[tuple[Segment, "ParsedValue | None"]]:
    if segment.annotation or segment.label.is_whole or not _SIGN.search(segment.text):
        return [(segment, None)]
    # Imported late: compiling the scanners' patterns would slow the start of every command.
    from fairveil.io.structured import inner_segments

    inner = inner_segments(segment)
    return [(segment, None)] if inner is None else inner


def _sentences(record: Sequence[Segment]) -> Iterator[list[int]]:
    """Yield the numbers of the timed segments that continue each other."""
    runs: dict[str, list[int]] = {}
    for number, segment in enumerate(record):
        if segment.column.endswith("speaker") and segment.column.startswith("cues["):
            yield from (run for run in runs.values() if len(run) > 1)
            runs.clear()
        if segment.role or segment.annotation or not TIMED_TEXT.search(segment.column):
            continue
        run = runs.setdefault(_POSITION.sub("", segment.column), [])
        has_ended = run and record[run[-1]].text.rstrip().endswith(("?", "!", "。", "？"))
        if has_ended or _NEW_TURN.match(segment.text) or len(run) >= 500:
            yield from [run.copy()] * (len(run) > 1)
            run.clear()
        run.append(number)
    yield from (run for run in runs.values() if len(run) > 1)


def _gap(piece: str) -> str:
    return "" if piece[:1].isspace() or piece in (".", ",", "?", "!") else " "
