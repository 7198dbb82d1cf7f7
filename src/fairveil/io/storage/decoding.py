"""Decode an input piece by piece, in a way that encoding again undoes exactly."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fairveil.errors import FairveilError
from fairveil.limits import RECORD_SIZE, check_record_size, record_too_large

if TYPE_CHECKING:
    from fairveil.io.storage.inputs import Input

CHUNK_BYTES = 1 << 18
_UNICODE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_LEGACY = "cp1252 cp1250 cp850 mac-roman cp1251 koi8-r gb18030 big5 cp932 euc-jp cp949".split()
# Measured on small tables of names: with less of a lead, the best guess is sometimes wrong.
_SURE_LEAD = 1.5
# These codecs would write a byte-order mark before each record.
_UNMARKED = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
_UNACCENTED = str.maketrans("ßæÆøØðþđıłŁœŒ‘’“”–—", "saAoOdtdilLoO''\"\"--")
_NARROW_TEXT = re.compile(rb"[a-z ,.]{24}")
_WIDE_TEXT = re.compile(rb"(?:[^\0][\0-\6]{1,3}){6}|\A\0?(?:[^\0]\0){2}")
_UTF8_WORDS = re.compile(rb"[A-Za-z]\xc3[\xa0-\xbf]|\xc3[\x80-\xbf][a-z]{2}")
_NOT_TEXT = {
    rb"PK\x03\x04": "a zip archive or an Office file: give it its own extension",
    rb"\xd0\xcf\x11\xe0": "encrypted or an old .xls, .doc or .ppt: save it as .xlsx, .docx or "
    ".pptx without a password",
    rb"%PDF-": "a PDF: give it its own extension",
    rb"\{\\rtf": "RTF, whose escapes would hide names: save it as plain text",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, but not by gzip: unpack it",
    rb"ARROW1|\xff\xff\xff\xff": "an Arrow file: save it as Parquet",
    rb"PAR1\x15": "a Parquet file: pass --format parquet",
}


class TextInput:
    """The text of an input, to be read once through `whole`, `chunks` or `lines`.

    ``sample`` is how it begins. ``mark`` is its byte-order mark, which is no part of the text.
    ``line`` is the one that the decoding has reached.
    """

    def __init__(self, source: "Input") -> None:
        for signature, description in _NOT_TEXT.items():
            if re.match(signature, source.head):
                raise FairveilError(f"The input, {source.name}, is {description}.")
        self.name = source.name
        self._stream = source.stream
        given = source.encoding and codec_named(source.encoding)
        marked = next((e for e in _UNICODE if source.head.startswith("\ufeff".encode(e))), None)
        self.mark = "\ufeff".encode(marked) if marked else b""
        self._stream.read(len(self.mark))
        first = self._stream.read(CHUNK_BYTES)
        self.encoding = marked or given or self._guessed_encoding(source, first)
        self._decoder = codecs.getincrementaldecoder(self.encoding)()
        self.line = 1
        self._has_ended = False
        self.sample = self._decoded(first)

    def whole(self) -> str:
        """Return all the text, which may be as long as one record."""
        text = ""
        for chunk in self.chunks():
            text += chunk
            check_record_size(len(text), f"The input, {self.name},")
        return text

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
                raise record_too_large(f"The record that reaches line {self.line:,} of {self.name}")
        yield from split_lines("".join(unfinished))

    def _guessed_encoding(self, source: "Input", sample: bytes) -> str:
        # Stand-ins are written long before a late "é" is read, so the guess cannot wait for it.
        if sample.isascii() and len(sample) == CHUNK_BYTES:
            sample = source.find_ahead(lambda piece: not piece.isascii()) or sample
        if sample.isascii() and not _is_wide(sample):
            # The only names with accents may have been replaced, and must come back as they were.
            return source.legacy_encoding or "utf-8"
        guess, *rivals = likely_encodings(sample)
        if guess.startswith("utf"):
            return guess
        if source.legacy_encoding:
            return source.legacy_encoding
        if not guess or _UTF8_WORDS.search(sample):
            raise self._not_one_text()
        if rivals:
            raise FairveilError(
                f"The input, {self.name}, may be in {guess} or {' or '.join(rivals)}: "
                "give --encoding, such as cp1252 for a file from Windows in a Western language."
            )
        source.notices.append(f"The input is not UTF-8, and was read as {guess}.")
        return guess

    def _not_one_text(self) -> FairveilError:
        return FairveilError(
            f"The input, {self.name}, is binary, or in an unknown or mixed encoding: "
            "give --encoding, or save it as UTF-8 text."
        )

    def _decoded(self, data: bytes) -> str:
        self._has_ended = len(data) < CHUNK_BYTES
        # Names spelled with a NUL after each letter, or misread as Chinese, pass every detector.
        is_wide = self.encoding.startswith(("utf-16", "utf-32"))
        if _NARROW_TEXT.search(data) if is_wide else _is_wide(data):
            raise self._not_one_text()
        try:
            chunk = self._decoder.decode(data, self._has_ended)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(self.encoding, "replace")
        else:
            self.line += count_lines(chunk)
            return chunk
        # Raised out here so that the decoder's error, which holds the data, is not chained.
        raise FairveilError(
            f"Line {self.line + count_lines(before):,} of {self.name} is not valid "
            f"{self.encoding.upper()}: give --encoding, or save the whole file in one, best UTF-8."
        )


def likely_encodings(data: bytes) -> list[str]:
    """Return the likeliest encoding, or "" for no text, and then its close rivals."""
    # Imported late because ASCII files do without it.
    import chardet

    # Words in ASCII read alike in all code pages, and would drown the few that tell them apart.
    if not _is_wide(data):
        data = b" ".join(word for word in re.split(rb"[\t-/:-?]", data) if not word.isascii())
    found = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=(*_UNICODE, *_UNMARKED, *_LEGACY),
    )
    readings: dict[str, str] = {}
    for each in found:
        if (name := each["encoding"]) and each["confidence"] * _SURE_LEAD >= found[0]["confidence"]:
            text = data.decode(name, "replace")
            is_western = text == data.decode("cp1252", "replace")
            readings.setdefault(text, "cp1252" if is_western else codec_named(name))
    return list(readings.values()) or [""]


def codec_named(name: str) -> str:
    """Return the codec for an encoding that the user gave, or raise `FairveilError`."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise FairveilError(
            f"There is no encoding {name!r}: give one of Python's, such as cp1252 or utf-16."
        ) from None
    codec = codecs.lookup(name).name
    return _UNMARKED.get(codec, codec)


def spellable(text: str, encoding: str) -> str:
    """Return ``text`` with each character that ``encoding`` lacks as its base letter, or "?"."""
    if text.isascii() or encoding.startswith("utf"):
        return text
    lacking = [char for char in set(text) if not char.encode(encoding, "ignore")]
    return text.translate({ord(char): _base_letter(char) for char in lacking})


def _base_letter(char: str) -> str:
    letter = unicodedata.normalize("NFKD", char.translate(_UNACCENTED))[0]
    return letter if letter.isascii() else "?"


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only, unlike `str.splitlines`, and keep the endings."""
    return io.StringIO(text, newline="").readlines()


def count_lines(text: str) -> int:
    """Count the line endings in ``text``."""
    return text.count("\n") or text.count("\r")


def _is_wide(data: bytes) -> bool:
    """Tell UTF-16 and UTF-32 from text with a stray NUL, or with NULs as padding."""
    return b"\0" in data and _WIDE_TEXT.search(data) is not None
