"""Output that appears whole or not at all."""

import glob
import gzip
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from fairveil.errors import FairveilError, InterruptedRunError

Observer = Callable[[bytes], None]
"""Is shown the bytes as they are stored."""


@contextmanager
def atomic_output(
    path: str | Path, *, private: bool = False, observe: Observer | None = None
) -> Iterator[BinaryIO]:
    """Open ``path`` for bytes. It changes only if the block ends without an exception.

    "-" is stdout, which like a pipe or a device is written as the bytes come. A ``private`` file
    is its owner's alone. An unwritable path or a full disk raises `InterruptedRunError`.
    """
    if str(path) == "-":
        sys.stdout.flush()
        with _guarded(sys.stdout.buffer, "standard output", observe) as stream:
            yield stream
        return

    with write_errors(path):
        existing = Path(path).stat() if Path(path).exists() else None
    if existing and not stat.S_ISREG(existing.st_mode):
        with (
            _created(Path(path), os.O_WRONLY, 0, path) as file,
            _guarded(file, path, observe) as stream,
        ):
            yield stream
        return

    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:50]}.{os.urandom(6).hex()}.partial")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    usual = stat.S_IMODE(existing.st_mode) if existing else 0o666
    mode = 0o600 if private else usual
    try:
        with _created(temporary, flags, mode, path) as file:
            with _guarded(file, path, observe) as stream:
                yield stream
            with write_errors(path):
                os.fsync(file.fileno())
        with write_errors(path):
            temporary.replace(target)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


@contextmanager
def packed_output(
    path: str | Path, *, private: bool = False, observe: Observer | None = None
) -> Iterator[BinaryIO]:
    """Like `atomic_output`, and gzip what is written if ``path`` ends in .gz."""
    with atomic_output(path, private=private, observe=observe) as stream:
        if not str(path).lower().endswith(".gz"):
            yield stream
            return
        # With no name or time in the header, equal content gives equal bytes.
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as zipped:
            yield cast(BinaryIO, zipped)


def remove_partials(path: str | Path) -> None:
    """Delete what killed writers of ``path`` left beside it."""
    target = Path(os.path.realpath(path))
    for partial in target.parent.glob(
        f".{glob.escape(target.name[:50])}.{'[0-9a-f]' * 12}.partial"
    ):
        with suppress(OSError):
            partial.unlink()


def refuse_overwriting(original: os.stat_result | None, path: str | Path) -> None:
    """Raise `FairveilError` if ``path``, or stdout for "-", is the file ``original``."""
    try:
        output = os.fstat(sys.stdout.fileno()) if str(path) == "-" else Path(path).stat()
    except (OSError, ValueError):
        return
    if original and stat.S_ISREG(output.st_mode) and os.path.samestat(original, output):
        raise FairveilError("The output is the same file as the input: write to another path.")


class _GuardedOutput(io.RawIOBase):
    """Explains failed writes where they happen, so that no other `OSError` gets the blame."""

    def __init__(self, file: IO[bytes], name: str | Path, observe: Observer | None) -> None:
        self._observe = observe
        self._file = file
        self._name = name
        self.is_abandoned = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.is_abandoned:
            return len(data)
        with write_errors(self._name):
            count = self._file.write(data)
            self._file.flush()
        if self._observe:
            self._observe(data[:count])
        return count


@contextmanager
def _guarded(file: IO[bytes], name: str | Path, observe: Observer | None) -> Iterator[BinaryIO]:
    output = _GuardedOutput(file, name, observe)
    with io.BufferedWriter(output, 1 << 16) as stream:
        try:
            yield stream
            stream.flush()
        except BaseException:
            output.is_abandoned = True
            raise


def _created(path: Path, flags: int, mode: int, name: str | Path) -> IO[bytes]:
    with write_errors(name):
        return os.fdopen(os.open(path, flags | getattr(os, "O_BINARY", 0), mode), "wb", 0)


@contextmanager
def write_errors(name: str | Path) -> Iterator[None]:
    """Turn an `OSError` into a sentence about writing ``name``."""
    try:
        yield
    except BrokenPipeError:
        # A reader that has seen enough, such as `head`, is nobody's mistake.
        raise
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError)
        cause = "its folder does not exist" if is_missing else (error.strerror or "I/O error")
        raise InterruptedRunError(
            f"Cannot write {name} ({cause.lower()}): mend that or choose another output."
        ) from None
