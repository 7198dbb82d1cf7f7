"""Undo the edits in plain text, line by line: edits can empty a paragraph, or split it."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from fairveil.replace.vault.contents import RowEntry
from fairveil.replace.vault.rows import altered, extra_rows, missing_rows
from fairveil.replace.vault.values import LINE_END, is_edited, original_of

_NOUN = "Paragraph"


class ParagraphRestorer:
    def __init__(self, entries: Iterator[RowEntry], lines: Iterator[str]) -> None:
        self.rows = 0
        self.rows_changed = 0
        self._entries = entries
        self._lines = lines
        self._ahead: deque[str] = deque()

    def restore(self) -> Iterator[str]:
        """Yield the original text in pieces."""
        for entry in self._entries:
            self.rows += 1
            self.rows_changed += any(map(is_edited, entry["values"]))
            if entry["values"]:
                yield from self._paragraph(entry)
            else:
                yield from self._lines_while(is_blank=True)
                yield from self._lines_while(is_blank=False)
        yield from self._lines_while(is_blank=True)
        if self._peek(1):
            raise extra_rows(self.rows, _NOUN)

    def _paragraph(self, entry: RowEntry) -> Iterator[str]:
        if entry.get("is_bare") and self.rows > 1 and "".join(self._peek(1)).isspace():
            yield self._ahead.popleft()
        while (
            original := _original_paragraph(entry, "".join(lines := self._peek(entry["lines"])))
        ) is None:
            if not lines:
                known = self.rows + sum(1 for _ in self._entries)
                raise missing_rows(self.rows - 1, known, _NOUN)
            if not lines[0].isspace():
                raise altered(self.rows, _NOUN)
            yield self._ahead.popleft()
        for _ in lines:
            self._ahead.popleft()
        yield original

    def _lines_while(self, *, is_blank: bool) -> Iterator[str]:
        while self._peek(1) and self._ahead[0].isspace() == is_blank:
            yield self._ahead.popleft()

    def _peek(self, count: int) -> list[str]:
        self._ahead.extend(islice(self._lines, max(0, count - len(self._ahead))))
        return list(islice(self._ahead, count))


def _original_paragraph(entry: RowEntry, found: str) -> str | None:
    """Line ends belong to the file: if they were converted, the original follows suit."""
    [value], ends = entry["values"], LINE_END.findall(found)
    last = ends[-1] if ends and found.endswith(ends[-1]) else ""
    # An editor may have added the file's last line end, or dropped it.
    readings = [(found, ""), (found + "\n", ""), (found.removesuffix(last), last)]
    for text, kept in readings[-1:] if entry.get("is_bare") else readings:
        if (original := original_of(value, text)) is not None:
            written = LINE_END.findall(value["new"]) if "new" in value else value.get("line_ends")
            is_converted = ends and not set(ends) & set(written or "\n")
            return (LINE_END.sub(ends[0], original) if is_converted else original) + kept
    return None
