"""Decode an input piece by piece, in a way that encoding again undoes exactly."""

import codecs
import io
import re
from collections.abc import Iterator

from fairveil.errors import FairveilError
from fairveil.limits import RECORD_SIZE, record_too_large
from fairveil.records import notify
from fairveil.storage import charsets
from fairveil.storage.inputs import Input

CHUNK_BYTES = 1 << 18
_NARROW_TEXT = re.compile(rb"[a-z ,.]{24}")
_UTF8_WORDS = re.compile(rb"[A-Za-z]\xc3[\xa0-\xbf]|\xc3[\x80-\xbf][a-z]{2}")
_MIXED = "Some words seem to be UTF-8, unlike the rest: check them, since names may hide there."
_SIGNATURES = {
    rb"PK\x03\x04": "a zip archive or an Office file: unpack it, or save it as CSV",
    rb"\xd0\xcf\x11\xe0": "an old Office file: save it as CSV",
    rb"%PDF-": "a PDF: extract its text first",
    rb"\{\\rtf": "RTF, whose escapes would hide names: save it as plain text",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, but not by gzip: unpack it",
    rb"ARROW1|\xff\xff\xff\xff": "an Arrow file: save it as Parquet",
    rb"PAR1\x15": "a Parquet file: pass --format parquet",
}


class TextInput:
    """The text of an input, to be read once through `chunks` or `lines`.

    ``sample`` is how it begins. ``mark`` is its byte-order mark, which is no part of the text.
    """

    def __init__(self, source: Input) -> None:
        self.name = source.name
        self.progress = source.progress
        self._stream = source.stream
        for signature, description in _SIGNATURES.items():
            if re.match(signature, source.head):
                raise FairveilError(f"The input, {self.name}, is {description}.")
        self.mark, marked = charsets.byte_order_mark(source.head)
        self._notices = source.notices
        self._stream.read(len(self.mark))
        first = self._stream.read(CHUNK_BYTES)
        self.encoding = marked or self._unmarked_encoding(source, first)
        self._decoder = codecs.getincrementaldecoder(self.encoding)()
        self._line = 1
        self._has_ended = False
        self.sample = self._decoded(first)

    def chunks(self) -> Iterator[str]:
        """Yield the text in pieces."""
        yield self.sample
        while not self._has_ended:
            yield self._decoded(self._stream.read(CHUNK_BYTES))

    def lines(self) -> Iterator[str]:
        """Yield each line with its own ending: LF, CRLF, CR or none."""
        unfinished: list[str] = []
        length = 0
        for chunk in self.chunks():
            # Readers keep blank lines with the next record. Held back here, they are counted.
            # A chunk's last CR may be half of a CRLF.
            cut = max(chunk.rfind("\n"), chunk.rfind("\r", 0, -1)) + 1
            if cut and not chunk.isspace():
                yield from split_lines("".join([*unfinished, chunk[:cut]]))
                unfinished.clear()
                length = 0
            else:
                cut = 0
            unfinished.append(chunk[cut:])
            length += len(chunk) - cut
            if length > RECORD_SIZE:
                raise record_too_large(
                    f"The record that reaches line {self._line:,} of {self.name}"
                )
        yield from split_lines("".join(unfinished))

    def _unmarked_encoding(self, source: Input, data: bytes) -> str:
        if wide := charsets.wide_encoding(data):
            return wide
        # Stand-ins are written long before a late "é" is read, so the search cannot wait for it.
        if data.isascii() and len(data) == CHUNK_BYTES:
            data = source.find_ahead(lambda piece: not piece.isascii()) or data
        if data.isascii():
            # The only names with accents may have been replaced, and must come back as they were.
            return source.legacy_encoding or "utf-8"
        if _begins_as_utf8(data) or charsets.is_meant_as_utf8(data):
            return "utf-8"
        encoding = source.legacy_encoding or charsets.legacy_encoding(data)
        if encoding is None:
            raise self._not_one_text()
        notify(
            self._notices,
            f"The input is not UTF-8, and was taken as {charsets.NAMES.get(encoding, encoding)}: "
            "if that is wrong, convert it to UTF-8, since misread names can be missed.",
        )
        return encoding

    def _not_one_text(self) -> FairveilError:
        return FairveilError(
            f"The input, {self.name}, is binary, or in an unknown or mixed encoding: "
            "save it as UTF-8 text."
        )

    def _decoded(self, data: bytes) -> str:
        self._has_ended = len(data) < CHUNK_BYTES
        # Names spelled with a NUL after each letter, or misread as Chinese, pass every detector.
        if self.encoding.startswith(("utf-16", "utf-32")):
            if _NARROW_TEXT.search(data):
                raise self._not_one_text()
        elif charsets.is_wide(data):
            raise self._not_one_text()
        elif self.encoding in charsets.NAMES and _UTF8_WORDS.search(data):
            notify(self._notices, _MIXED)
        try:
            chunk = self._decoder.decode(data, self._has_ended)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(self.encoding, "replace")
        else:
            self._line += count_lines(chunk)
            return chunk
        # Raised out here so that the decoder's error, which holds the data, is not chained.
        raise FairveilError(
            f"Line {self._line + count_lines(before):,} of {self.name} is not valid "
            f"{charsets.NAMES.get(self.encoding, self.encoding.upper())}, unlike the text before "
            "it: save the whole file in one encoding, best UTF-8."
        )


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only, unlike `str.splitlines`, and keep the endings."""
    return io.StringIO(text, newline="").readlines()


def count_lines(text: str) -> int:
    """Count the line endings in ``text``."""
    return text.count("\n") or text.count("\r")


def _begins_as_utf8(data: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data, len(data) < CHUNK_BYTES)
    except UnicodeDecodeError:
        return False
    return True
