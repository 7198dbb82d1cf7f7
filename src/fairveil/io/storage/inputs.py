"""Open an input for its bytes, gzipped or not."""

import gzip
import hashlib
import io
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from itertools import accumulate
from typing import IO, Any, BinaryIO, cast

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.io.storage.decoding import TextInput
from fairveil.io.storage.paths import Place, as_path, cause_of, identity, is_open_file, name_of
from fairveil.limits import UNPACKED_RATIO, Budget, check_unpacked_size

_HEAD_BYTES = 1 << 16
_PIECE_BYTES = 1 << 18


class Input:
    """An open input. ``stream`` gives its unzipped bytes, which begin with ``head``.

    ``size`` and ``identity`` are None for a pipe. ``encoding`` is the one that the user gave, and
    ``legacy_encoding`` the one to take, without a guess, for text that is not Unicode.
    """

    def __init__(self, file: IO[Any], name: str) -> None:
        self.name = name
        self.notices: list[str] = []
        self.identity: object = None
        self.encoding: str | None = None
        self.legacy_encoding: str | None = None
        self.size: int | None = None
        self.left_out: list[str] = []
        """For each member that is left out, a sentence with its name and the reason."""
        self.depth = 0
        self.budget: Budget | None = None
        """Set for a file inside ``depth`` others."""
        self._file = file
        if _can_rewind(file):
            self._start = file.tell()
            self.size = file.seek(0, io.SEEK_END) - self._start
            file.seek(self._start)
        self._content, self._stored = _unzipped(file, name)
        self.stream: BinaryIO = io.BufferedReader(self._content)
        self.head, self.is_packed = self._content.head, self._content is not self._stored
        if self.size is not None and self.is_packed:
            self._refuse_bomb_early()

    @cached_property
    def text(self) -> TextInput:
        """The decoded text, in place of ``stream``."""
        return TextInput(self)

    def random_access(self) -> IO[bytes]:
        """Return the bytes in a seekable file, in place of ``stream``."""
        if self.size is not None and self._content is self._stored and not self._start:
            return self._file
        # A temporary copy would leave names on the disk.
        return io.BytesIO(self.stream.read())

    def find_ahead(self, test: Callable[[bytes], bool]) -> bytes | None:
        """Return the first piece of the input that passes ``test``, and the piece after it.

        ``stream`` stays where it is. A pipe cannot be searched, and gives None.
        """
        if self.size is None:
            return None
        with self._from_the_start() as (pieces, _):
            return next((piece + next(pieces, b"") for piece in pieces if test(piece)), None)

    def unpacked_size(self, enough: int) -> int:
        """Count the bytes of a gzipped file, until they are more than ``enough``."""
        size = 0
        with self._from_the_start() as (pieces, _):
            while size <= enough and (piece := next(pieces, None)):
                size += len(piece)
        return size

    def sha256(self) -> str:
        """Return the hash of the input as it is stored. Call it when the reading is over."""
        with ExitStack() as stack:
            stored = self._stored
            if self.size is not None:
                _, stored = stack.enter_context(self._from_the_start())
            while stored.read(_PIECE_BYTES):
                pass
        return stored.digest.hexdigest()

    def progress(self) -> float | None:
        """Return the share read so far, or None for a pipe."""
        if self.size is None:
            return None
        return min(1.0, self._stored.count / self.size) if self.size else 1.0

    @contextmanager
    def _from_the_start(self) -> Iterator[tuple[Iterator[bytes], "CountedInput"]]:
        position = self._file.tell()
        try:
            self._file.seek(self._start)
            content, stored = _unzipped(self._file, self.name)
            yield iter(partial(io.BufferedReader(content).read, _PIECE_BYTES), b""), stored
        finally:
            self._file.seek(position)

    def _refuse_bomb_early(self) -> None:
        """Unzip ahead while the ratio is suspect: scanning up to the limit would take an hour."""
        with self._from_the_start() as (pieces, stored):
            for unpacked in accumulate(map(len, pieces)):
                if stored.count > _PIECE_BYTES and unpacked < UNPACKED_RATIO * stored.count:
                    return


@contextmanager
def open_input(place: Place, *, encoding: str | None = None) -> Iterator[Input]:
    """Open ``place``, or stdin for "-". Failures to open or read it raise `FairveilError`."""
    with ExitStack() as stack:
        file, name = open_stored(place, stack)
        opened = Input(file, name)
        opened.identity = (
            None if opened.size is None else identity(file if str(place) == "-" else place)
        )
        opened.encoding = "utf-8" if isinstance(file, io.TextIOBase) else encoding
        yield opened


def open_stored(place: Place, stack: ExitStack) -> tuple[IO[Any], str]:
    """Return the file of ``place`` as it is stored, and what a message calls it."""
    if str(place) == "-":
        return sys.stdin.buffer, "standard input"
    try:
        file = place if is_open_file(place) else stack.enter_context(as_path(place).open("rb"))
    except OSError as error:
        raise FairveilError(_unreadable(name_of(place), error)) from None
    return file, name_of(place)


class CountedInput(io.RawIOBase):
    """Reads from a pipe or a file, with a look at the first bytes and errors in plain words.

    ``stored`` is the input from which ``file`` unzips, if it does.
    """

    def __init__(self, file: Any, name: str, stored: "CountedInput | None" = None) -> None:
        self._stored = stored
        self._file = file
        self._name = name
        self.count = 0
        self.digest = hashlib.sha256()
        self.head = b""
        while len(self.head) < _HEAD_BYTES and (piece := self._read(_HEAD_BYTES)):
            self.head += piece
        self._ahead = self.head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        ahead = self._ahead or self._read(len(buffer))
        data, self._ahead = ahead[: len(buffer)], ahead[len(buffer) :]
        buffer[: len(data)] = data
        self.count += len(data)
        self.digest.update(data)
        if self._stored:
            check_unpacked_size(self.count, self._stored.count, self._name)
        return len(data)

    def _read(self, size: int) -> bytes:
        try:
            data = self._file.read(size)
            return data.encode() if isinstance(data, str) else cast(bytes, data)
        except FairveilError:
            raise
        except (EOFError, zlib.error, gzip.BadGzipFile):
            message = f"The gzip data of {self._name} is damaged or cut short: fetch it again."
            raise FairveilError(message) from None
        except Exception as error:
            raise InterruptedRunError(_unreadable(self._name, error)) from None


def _unzipped(file: IO[Any], name: str) -> tuple[CountedInput, CountedInput]:
    """Return the content of ``file``, and its bytes as they are stored."""
    content = stored = CountedInput(file, name)
    # A gzipped download of a .gz file has two layers.
    for _ in range(2):
        if content.head.startswith(b"\x1f\x8b"):
            content = CountedInput(gzip.GzipFile(fileobj=io.BufferedReader(content)), name, stored)
    return content, stored


def _can_rewind(file: IO[Any]) -> bool:
    if isinstance(file, io.TextIOBase) or not (hasattr(file, "seekable") and file.seekable()):
        return False
    # A device says that it can seek.
    with suppress(AttributeError, OSError, ValueError):
        return stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    return True


def _unreadable(name: str, error: Exception) -> str:
    is_missing = isinstance(error, FileNotFoundError)
    cause = "no such file or directory" if is_missing else cause_of(error)
    return f"Cannot read {name} ({cause}): give the path of a readable file."
