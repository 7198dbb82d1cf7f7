"""Move a record's own character offsets, and the text that they quote, to its new text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

from fairveil.io.columns.annotations.offsets import escaped
from fairveil.text.document import Annotation, OffsetLink, Segment
from fairveil.text.formulas import GUARD, becomes_formula
from fairveil.text.spans import Edit, apply_edits

_WORD = re.compile(r"\S+")
_ESCAPE = re.compile(r"\\(?:u....|U.{8}|x..|.)")


def move_annotations(
    segments: Sequence[Segment], edits: Sequence[Sequence[Edit]]
) -> list[list[Edit]]:
    """Given the edits of each field of a record, return them with those of its annotations."""

    @cache
    def new_text(target: int) -> _EditedText:
        return _EditedText(segments[target].text, edits[target])

    moved = []
    for field, own in zip(segments, edits, strict=True):
        annotation = field.annotation
        if annotation is None:
            moved.append(list(own))
            continue
        changes = list(_within_prose(field.text, annotation, own))
        for link in annotation.links:
            if edits[link.target]:
                new = _restated(link, new_text(link.target), annotation.has_formula_guard)
                if new is not None and new != field.text[slice(*link.at)]:
                    changes.append(Edit(*link.at, new))
        moved.append(sorted(changes))
    return moved


class _EditedText:
    """A text after its edits, and where each place of the old text lies in it."""

    def __init__(self, old: str, edits: Sequence[Edit]) -> None:
        self.old = old
        self.text = apply_edits(old, edits)
        self.is_formula = becomes_formula(old, self.text)
        self._edits = edits
        self._starts = [edit.start for edit in edits]
        self._ends = [edit.end for edit in edits]
        growth = (len(edit.replacement) - (edit.end - edit.start) for edit in edits)
        self._shifts = list(accumulate(growth, initial=0))

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Return the new span, which covers the whole of each replaced word that it touched."""
        before = bisect_right(self._ends, start)
        new_start = start + self._shifts[before]
        if before < len(self._edits) and (edit := self._edits[before]).start < start:
            words = [new[0] for old, new in self._words(edit) if old[1] > start]
            new_start = edit.start + self._shifts[before] + min(words, default=0)
        if start == end:
            return new_start, new_start
        last = bisect_left(self._starts, end) - 1
        new_end = end + self._shifts[last + 1]
        if last >= 0 and (edit := self._edits[last]).end > end:
            words = [new[1] for old, new in self._words(edit) if old[0] < end]
            new_end = edit.start + self._shifts[last] + max(words, default=len(edit.replacement))
        return new_start, max(new_start, new_end)

    def _words(self, edit: Edit) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        """Pair the old words with the new ones, if there are as many of each."""
        old = [word.span() for word in _WORD.finditer(self.old, edit.start, edit.end)]
        new = [word.span() for word in _WORD.finditer(edit.replacement)]
        return list(zip(old, new, strict=True)) if len(old) == len(new) else []


def _restated(link: OffsetLink, new: _EditedText, has_formula_guard: bool) -> str | None:
    start, end = new.span(*link.span)
    if link.fact == "quote":
        quote = new.text[start:end]
        return None if quote == new.old[slice(*link.span)] else escaped(quote, link.quoting)
    if link.fact == "length":
        return str(end - start)
    shift = len(GUARD) if has_formula_guard and new.is_formula else 0
    return str(max(0, (start if link.fact == "start" else end) + shift + link.error))


def _within_prose(text: str, annotation: Annotation, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Cut the detectors' edits down to the free strings, so that the cell still parses."""
    ends = [edit.end for edit in edits]
    for first, last, quoting in annotation.prose:
        escapes = _ESCAPE.finditer(text, first, last) if quoting and edits else ()
        around = {at: each.span() for each in escapes for at in range(each.start() + 1, each.end())}
        index, free = bisect_right(ends, first), first
        while index < len(edits) and (edit := edits[index]).start < last:
            start = max(free, around.get(edit.start, (edit.start,))[0])
            free = max(start, min(last, around.get(edit.end, (edit.end,))[-1]))
            yield Edit(start, free, escaped(edit.replacement, quoting))
            index += 1
