"""One decoding of a text, and the way back from its offsets and edits to those of its source."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from fairveil.text.spans import Edit, apply_edits

# No name runs on over a blank line, and after "=" it is no soft break.
APART = "\n\n"
_BLANKS = re.compile(r"(\s+)")


class Block(Protocol):
    """A stretch that is encoded as a whole, and so is written anew when its text changes."""

    def write(self, text: str) -> str: ...

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Return the part of the block that spells ``start:end`` of its text."""
        ...


class Fate(Enum):
    """What becomes of a code under an edit."""

    REPLACED = auto()
    KEPT = auto()
    # With or without an edit.
    REMOVED = auto()


class Code(NamedTuple):
    """``source[start:end]`` reads as ``plain``.

    A replaced code that is no block stands for one character at most.
    """

    start: int
    end: int
    plain: str
    fate: Fate = Fate.REPLACED
    block: Block | None = None


class Region(NamedTuple):
    """New characters in ``source[start:end]`` must go through ``escape``."""

    start: int
    end: int
    escape: Callable[[str], str]


class Layer:
    """``source`` with its ``codes`` read. Codes and regions are sorted and free of overlaps."""

    def __init__(self, source: str, codes: Sequence[Code], regions: Sequence[Region] = ()) -> None:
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
        self.removals = [Edit(c.start, c.end, "") for c in codes if c.fate is Fate.REMOVED]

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
        result = list(self.removals)
        in_blocks = defaultdict(list)
        for edit in edits:
            for part, at in self._parts(edit):
                if at is None:
                    result.append(self._spell(part))
                else:
                    shift = self._starts[at]
                    in_blocks[at].append(
                        Edit(part.start - shift, part.end - shift, part.replacement)
                    )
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
            if code.block or code.fate is not Fate.REPLACED:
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
