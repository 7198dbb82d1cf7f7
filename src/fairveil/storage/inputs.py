"""Open a file or stdin for its bytes, gzipped or not."""

import gzip
import hashlib
import io
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, cast

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.limits import UNPACKED_RATIO, check_unpacked_size

_PIECE_BYTES = 1 << 18
# How some kinds of file begin. An encrypted workbook looks like an old one.
PARQUET, ZIP, OLD_OFFICE = b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class _CountedInput(io.RawIOBase):
    """Reads from a pipe or a file, with a look at the first bytes and errors in plain words.

    ``stored`` is the input from which ``read`` unzips, if it does.
    """

    def __init__(
        self, read: Callable[[int], bytes], name: str, stored: "_CountedInput | None" = None
    ) -> None:
        self._stored = stored
        self._read_bytes = read
        self._name = name
        self.count = 0
        self.digest = hashlib.sha256()
        self.head = self._ahead = self._read(16)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._ahead[: len(buffer)] or self._read(len(buffer))
        self._ahead = self._ahead[len(data) :]
        buffer[: len(data)] = data
        self.count += len(data)
        self.digest.update(data)
        if self._stored:
            check_unpacked_size(self.count, self._stored.count, self._name)
        return len(data)

    def _read(self, size: int) -> bytes:
        try:
            return self._read_bytes(size)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            message = f"The gzip data of {self._name} is damaged or cut short: fetch it again."
            raise FairveilError(message) from None
        except OSError as error:
            raise InterruptedRunError(_unreadable(self._name, error)) from None


@dataclass(frozen=True)
class Input:
    """An open input. ``stream`` gives its unzipped bytes, which begin with ``head``."""

    name: str
    stream: BinaryIO
    head: bytes
    status: os.stat_result | None
    file: BinaryIO | None
    """The same bytes with random access, if they lie in a plain file."""
    _stored: _CountedInput
    _rewindable: tuple[BinaryIO, int] | None = None
    legacy_encoding: str | None = None
    """The encoding to take, without a guess, if the input is text but not Unicode."""
    notices: list[str] = field(default_factory=list)

    def find_ahead(self, test: Callable[[bytes], bool]) -> bytes | None:
        """Return the first piece of the input that passes ``test``, and the piece after it.

        ``stream`` stays where it is. A pipe cannot be searched, and gives None.
        """
        if self._rewindable is None:
            return None
        with _from_the_start(*self._rewindable, self.name) as (content, _):
            while piece := content.read(_PIECE_BYTES):
                if test(piece):
                    return piece + content.read(_PIECE_BYTES)
        return None

    def sha256(self) -> str:
        """Return the hash of the input as it is stored. Call it when the reading is over."""
        if self._rewindable:
            file, start = self._rewindable
            file.seek(start)
            return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()
        self._stored.read()
        return self._stored.digest.hexdigest()

    def progress(self) -> float | None:
        """Return the share read so far, or None for a pipe."""
        if self.status is None:
            return None
        return min(1.0, self._stored.count / self.status.st_size) if self.status.st_size else 1.0


@contextmanager
def open_input(path: str | Path, legacy_encoding: str | None = None) -> Iterator[Input]:
    """Open ``path``, or stdin for "-". Failures to open or read it raise `FairveilError`."""
    is_stdin = str(path) == "-"
    name = "standard input" if is_stdin else str(path)
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if is_stdin else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise _unreadable(name, error) from None
        status = _status_if_regular(file)
        rewindable = (file, file.tell()) if status else None
        content, stored = _unzipped(file, name, stack)
        if rewindable and content is not stored:
            _refuse_bomb_early(*rewindable, name)
        seekable = file if status and content is stored else None
        stream = io.BufferedReader(content)
        yield Input(
            name, stream, content.head, status, seekable, stored, rewindable, legacy_encoding
        )


def _unzipped(file: BinaryIO, name: str, stack: ExitStack) -> tuple[_CountedInput, _CountedInput]:
    """Return the content of ``file``, and its bytes as they are stored."""
    content = stored = _CountedInput(file.read, name)
    # A gzipped download of a .gz file has two layers.
    for _ in range(2):
        if content.head.startswith(b"\x1f\x8b"):
            unzipped = gzip.GzipFile(fileobj=io.BufferedReader(content))
            content = _CountedInput(stack.enter_context(unzipped).read, name, stored)
    return content, stored


@contextmanager
def _from_the_start(
    file: BinaryIO, start: int, name: str
) -> Iterator[tuple[BinaryIO, _CountedInput]]:
    position = file.tell()
    file.seek(start)
    with ExitStack() as stack:
        stack.callback(file.seek, position)
        content, stored = _unzipped(file, name, stack)
        yield io.BufferedReader(content), stored


def _refuse_bomb_early(file: BinaryIO, start: int, name: str) -> None:
    """Unzip ahead while the ratio is suspect: scanning up to the limit would take an hour."""
    with _from_the_start(file, start, name) as (content, stored):
        unpacked = 0
        while piece := content.read(_PIECE_BYTES):
            unpacked += len(piece)
            if stored.count > _PIECE_BYTES and unpacked < UNPACKED_RATIO * stored.count:
                return


def _status_if_regular(file: BinaryIO) -> os.stat_result | None:
    try:
        status = os.fstat(file.fileno())
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _unreadable(name: str, error: OSError) -> FairveilError:
    cause = (error.strerror or "I/O error").lower()
    return FairveilError(f"Cannot read {name} ({cause}): give the path of a readable file.")
