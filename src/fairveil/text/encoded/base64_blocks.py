"""Find base64 in a field. Text is read, a binary file is removed, and an identifier stays."""

import base64
import re
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from fairveil.text.charsets import WESTERN
from fairveil.text.encoded import may_hold_base64
from fairveil.text.source_map import APART, Block, Encoded, OnEdit, SourceMap

Line = tuple[int, int]

FILE_STARTS = (
    *(b"%PDF", b"PK\x03\x04", b"\x1f\x8b\x08", b"\xd0\xcf\x11\xe0", b"\x78\x9f\x3e\x22"),
    *(b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"II*\0", b"MM\0*", b"OggS", b"Rar!"),
)
_WORDS = re.compile(rb"[A-Za-z][a-z @.]{13}")
_SHORTEST_FILE = 256
_SHORTEST_WRAPPED_FILE = 128
_CHAR = "[A-Za-z0-9+/_-]"
_NARROWEST_LINE = 32
_GAP = r"(?:[ \t]{0,8}\r?\n[ \t>]{0,16}|[ ]{1,4})"
_RUN = re.compile(
    rf"""(?<!{_CHAR})(?:(?<=;base64,)|(?={_CHAR}{{16}}|{_CHAR}{{10,15}}=))
         (?>{_CHAR}{{{_NARROWEST_LINE},}}+{_GAP}(?={_CHAR}))*+{_CHAR}++={{0,2}}""",
    re.VERBOSE,
)
_LINE = re.compile(rf"{_CHAR}+=*")
# Base64 as one step of a URL's path, or one part of a longer name.
_PARTS = (
    re.compile(r"[A-Za-z0-9+/]{11,}=*"),
    re.compile(r"[\w-]{11,}=*"),
    re.compile(r"[^\W_]{11,}=*"),
)
_LONGEST_GLUED_WORD = 24
_CONTROL = re.compile(r"[\0-\x08\x0b\x0e-\x1f\x7f]")
_PLAIN = r"""[\w \t\r\n.,:;@'"/+=<>{}\ufeff-]"""


class _Base64:
    """The ``lines`` of ``source``, taken together."""

    def __init__(self, source: str, lines: list[Line]) -> None:
        self.lines = lines
        self.start, self.end = lines[0][0], lines[-1][1]
        self._source = source
        self._padded = "".join(source[start:end] for start, end in lines)
        self.digits = self._padded.rstrip("=")

    @cached_property
    def _reading(self) -> tuple[str, str]:
        data = _decode(self.digits)
        return (not data.startswith(FILE_STARTS) and _legible(data)) or ("", "")

    @property
    def text(self) -> str:
        """What the block says. Empty unless it is text."""
        return self._reading[0]

    def is_long_enough(self) -> bool:
        if self.digits.isdecimal():
            return False
        return len(self._padded) >= 16 or len(self.digits) < len(self._padded) == 12

    def is_text_from(self, skipped: int) -> bool:
        sample = _decode(self.digits[skipped : skipped + 40])
        return sample.isascii() and _legible(sample) is not None

    def ends_in_a_word(self) -> bool:
        """Tell whether the last line is the prose that follows the block."""
        last = self._source[slice(*self.lines[-1])]
        if last.endswith("=") or len(last) > 20:
            return False
        is_word = last.isalpha() and last[1:] in (last[1:].lower(), last[1:].upper())
        is_whole = len(self.digits) % 4 == 0
        tail = _decode(self.digits[-(len(self.digits) % 4 + 48) :])
        is_text = tail[-len(last) :].isascii() and _legible(tail) is not None
        return (not is_whole) + is_word + (not is_text) >= 2

    def is_file(self) -> bool:
        """Tell binary content from a hash, a token, a gene or words without spaces."""
        digits = self.digits
        if len(digits) >= 24 and _decode(digits[:8]).startswith(FILE_STARTS):
            return True
        if len(set(digits)) <= 16:
            return False
        if any(_WORDS.search(_decode(digits[shift:])) for shift in range(4)):
            return True
        return (
            len(digits) >= (_SHORTEST_WRAPPED_FILE if len(self.lines) > 1 else _SHORTEST_FILE)
            and ("+" in digits or "/" in digits or digits != self._padded)
            and not ("-" in digits or "_" in digits)
            and 4 * sum(map(str.isupper, digits)) > len(digits)
        )

    def write(self, text: str) -> str:
        is_url_safe = "-" in self.digits or "_" in self.digits or self._is_in_url()
        encode = base64.urlsafe_b64encode if is_url_safe else base64.b64encode
        written = encode(text.encode(self._reading[1], "replace")).decode()
        if len(self._padded) % 4 or (is_url_safe and self.digits == self._padded):
            written = written.rstrip("=")
        if len(self.lines) == 1:
            return written
        width = max(end - start for start, end in self.lines)
        gap = self._source[self.lines[0][1] : self.lines[1][0]]
        return gap.join(written[at : at + width] for at in range(0, len(written), width))

    def _is_in_url(self) -> bool:
        """A step of a path, or the middle of a JSON web token."""
        return self._source.endswith(("/", "."), 0, self.start) and self.digits.isalnum()

    def locate(self, start: int, end: int) -> tuple[int, int]:
        first, last = self._byte_offsets[start] * 4 // 3, (self._byte_offsets[end] * 4 - 1) // 3
        return self._place(first), self._place(last) + 1

    def _place(self, digit: int) -> int:
        line = bisect_right(self._line_offsets, digit) - 1
        return self.lines[line][0] + digit - self._line_offsets[line] - self.start

    @cached_property
    def _byte_offsets(self) -> list[int]:
        text, charset = self._reading
        return list(accumulate((len(char.encode(charset)) for char in text), initial=0))

    @cached_property
    def _line_offsets(self) -> list[int]:
        return list(accumulate((end - start for start, end in self.lines[:-1]), initial=0))


