"""Step through JSON text of any length, one value or mark at a time."""

import json
import re

from fairveil.errors import FairveilError
from fairveil.io.storage.decoding import TextInput, count_lines
from fairveil.limits import nested_too_deeply, record_too_large
from fairveil.text.structure.values import Cursor

# Files that were joined with `cat` have byte-order marks between their values.
_MARKS = re.compile(r"([ \t\r\n\ufeff]*+)(.?[ \t\r\n\ufeff]*+)")
# A value that ends or fails this near the buffer's end may only be cut off, as in "-Infinit".
_MARGIN = 16
_USUAL_FAULTS = (
    (("//", "/*", "#"), ("a comment", "remove it, since JSON has none")),
    (("'", "“", "”"), ("the wrong kind of quotes", 'put keys and strings between plain ones (")')),
    (("```",), ("a Markdown fence", "remove the lines with backticks")),
    (("True", "False", "None"), ("a Python constant", "write the file with json.dump")),
)


class JsonCursor(Cursor):
    """A position in JSON text.

    ``element`` numbers the element of an array being read, for errors: all may share one line.
    ``decoder`` parses the values, each of at most ``limit`` characters.
    """

    def __init__(self, text: TextInput, decoder: json.JSONDecoder, limit: int) -> None:
        super().__init__(text.chunks(), self._refuse_past_limit)
        self.element, self._input, self._decoder, self._limit = 0, text, decoder, limit

    def peek(self, skip: int = 0) -> str:
        """Return the next mark, or "" at the end. With ``skip=1``, the one after it."""
        marks = self.match(_MARKS)
        assert marks is not None
        self.position, ahead = self._start + marks.end(1), marks.end(1 + skip)
        return self._text[ahead : ahead + 1]

    def accept(self, mark: str) -> bool:
        """Pass ``mark`` if it comes next."""
        is_next = self.peek() == mark
        self.position += is_next
        return is_next

    def expect(self, mark: str) -> None:
        """Pass ``mark``, or raise `FairveilError`."""
        if not self.accept(mark):
            raise self.error(f"expecting '{mark}'")

    def parse(self) -> object:
        """Parse and pass the value that begins here."""
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self.position - self._start)
            except json.JSONDecodeError as error:
                cause, end = error.msg, error.pos
            except RecursionError:
                raise nested_too_deeply(self.place()) from None
            else:
                cause = ""
            may_be_cut = end > len(self._text) - _MARGIN or cause.startswith("Unterminated")
            if may_be_cut and self._refill():
                continue
            self._refuse_past_limit(self._start + end - self.position)
            if cause:
                before = self._text[max(0, end - 200) : end].rstrip()
                if before.endswith(",") and self._text.startswith(("}", "]"), end):
                    cause = "a trailing comma"
                cause = cause.lower().removesuffix(" at").removesuffix(" starting")
                raise self.error(cause, self._start + end)
            self.position = self._start + end
            return value

    def place(self) -> str:
        """Name the value that ends or begins here, for an error."""
        within = f" (element {self.element:,})" if self.element else ""
        return f"The JSON at line {self._line_at(self.position):,} of {self._input.name}{within}"

    def error(self, cause: str, position: int | None = None) -> FairveilError:
        """Describe a fault that shows at ``position``, by default the current one."""
        fault = self.position if position is None else position
        first, last = self._line_at(self.position), self._line_at(fault)
        # A line that is cut short shows its fault only on the next one.
        noticed = f", noticed on line {last:,}" if last != first else ""
        within = f" at element {self.element:,}" if self.element else ""
        ahead = self._text[fault - self._start :]
        usual = (found for opening, found in _USUAL_FAULTS if ahead.startswith(opening))
        cause, cure = next(usual, (cause, "mend or remove that record"))
        return FairveilError(
            f"The JSON from line {first:,} of {self._input.name} is broken{within} "
            f"({cause}{noticed}): {cure}."
        )

    def _line_at(self, position: int) -> int:
        return self._input.line - count_lines(self._text[position - self._start :])

    def _refuse_past_limit(self, size: int) -> None:
        if size > self._limit:
            raise record_too_large(self.place())
