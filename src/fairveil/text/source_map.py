"""Read a text out of its source, and map offsets and edits of that text back to the source.

The source may spell characters as escapes, and may have markup between the pieces of a word.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from fairveil.text.spans import Edit, apply_edits

# No name runs on over a blank line, and after "=" it is no soft break.
APART = "\n\n"
# The blanks that stand for <tr> or <table>, and for <td> or <th>.
NEW_ROW, NEW_CELL = "\f\n", "\v\n"
_BLANKS = re.compile(r"(\s+)")


class Block(NamedTuple):
    """A stretch that is encoded as a whole, so ``write`` spells it anew when its text changes.

    ``locate`` gives the part of the block that spells ``start:end`` of its text.
    """

    write: Callable[[str], str]
    locate: Callable[[int, int], tuple[int, int]]


class OnEdit(Enum):
    """What becomes of an `Encoded` stretch that an edit covers."""

    REPLACE = auto()
    KEEP = auto()
    # With or without an edit.
    REMOVE = auto()


class Encoded(NamedTuple):
    """``source[start:end]`` reads as ``plain``: one character at most, unless kept or a block."""

    start: int
    end: int
    plain: str
    on_edit: OnEdit = OnEdit.REPLACE
    block: Block | None = None


class Region(NamedTuple):
    """New characters in ``source[start:end]`` must go through ``escape``."""

    start: int
    end: int
    escape: Callable[[str], str]


class SourceMap:
    """``text`` is ``source`` with its ``codes`` read. Codes and regions are sorted and apart."""

    def __init__(self, source: str, codes: Sequence[Encoded] = (), regions: Sequence[Region] = ()):
        self.source, self.codes, self._regions = source, codes, regions
        self._starts: list[int] = []
        self._ends: list[int] = []
        pieces = []
        position = length = 0
        for code in codes:
            pieces += [source[position : code.start], code.plain]
            self._starts.append(length + code.start - position)
            position, length = code.end, self._starts[-1] + len(code.plain)
            self._ends.append(length)
        self.text = "".join(pieces) + source[position:]
        self.removals = [Edit(c.start, c.end, "") for c in codes if c.on_edit is OnEdit.REMOVE]

    def source_range(self, start: int, end: int) -> tuple[int, int]:
        """Return what spells ``text[start:end]``, less the soft breaks and tags at its edges."""
        if (at := bisect_right(self._starts, start) - 1) >= 0:
            code, offset = self.codes[at], start - self._starts[at]
            if offset >= len(code.plain):
                start = code.end + offset - len(code.plain)
            else:
                start = code.start + (code.block.locate(offset, offset + 1)[0] if code.block else 0)
        if (at := bisect_left(self._starts, end) - 1) >= 0:
            code, offset = self.codes[at], end - self._starts[at]
            if code.block and offset <= len(code.plain):
                end = code.start + code.block.locate(offset - 1, offset)[1]
            else:
                end = code.end + max(0, offset - len(code.plain))
        return start, max(start, end)

    def source_edits(self, edits: Sequence[Edit]) -> list[Edit]:
        """Turn sorted edits of ``text`` into sorted edits of ``source``, with the removals."""
        result = list(self.removals)
        in_blocks = defaultdict(list)
        for edit in edits:
            for part, at in self._parts(edit):
                if at is None:
                    result.append(self._spell(part))
                else:
                    in_blocks[at].append(part.shifted(-self._starts[at]))
        for at, inside in in_blocks.items():
            start, end, plain, _, block = self.codes[at]
            if block and (changed := apply_edits(plain, inside)) != plain:
                result.append(Edit(start, end, block.write(changed)))
        return sorted(result, key=lambda edit: (edit.start, edit.end))

    def _inside(self, edit: Edit) -> range:
        return range(bisect_right(self._ends, edit.start), bisect_left(self._starts, edit.end))

    def _parts(self, edit: Edit) -> Iterator[tuple[Edit, int | None]]:
        """Cut an edit round markup and at the edges of blocks. Each part comes with its block."""
        if len(pieces := self._pieces(edit)) == 1:
            yield Edit(*pieces[0][:2], edit.replacement), pieces[0][2]
            return
        for word in _word_by_word(self.text, edit):
            for number, (start, end, at) in enumerate(self._pieces(word)):
                yield Edit(start, end, "" if number else word.replacement), at

    def _pieces(self, edit: Edit) -> list[tuple[int, int, int | None]]:
        pieces: list[tuple[int, int, int | None]] = []
        position = edit.start
        for at in self._inside(edit):
            code = self.codes[at]
            if code.block or code.on_edit is not OnEdit.REPLACE:
                if position < self._starts[at]:
                    pieces.append((position, self._starts[at], None))
                if code.block:
                    pieces.append(
                        (max(position, self._starts[at]), min(edit.end, self._ends[at]), at)
                    )
                position = self._ends[at]
        if position < edit.end or position == edit.start:
            pieces.append((position, edit.end, None))
        return pieces

    def _spell(self, edit: Edit) -> Edit:
        """Write each character as the replaced text wrote it, or else as its region demands."""
        start, end = self.source_range(edit.start, edit.end)
        spellings, literal, position = {}, [], start
        for at in self._inside(edit):
            code = self.codes[at]
            spellings[code.plain] = self.source[code.start : code.end]
            literal.append(self.source[position : code.start])
            position = code.end
        spellings |= {char: char for char in "".join(literal) + self.source[position:end]}
        at = bisect_right(self._regions, start, key=lambda region: region.start) - 1
        escape = self._regions[at].escape if at >= 0 and start < self._regions[at].end else str
        return Edit(start, end, "".join(spellings.get(c) or escape(c) for c in edit.replacement))


class JoinedText(SourceMap):
    """One ``text`` from several ``pieces``, such as the runs of a paragraph or some cues.

    ``gaps`` has what is read between each two pieces, by default nothing. No edit changes a gap.
    Each new word goes to the piece in which the old one began. If the numbers of words differ,
    all go to the first.
    """

    def __init__(self, pieces: Sequence[str], gaps: Sequence[str] = ()) -> None:
        self.pieces = pieces
        self._offsets = list(accumulate((len(piece) + 1 for piece in pieces), initial=0))
        between = zip(self._offsets[1:-1], gaps or [""] * (len(pieces) - 1), strict=True)
        codes = [Encoded(end - 1, end, gap, OnEdit.KEEP) for end, gap in between]
        super().__init__("\0".join(pieces), codes)

    def piece_edits(self, edits: Sequence[Edit]) -> list[list[Edit]]:
        """Turn sorted edits of ``text`` into the edits of each piece."""
        result: list[list[Edit]] = [[] for _ in self.pieces]
        for edit in self.source_edits(edits):
            number = bisect_right(self._offsets, edit.start) - 1
            result[number].append(edit.shifted(-self._offsets[number]))
        return result

    def piece_ranges(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Yield the number of each piece that ``text[start:end]`` touches, and its part of it."""
        for part in self._pieces(Edit(start, end, "")):
            first, last = self.source_range(*part[:2])
            number = bisect_right(self._offsets, first) - 1
            yield number, first - self._offsets[number], last - self._offsets[number]

    def new_pieces(self, edits: Sequence[Edit]) -> list[str]:
        """Return each piece after the edits of ``text``."""
        return list(map(apply_edits, self.pieces, self.piece_edits(edits)))


def _word_by_word(text: str, edit: Edit) -> Iterator[Edit]:
    """Pair old and new words where their numbers agree, so that each stays in its own tags."""
    old, new = _BLANKS.split(text[edit.start : edit.end]), _BLANKS.split(edit.replacement)
    if len(old) != len(new) or not all(old):
        yield edit
        return
    position = edit.start
    for before, after in zip(old, new, strict=True):
        if before != after:
            yield Edit(position, position + len(before), after)
        position += len(before)
