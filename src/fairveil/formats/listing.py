"""List the files that a folder, a glob or several paths stand for."""

import glob
import gzip
import hashlib
import mimetypes
import os
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.formats.registry import format_by_extension

Sources = str | Path | Sequence[str | Path]

_HEAD_BYTES = 4096
# The marks of UTF-16 and UTF-32, whose text is full of NULs, and of Parquet.
_READABLE = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff", b"PAR1")
_UNREADABLE = (b"%PDF-", b"{\\rtf")


@dataclass(frozen=True, slots=True)
class Collection:
    """``members`` lie under ``root``, in a fixed order. ``left_out`` counts the rest by reason.

    They are strings, since millions of `Path` objects would take gigabytes.
    """

    root: Path
    members: list[str]
    sizes: list[int]
    left_out: Counter[str]

    def notices(self) -> list[str]:
        return [f"Files left out, as {why}: {count:,}." for why, count in self.left_out.items()]


@contextmanager
def path_errors() -> Iterator[None]:
    """Even asking whether a path exists can fail, as in a folder that is not ours."""
    try:
        yield
    except OSError as error:
        cause = (error.strerror or "I/O error").lower()
        raise FairveilError(f"Cannot use {error.filename} ({cause}): check the path.") from None


@contextmanager
def naming_faults(path: str | Path) -> Iterator[None]:
    """Among many files, an error must say which one it is about."""
    try:
        yield
    except FairveilError as error:
        if str(path) in str(error):
            raise
        raise type(error)(f"In {path}: {error}") from None


@path_errors()
def one_file(sources: Sources) -> str | Path | None:
    """Return the path, if ``sources`` is just one file, a pipe or "-"."""
    paths = _paths(sources)
    is_one = len(paths) == 1 and not Path(paths[0]).is_dir() and not _is_glob(paths[0])
    return paths[0] if is_one else None


@path_errors()
def collect(sources: Sources) -> Collection:
    """Raise `FairveilError` if a path is missing, or nothing can be read."""
    left_out: Counter[str] = Counter()
    roots: set[Path] = set()
    files: set[str] = set()
    for source in _paths(sources):
        for path in _matches(source):
            roots.add(path if path.is_dir() else path.parent)
            files.update(map(str, _walk(path, left_out) if path.is_dir() else [path]))
    if len({root.drive.lower() for root in roots}) > 1:
        raise FairveilError("The inputs lie on several drives: give those of one drive at a time.")
    collection = Collection(Path(os.path.commonpath(list(roots))), [], [], left_out)
    for path in map(Path, sorted(files)):
        if path.is_file() and _may_hold_text(path):
            collection.members.append(path.relative_to(collection.root).as_posix())
            collection.sizes.append(path.stat().st_size)
        else:
            left_out["not text or a known format"] += 1
    if not collection.members:
        raise FairveilError("The input has no file that fairveil can read: check its path.")
    return collection


@path_errors()
def file_digest(path: str | Path) -> str:
    """Return the SHA-256 of a file as it is stored."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _paths(sources: Sources) -> list[str | Path]:
    paths = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not paths:
        raise FairveilError("There is no input: give a file, a folder or a glob.")
    return paths


def _is_glob(source: str | Path) -> bool:
    return not os.path.lexists(source) and any(sign in str(source) for sign in "*?[")


def _matches(source: str | Path) -> Iterator[Path]:
    found = glob.glob(str(source), recursive=True) if _is_glob(source) else [source]  # noqa: PTH207
    if not found or not os.path.lexists(found[0]):
        raise FairveilError(f"No file matches {source}: check the path. An output goes after -o.")
    # Unlike resolve(), this leaves a linked file where the user sees it.
    return (Path(os.path.abspath(path)) for path in found)  # noqa: PTH100


def _walk(folder: Path, left_out: Counter[str]) -> Iterator[Path]:
    for path in folder.iterdir():
        # Office keeps its user's name in a "~$" file beside each open document.
        if path.name.startswith((".", "~$")):
            if path.suffix not in (".partial", ".resume"):
                left_out["hidden"] += 1
        elif not path.is_dir():
            yield path
        elif path.is_symlink():
            left_out["links to folders"] += 1
        else:
            yield from _walk(path, left_out)


def _may_hold_text(path: Path) -> bool:
    """A mail folder's files have no extension, so whatever is not plainly binary is read."""
    if format_by_extension(path):
        return True
    name = path.name.lower()
    kind, _ = mimetypes.guess_type(name)
    if kind and kind.startswith(("image/", "audio/", "video/")):
        return False
    try:
        with gzip.open(path) if name.endswith("gz") else path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except (EOFError, OSError, zlib.error):
        return True  # Reading it will say what is wrong.
    return head.startswith(_READABLE) or not (b"\0" in head or head.startswith(_UNREADABLE))
