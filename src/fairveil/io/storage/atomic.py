"""Output that appears whole or not at all."""

import codecs
import gzip
import hashlib
import io
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.io.storage.paths import (
    Place,
    abort_uploads,
    as_path,
    cause_of,
    identity,
    is_open_file,
    is_remote,
    is_stream,
    move,
    name_of,
    remove_tree,
    uploading,
)

Observer = Callable[[bytes], None]
"""Is shown the bytes as they are stored."""

# Leaves room for a suffix within the 255 bytes of a file name.
_NAME_CHARACTERS = 50


@contextmanager
def atomic_output(
    place: Place,
    *,
    private: bool = False,
    observe: Observer | None = None,
    before_publishing: Callable[[], None] | None = None,
) -> Iterator[BinaryIO]:
    """Open ``place`` for bytes. A file changes only if the block ends without an exception.

    A stream is written as the bytes come. A ``private`` local file is its owner's alone.
    ``before_publishing`` is called after the last byte, and can still stop the file from appearing.
    An unwritable path or a full disk raises `InterruptedRunError`.
    """
    name = "standard output" if str(place) == "-" else name_of(place)
    with ExitStack() as stack:
        with write_errors(name):
            opened = _stream(place) if is_stream(place) else _draft(as_path(place), private, name)
            output = _GuardedOutput(stack.enter_context(opened), name, observe)
        with io.BufferedWriter(output, 1 << 16) as stream:
            try:
                yield stream
                stream.flush()
            except BaseException:
                output.is_abandoned = True
                raise
        if before_publishing:
            before_publishing()


@contextmanager
def packed_output(place: Place, **options: Any) -> Iterator[BinaryIO]:
    """Like `atomic_output`, and gzip what is written to a path that ends in .gz."""
    with atomic_output(place, **options) as stream:
        if is_open_file(place) or not str(place).lower().endswith(".gz"):
            yield stream
            return
        # With no name or time in the header, equal content gives equal bytes.
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as zipped:
            yield cast(BinaryIO, zipped)


@contextmanager
def locked(place: Place) -> Iterator[None]:
    """Keep other runs from ``place``, or raise `FairveilError` if one has taken it."""
    if is_stream(place):
        yield
        return
    from filelock import FileLock, Timeout

    path, name = as_path(place).resolve(), name_of(place)
    lock: Any = path.with_name(f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}.lock")
    with ExitStack() as stack:
        with write_errors(name):
            try:
                if is_remote(lock):
                    lock.fs.pipe_file(lock.path, b"", mode="create")
                else:
                    # The lock would make a missing folder.
                    lock.parent.stat()
                    stack.enter_context(FileLock(lock, timeout=0))
            except (Timeout, FileExistsError):
                # Only a local lock ends with its process.
                stale = f", or if it was killed, delete {name_of(lock)}" * is_remote(lock)
                raise FairveilError(f"Another run is writing {name}: wait for it{stale}.") from None
        stack.callback(remove_tree, lock)
        yield


def remove_partials(place: Place) -> None:
    """Delete what killed writers of ``place`` left beside it."""
    if is_stream(place):
        return
    target = as_path(place).resolve()
    prefix, ending = f".{target.name[:_NAME_CHARACTERS]}.", r"[0-9a-f]{12}\.partial"
    abort_uploads(target.with_name(prefix), ending)
    for partial in target.parent.glob(".*.partial"):
        if re.fullmatch(re.escape(prefix) + ending, partial.name):
            remove_tree(partial)


def partial_path(target: Path) -> Path:
    """Return a new hidden name beside ``target``, for use until it is whole."""
    return target.with_name(f".{target.name[:_NAME_CHARACTERS]}.{os.urandom(6).hex()}.partial")


def refuse_overwriting(original: object, place: Place) -> None:
    """Raise `FairveilError` if ``place`` is the file whose `identity` is ``original``."""
    if original is not None and original == identity(sys.stdout if str(place) == "-" else place):
        raise FairveilError("The output is the same file as the input: write to another path.")


@contextmanager
def write_errors(place: Place) -> Iterator[None]:
    """Turn a failure of storage into a sentence about writing ``place``."""
    try:
        yield
    except (BrokenPipeError, FairveilError):
        # A reader that has seen enough, such as `head`, is nobody's mistake.
        raise
    except Exception if is_remote(place) else OSError as error:  # noqa: B030
        is_missing = isinstance(error, FileNotFoundError)
        cause = "its folder does not exist" if is_missing else cause_of(error)
        raise InterruptedRunError(
            f"Cannot write {name_of(place)} ({cause}): mend that or choose another output."
        ) from None


@contextmanager
def _stream(place: Place) -> Iterator[IO[Any]]:
    if is_open_file(place):
        yield place
    elif str(place) == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
    else:
        with as_path(place).open("wb", 0) as file:
            yield file


@contextmanager
def _draft(path: Path, private: bool, name: str) -> Iterator[IO[bytes]]:
    """Give a hidden file, which takes the place of ``path`` if the block ends well."""
    target = path.resolve()
    draft = partial_path(target)
    try:
        with ExitStack() as stack:
            opened = uploading(draft) if is_remote(draft) else _create(draft, target, private)
            yield (file := stack.enter_context(opened))
            with write_errors(name):
                if not is_remote(draft):
                    os.fsync(file.fileno())
                stack.close()
                (move if is_remote(draft) else os.replace)(draft, target)
    except BaseException:
        remove_tree(draft)
        raise


def _create(draft: Path, target: Path, private: bool) -> IO[bytes]:
    if target.is_dir():
        raise IsADirectoryError(0, "it is a directory")
    usual = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
    mode = 0o600 if private else usual
    return open(draft, "xb", 0, opener=lambda path, flags: os.open(path, flags, mode))


class _GuardedOutput(io.RawIOBase):
    """Explains failed writes where they happen, so that no other `OSError` gets the blame."""

    def __init__(self, file: IO[Any], name: str, observe: Observer | None) -> None:
        self._observe = observe
        self._file = file
        self._name = name
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self.is_abandoned = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.is_abandoned:
            return len(data)
        with write_errors(self._name):
            is_text = isinstance(self._file, io.TextIOBase)
            count = self._write_text(data) if is_text else self._file.write(data)
            self._file.flush()
        if self._observe:
            self._observe(data[:count])
        return count

    def _write_text(self, data: bytes) -> int:
        # Python's own error would hold the data.
        with suppress(UnicodeError):
            self._file.write(self._decoder.decode(data))
            return len(data)
        raise FairveilError(f"The output is not text for {self._name}: open it in binary mode.")
