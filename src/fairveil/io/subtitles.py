"""WebVTT and SRT. The whole file is one record, so that a speaker has one stand-in throughout."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from fairveil.io.columns.labels import classify
from fairveil.io.columns.selection import Columns
from fairveil.io.reader import TextReader, TextRecord
from fairveil.io.storage.decoding import split_lines
from fairveil.io.storage.inputs import Input
from fairveil.text.document import Document, Segment
from fairveil.text.spans import PERSON

_TIMING = re.compile(r"\s*+[\d:.,]++\s*+-->\s*+[\d:.,]++(?:\s++\w++:\S++)*+\s*+")
_MACHINE_LINE = re.compile(r"(?is)[\W\d_a-f]*|.*-->.*")
_VOICE_TAG = re.compile(r"<v(?:\.[^\s<>]*+)?[^\S\r\n]++([^<>(\r\n]*+)([^<>\r\n]*+)>|</v>")
_IN_HEADER = re.compile(
    r"""\[voice=["']?(?P<speaker>[^"'\]\r\n]++) | /\*(?P<note>(?s:.*?))\*/
      | ::cue\(\#(?P<id>(?:\\.|[^)\s])++)""",
    re.VERBOSE,
)
_BLANK_LINE = re.compile(r"(?m)^[ \t]*+(?=\r?$)")

_Stretch = tuple[str, int, int]
"""A column, and where its text starts and ends in the file."""


@dataclass(slots=True)
class _Subtitles(TextRecord):
    places: list[tuple[int, int]]

    def splices(self, changes: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
        for number, text in changes.items():
            # A blank line would end the cue, and an arrow would begin another.
            if "-->" not in self.segments[number].text:
                text = text.replace("-->", "--&gt;")
            yield *self.places[number], _BLANK_LINE.sub("...", text)


class SubtitleReader(TextReader):
    """Reads the columns "speaker", "text", "note" and "id". What is not syntax is text."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self._choices = {
            name: columns.choose((name,)) for name in ("speaker", "text", "note", "id")
        }
        columns.check("Subtitles have the columns speaker, text, note and id, and")

    def records(self) -> Iterator[Document]:
        raw = self.text.whole()
        segments, places = [], []
        number = 0
        for block in self._blocks(raw):
            for name, start, end in block:
                text = raw[start:end].strip()
                start = raw.index(text, start)
                if text and (field := self._field(name, number, text)):
                    segments.append(field)
                    places.append((start, start + len(text)))
            # An ID has the number of the cue that it opens.
            number += not (block and block[0][0] == "id" and raw[block[0][1] - 1].isspace())
        yield _Subtitles(segments, "", raw, places)

    def _field(self, name: str, number: int, text: str) -> Segment | None:
        role = self._choices[name]
        if role is False:
            return None
        # "Interviewer" and "Speaker 2" are nobody's names.
        if name == "speaker" and classify(text).kind != PERSON:
            role = "full"
        column = f"cues[{number}].{name}"
        segment = Segment(column, text, role, type="key" if name == "id" else "text")
        return segment if self.columns.is_wanted(text, role, column) else None

    def _blocks(self, raw: str) -> Iterator[list[_Stretch]]:
        """Yield the stretches to scan in each run of lines that are not blank, timings or IDs."""
        lines = split_lines(raw)
        starts = [0, *accumulate(map(len, lines))]
        is_before_cues = self.format == "vtt"
        for is_syntax, run in groupby(range(len(lines)), lambda at: self._is_syntax(lines, at)):
            numbers = list(run)
            start, end = starts[numbers[0]], starts[numbers[-1] + 1]
            keyword = lines[numbers[0]].split()[:1]
            opens_block = not start or lines[numbers[0] - 1].isspace()
            if is_syntax:
                is_before_cues &= "-->" not in raw[start:end]
                ids = (at for at in numbers if not _MACHINE_LINE.fullmatch(lines[at]))
                if named := [("id", starts[at], starts[at + 1]) for at in ids]:
                    yield named
            elif is_before_cues and keyword in (["WEBVTT"], ["STYLE"], ["REGION"]):
                yield list(_header_stretches(raw, start, end))
            elif keyword == ["NOTE"] and opens_block:
                yield [("note", raw.index("NOTE", start) + len("NOTE"), end)]
            else:
                yield list(_cue_stretches(raw, start, end))

    def _is_syntax(self, lines: Sequence[str], at: int) -> bool:
        line = lines[at]
        if line.isspace() or _TIMING.fullmatch(line):
            return True
        if at + 1 == len(lines) or not _TIMING.fullmatch(lines[at + 1]):
            return False
        is_named_id = self.format == "vtt" and at > 0 and lines[at - 1].isspace()
        return is_named_id or line.strip().isdecimal()


def _header_stretches(raw: str, start: int, end: int) -> Iterator[_Stretch]:
    """Yield the title and the metadata after "WEBVTT", or the names in a style sheet."""
    if raw.startswith("WEBVTT", start):
        yield "note", start + len("WEBVTT"), end
        return
    for found in _IN_HEADER.finditer(raw, start, end):
        yield str(found.lastgroup), *found.span(found.lastindex or 0)


def _cue_stretches(raw: str, start: int, end: int) -> Iterator[_Stretch]:
    """Divide a cue's text at its voice tags, such as "<v Ann Lee (Sales)>"."""
    for tag in _VOICE_TAG.finditer(raw, start, end):
        yield "text", start, tag.start()
        if tag[1] is not None:
            yield "speaker", *tag.span(1)
            yield "note", *tag.span(2)
        start = tag.end()
    yield "text", start, end
