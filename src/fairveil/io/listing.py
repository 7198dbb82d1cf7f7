"""List the files that a folder, a glob or several paths stand for."""

import glob
import gzip
import mimetypes
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, cast

from fairveil.errors import FairveilError
from fairveil.io.registry import format_by_extension, format_by_signature, output_name
from fairveil.io.storage.paths import (
    Place,
    as_path,
    files_under,
    is_open_file,
    is_remote,
    is_stream,
    name_of,
    path_errors,
)

Sources = Place | Sequence[str | Path]

_HEAD_BYTES = 4096
# The marks of UTF-16 and UTF-32, whose text is full of NULs.
_READABLE = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
_UNREADABLE = (b"%PDF-", b"{\\rtf")


@dataclass(frozen=True, slots=True)
class Collection:
    """``members`` lie under ``root``, in a fixed order. ``left_out`` counts the rest by reason.

    ``faults`` names the files that cannot be treated, each with its reason. Members are strings,
    since millions of `Path` objects would take gigabytes.
    """

    root: Path
    members: list[str]
    sizes: list[int]
    left_out: Counter[str]
    faults: list[str] = field(default_factory=list)

    def without(self, faults: Mapping[str, str]) -> "Collection":
        """Leave out some members, each for its reason."""
        kept = [at for at, member in enumerate(self.members) if member not in faults]
        return Collection(
            self.root,
            [self.members[at] for at in kept],
            [self.sizes[at] for at in kept],
            self.left_out + Counter({"they cannot be read": len(faults)}),
            [*self.faults, *(f"{member}: {why}" for member, why in faults.items())],
        )

    def notices(self) -> list[str]:
        return [f"Files left out, as {why}: {count:,}." for why, count in self.left_out.items()]


@contextmanager
def naming_faults(place: Place) -> Iterator[None]:
    """Among many files, an error must say which one it is about."""
    try:
        yield
    except FairveilError as error:
        if name_of(place) in str(error):
            raise
        raise type(error)(f"In {name_of(place)}: {error}") from None


@path_errors()
def one_file(sources: Sources) -> Any:
    """Return the place, if ``sources`` is just one file or a stream, and otherwise None."""
    first, *others = _places(sources)
    is_one = is_stream(first) or not (as_path(first).is_dir() or _is_glob(first))
    return first if is_one and not others else None


@path_errors()
def collect(sources: Sources) -> Collection:
    """Raise `FairveilError` if a path is missing, or nothing can be read."""
    left_out: Counter[str] = Counter()
    roots: set[Path] = set()
    files: set[str] = set()
    for source in _places(sources):
        for path in _matches(source):
            is_folder = path.is_dir()
            roots.add(path if is_folder else path.parent)
            files.update(map(str, _walk(path, left_out) if is_folder else [path]))
    collection = Collection(_common_folder(roots), [], [], left_out)
    for path in map(as_path, sorted(files)):
        member = str(path)[len(str(collection.root).rstrip("/" + os.sep)) + 1 :].replace(
            os.sep, "/"
        )
        if path.is_file() and is_readable(path.name, partial(_head, path)):
            collection.members.append(member)
            collection.sizes.append(path.stat().st_size)
        else:
            left_out["not text or a known format"] += 1
            collection.faults.append(f"{member}: It is not text or a known format.")
    if not collection.members:
        raise FairveilError("The input has no file that fairveil can read: check its path.")
    return collection


def _places(sources: Sources) -> list[Place]:
    is_one = isinstance(sources, str) or is_open_file(cast(Place, sources))
    places: list[Any] = [sources] if is_one or not isinstance(sources, Iterable) else list(sources)
    if not places:
        raise FairveilError("There is no input: give a file, a folder or a glob.")
    if len(places) > 1 and any(map(is_open_file, places)):
        raise FairveilError("Open files are read one at a time: give paths, or just one of them.")
    return places


def _common_folder(folders: set[Path]) -> Path:
    first = next(iter(folders))
    for candidate in (first, *first.parents):
        if all(folder == candidate or candidate in folder.parents for folder in folders):
            return candidate
    raise FairveilError("The inputs lie on several drives or stores: give those of one at a time.")


def _is_glob(source: Place) -> bool:
    return any(sign in str(source) for sign in "*?[") and not _exists(as_path(source))


def _exists(path: Path) -> bool:
    return path.exists() if is_remote(path) else os.path.lexists(path)


def _matches(source: Place) -> list[Path]:
    path: Any = as_path(source)
    if not _is_glob(source):
        found = [path] if _exists(path) else []
    elif is_remote(path):
        # As in a shell, a pattern passes over hidden files.
        found = [path.with_segments(match) for match in path.fs.glob(path.path)]
        hidden = {part for each in found for part in each.parts if part[0] == "."} - {*path.parts}
        found = [each for each in found if hidden.isdisjoint(each.parts)]
    else:
        found = glob.glob(str(path), recursive=True)  # noqa: PTH207
    if not found:
        raise FairveilError(
            f"No file matches {name_of(source)}: check the path. An output goes after -o."
        )
    # Unlike resolve(), abspath leaves a linked file where the user sees it.
    return found if is_remote(path) else [Path(os.path.abspath(each)) for each in found]  # noqa: PTH100


def _walk(folder: Path, left_out: Counter[str]) -> Iterator[Path]:
    # A listing folder by folder would miss the keys that have "//" in them.
    for path in files_under(folder) if is_remote(folder) else folder.iterdir():
        # Office keeps its user's name in a "~$" file beside each open document.
        if hidden := [p for p in path.parts[len(folder.parts) :] if p.startswith((".", "~$"))]:
            if not hidden[0].endswith((".partial", ".resume", ".lock")):
                left_out["hidden"] += 1
        elif not path.is_dir():
            yield path
        elif path.is_symlink():
            left_out["links to folders"] += 1
        else:
            yield from _walk(path, left_out)


def is_readable(name: str, head: Callable[[], bytes]) -> bool:
    """A mail folder's files have no extension, so whatever is not plainly binary is read."""
    if format_by_extension(name):
        return True
    kind, _ = mimetypes.guess_type(name.lower())
    if kind and kind.startswith(("image/", "audio/", "video/")):
        return False
    data = head()[:_HEAD_BYTES]
    is_known = data.startswith(_READABLE) or format_by_signature(data) not in (None, "zip")
    return is_known or not (b"\0" in data or data.startswith(_UNREADABLE))


def output_paths(paths: Iterable[str]) -> list[str]:
    """Return where the outputs of these files go. Each is inside its folder, and is no other's."""
    taken: dict[str, str] = {}
    for path in paths:
        # A store's key, or an archive's member, may be called "/a//b" or "../a".
        new = output_name("/".join(p for p in path.split("/") if p not in ("", ".", ".."))) or "_"
        while new in taken:
            stem, dot, extension = new.rpartition(".") if "." in new else (new, "", "")
            new = f"{stem}_{dot}{extension}"
        taken[new] = path
    return list(taken)


def _head(path: Path) -> bytes:
    # If it cannot be opened, reading it will say what is wrong.
    with suppress(EOFError, OSError, zlib.error), path.open("rb") as file:
        is_packed = path.name.lower().endswith("gz")
        return (gzip.GzipFile(fileobj=file) if is_packed else file).read(_HEAD_BYTES)
    return b""
