"""Plain text, in which a record is a paragraph."""

from collections.abc import Iterator

from fairveil.io.columns.selection import Columns
from fairveil.io.reader import TextReader, TextRecord
from fairveil.io.storage.inputs import Input
from fairveil.text.document import Document, Segment

# A corpus with one sentence a line and no blank lines must still stream.
LONGEST_PARAGRAPH = 200_000


class PlainReader(TextReader):
    """Reads paragraphs, each as the column "text"."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self.set_one_document()
        self._choice = columns.choose(("text",))
        columns.check("The input is read as plain text (see --format), so it has")

    def records(self) -> Iterator[Document]:
        blanks: list[str] = []
        lines: list[str] = []
        length = 0
        for line in self.text.lines():
            is_blank = line.isspace()
            if lines and (is_blank or length >= LONGEST_PARAGRAPH):
                yield self._paragraph(blanks, lines)
                blanks, lines, length = [], [], 0
            if is_blank:
                blanks.append(line)
            else:
                lines.append(line)
                length += len(line)
        if lines:
            yield self._paragraph(blanks, lines)
        else:
            self.tail = "".join(blanks)

    def _paragraph(self, blanks: list[str], lines: list[str]) -> Document:
        raw = "".join(lines)
        text, role = raw.rstrip("\r\n"), self._choice
        segments = []
        if role is not False and self.columns.is_wanted(text, role):
            segments.append(Segment("text", text, role))
        return TextRecord(segments, "".join(blanks), raw)