def read_base64(text: str, unread: Iterable[str] = ()) -> SourceMap:
    if not may_hold_base64(text):
        return SourceMap(text)
    codes, masked = [], text
    # Two hyphens start a MIME boundary, and never occur in the base64 of UTF-8.
    for string in (*unread, "--"):
        masked = masked.replace(string, "\0" * len(string))
    for run in _RUN.finditer(masked):
        is_declared = text.endswith(";base64,", 0, run.start())
        # Digits alone, as in a long decimal, often decode to letters by chance.
        if is_declared or run[0].lower() != run[0] != run[0].upper():
            lines = [line.span() for line in _LINE.finditer(text, *run.span())]
            for group in [lines] if is_declared else _equally_wide(lines):
                codes += _read(text, group, is_declared=is_declared)
    return SourceMap(text, codes)


def remove_base64(text: str) -> SourceMap:
    """Remove the blocks that `read_base64` would read."""
    blocks = [code for code in read_base64(text).codes if code.start < code.end]
    return SourceMap(text, [Encoded(code.start, code.end, APART, OnEdit.REMOVE) for code in blocks])


def _equally_wide(lines: list[Line]) -> Iterator[list[Line]]:
    """Part lines into blocks. Only a block's last line is shorter, or the first of a long one."""
    widths = [end - start for start, end in lines]
    first = 0
    while first < len(lines):
        stop = first + 1
        is_indented = widths[stop : stop + 1] == widths[stop + 1 : stop + 2] > [widths[first]]
        width = widths[first + is_indented]
        while stop < len(lines) and widths[stop] == width:
            stop += 1
        stop += stop < len(lines) and widths[stop] < width
        yield lines[first:stop]
        first = stop


def _read(text: str, lines: list[Line], *, is_declared: bool) -> list[Encoded]:
    whole = _Base64(text, lines)
    if len(lines) > 1 and whole.ends_in_a_word():
        whole = _Base64(text, lines[:-1])
    if codes := _codes(whole, is_declared=is_declared):
        return codes
    if len(whole.digits) >= 2 * _NARROWEST_LINE:
        start, end = lines[0]
        for skipped in range(1, min(_LONGEST_GLUED_WORD, end - start)):
            if whole.is_text_from(skipped):
                rest = _Base64(text, [(start + skipped, end), *whole.lines[1:]])
                if codes := _codes(rest):
                    return codes
                break
    if len(whole.lines) == 1 and not is_declared:
        for pattern in _PARTS:
            parts = [_Base64(text, [part.span()]) for part in pattern.finditer(text, *lines[0])]
            if codes := [code for part in parts for code in _codes(part)]:
                return codes
    if (is_declared or whole.is_file()) and not _is_vector(_decode(whole.digits[:4096])):
        return [Encoded(whole.start, whole.end, APART, OnEdit.REMOVE)]
    return []


def _codes(block: _Base64, *, is_declared: bool = False) -> list[Encoded]:
    """Blank lines set the text apart from the words that the block may touch."""
    if not (is_declared or block.is_long_enough()) or not block.text:
        return []
    return [
        Encoded(block.start, block.start, APART, OnEdit.KEEP),
        Encoded(block.start, block.end, block.text, block=Block(block.write, block.locate)),
        Encoded(block.end, block.end, APART, OnEdit.KEEP),
    ]


def _decode(digits: str) -> bytes:
    """Either alphabet. A block may have been cut off anywhere."""
    return base64.urlsafe_b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")


def _is_vector(data: bytes) -> bool:
    """Tell an embedding: little-endian floats of 16, 32 or 64 bits, all of modest size."""
    for code in "efd" if len(data) >= 32 else "":
        numbers = struct.unpack_from(f"<{len(data) // struct.calcsize(code)}{code}", data)
        is_modest = all(abs(number) < 100 for number in numbers)
        if is_modest and 0.2 < sum(number < -1e-6 for number in numbers) / len(numbers) < 0.8:
            return True
    return False


def _legible(data: bytes) -> tuple[str, str] | None:
    """Return ``data`` as text with the character set that writes it back, if it reads as text."""
    for charset in _likely_charsets(data):
        try:
            text = data.decode(charset)
        except UnicodeDecodeError:
            continue
        if _is_legible(text, is_guess=charset in (WESTERN, "latin-1")):
            return text, charset
    return None


def _likely_charsets(data: bytes) -> tuple[str, ...]:
    if data.startswith(b"\xff\xfe") or 4 * data[1::2].count(0) > len(data):
        return ("utf-16-le",)
    if data.startswith(b"\xfe\xff") or 4 * data[::2].count(0) > len(data):
        return ("utf-16-be",)
    return ("utf-8", WESTERN, "latin-1")


def _is_legible(text: str, *, is_guess: bool) -> bool:
    """A short identifier decodes to some characters by chance, so less text must be plainer."""
    size = len(text)
    if not size or len(_CONTROL.findall(text)) > size // 100:
        return False
    if is_guess:
        is_long = size >= 40 or (size >= 9 and (" " in text or "@" in text))
        return is_long and len(re.findall(_PLAIN, text, re.ASCII)) >= 0.75 * size
    return size >= 24 or len(re.findall(_PLAIN, text)) >= 0.85 * size
