"""Step through JSON text of any length, one value or mark at a time."""

import json
import re

from fairveil.errors import FairveilError
from fairveil.io.storage.decoding import TextInput, count_lines
from fairveil.limits import nested_too_deeply, record_too_large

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


class JsonCursor:
    """A position in JSON text. What it has passed is kept until `take` collects it.

    ``element`` numbers the element of an array being read, for errors: all may share one line.
    ``decoder`` parses the values, each of at most ``limit`` characters.
    """

    def __init__(self, text: TextInput, decoder: json.JSONDecoder, limit: int) -> None:
        self.element = 0
        self._decoder = decoder
        self._limit = limit
        self._name = text.name
        self._chunks = text.chunks()
        self._buffer = ""
        self._taken = self._position = 0
        self._first_line = 1

    def peek(self, skip: int = 0) -> str:
        """Return the next mark, or "" at the end. With ``skip=1``, the one after it."""
        while True:
            marks = _MARKS.match(self._buffer, self._position)
            assert marks is not None
            self._position, ahead = marks.end(1), marks.end(1 + skip)
            if ahead < len(self._buffer) or not self._refill():
                return self._buffer[ahead : ahead + 1]

    def accept(self, mark: str) -> bool:
        """Pass ``mark`` if it comes next."""
        is_next = self.peek() == mark
        self._position += is_next
        return is_next

    def expect(self, mark: str) -> None:
        """Pass ``mark``, or raise `FairveilError`."""
        if not self.accept(mark):
            raise self.error(f"expecting '{mark}'")

    def value(self) -> object:
        """Parse and pass the value that begins here."""
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                cause, end = error.msg, error.pos
            except RecursionError:
                raise nested_too_deeply(self.place()) from None
            else:
                cause = ""
            may_be_cut = end > len(self._buffer) - _MARGIN or cause.startswith("Unterminated")
            if may_be_cut and self._refill():
                continue
            if end - self._position > self._limit:
                raise record_too_large(self.place())
            if cause:
                before = self._buffer[max(0, end - 200) : end].rstrip()
                if before.endswith(",") and self._buffer.startswith(("}", "]"), end):
                    cause = "a trailing comma"
                raise self.error(cause.lower().removesuffix(" at").removesuffix(" starting"), end)
            self._position = end
            return value

    def take(self) -> str:
        """Return the text passed since the last call."""
        start, self._taken = self._taken, self._position
        return self._buffer[start : self._position]

    def place(self) -> str:
        """Name the value that ends or begins here, for an error."""
        line = self._first_line + count_lines(self._buffer[: self._position])
        within = f" (element {self.element:,})" if self.element else ""
        return f"The JSON at line {line:,} of {self._name}{within}"

    def error(self, cause: str, position: int | None = None) -> FairveilError:
        """Describe a fault that shows at ``position``, by default the current one."""
        fault = self._position if position is None else position
        first, last = (
            self._first_line + count_lines(self._buffer[:end]) for end in (self._position, fault)
        )
        # A line that is cut short shows its fault only on the next one.
        noticed = f", noticed on line {last:,}" if last != first else ""
        within = f" at element {self.element:,}" if self.element else ""
        usual = (
            found for opening, found in _USUAL_FAULTS if self._buffer.startswith(opening, fault)
        )
        cause, cure = next(usual, (cause, "mend or remove that record"))
        return FairveilError(
            f"The JSON from line {first:,} of {self._name} is broken{within} ({cause}{noticed}): "
            f"{cure}."
        )

    def _refill(self) -> bool:
        pieces = [self._buffer[self._taken :]]
        if len(pieces[0]) > self._limit + _MARGIN:
            raise record_too_large(self.place())
        added = 0
        # Doubling keeps the repeated parsing of a huge value linear.
        for chunk in self._chunks:
            pieces.append(chunk)
            added += len(chunk)
            if added > min(len(pieces[0]), self._limit - len(pieces[0])):
                break
        if added:
            self._first_line += count_lines(self._buffer[: self._taken])
            self._buffer = "".join(pieces)
            self._position -= self._taken
            self._taken = 0
        return added > 0
