"""Where data lies: a local path, an fsspec URL, an open file, or "-" for stdin or stdout.

A URL becomes a `upath.UPath`, which has the methods of `Path`. `os` and `shutil` do not take it.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeGuard, cast

from fairveil.errors import FairveilError, InterruptedRunError

Place = str | Path | IO[Any]

_URL = re.compile(r"(?:\w+::)*[A-Za-z][\w+.-]+://")
_URL_SECRETS = re.compile(r"(?<=://)(?:[^/:]*:.*|[^/]*)@|\?[^/=]*=.*")


def is_open_file(place: Place) -> TypeGuard[IO[Any]]:
    return hasattr(place, "read") or hasattr(place, "write")


def is_remote(place: Place) -> bool:
    return not is_open_file(place) and _URL.match(str(place)) is not None


def as_path(place: Place) -> Path:
    """Return the path for a name or a URL. A store that cannot be used raises `FairveilError`."""
    if not is_remote(place):
        return Path(cast(str, place))
    if not isinstance(place, str):
        return cast(Path, place)
    # Imported late because most runs are local.
    from upath import UPath

    from fairveil.io.storage.buckets import BucketPath

    try:
        kind = BucketPath if place.startswith(("s3://", "s3a://")) else UPath
        # Workers write into the folders that we list.
        path = kind(place, use_listings_cache=False)
        _check_store(path.fs, path.drive)
    except ImportError as error:
        raise FairveilError(f"{name_of(place)} needs a back end of fsspec: {error}.") from None
    except FileNotFoundError:
        raise FairveilError(f"The bucket of {name_of(place)} does not exist: check it.") from None
    except ValueError:
        raise FairveilError(f"fsspec cannot open {name_of(place)}: check the URL.") from None
    except Exception as error:
        raise InterruptedRunError(
            f"Cannot reach {name_of(place)} ({cause_of(error)}): "
            "check the endpoint and the credentials."
        ) from None
    return Path(path.path) if path.protocol == "file" else cast(Path, path)


@cache
def _check_store(filesystem: Any, bucket: str) -> None:
    """Fail before the work. Making a folder in a mistyped bucket would create that bucket."""
    # Access may be granted to a prefix alone.
    with suppress(PermissionError):
        if bucket and "://" not in bucket:
            filesystem.info(bucket)


def name_of(place: Place) -> str:
    """Return what a message calls ``place``. A URL loses its password and its query."""
    if is_open_file(place):
        name = getattr(place, "name", None)
        return name if isinstance(name, str) else "the open file"
    return _URL_SECRETS.sub("", str(place)) if is_remote(place) else str(place)


def cause_of(error: Exception) -> str:
    """Describe a failure of storage in a few words. Back ends have exceptions of their own."""
    return str(getattr(error, "strerror", "") or "").lower() or type(error).__name__


def is_stream(place: Place) -> bool:
    """Tell whether ``place`` is read or written just once: "-", an open file, a pipe, a device."""
    if is_open_file(place) or str(place) == "-":
        return True
    if is_remote(place):
        return False
    path = as_path(place)
    return path.exists() and not (path.is_file() or path.is_dir())


def is_file(place: Place) -> bool:
    return not is_stream(place) and as_path(place).is_file()


def is_folder(place: Place) -> bool:
    return not is_stream(place) and as_path(place).is_dir()


def identity(place: Place) -> object:
    """Return a value that is the same for every name of one file, hard links included."""
    if is_remote(place) and is_remote(place := as_path(place)):
        return str(place)
    try:
        status = os.fstat(place.fileno()) if is_open_file(place) else as_path(place).stat()
    except (AttributeError, OSError, ValueError):
        return id(place) if is_open_file(place) else os.path.realpath(as_path(place))
    return status.st_dev, status.st_ino


def files_under(folder: Path) -> list[Path]:
    """Return the files at any depth of ``folder``, hidden ones too, in order."""
    return sorted((path for path in folder.rglob("*") if path.is_file()), key=str)


def move(source: Path, target: Path) -> None:
    """Give a file or a folder another name. On one disk or store, a file appears only whole."""
    if not (is_remote(source) or is_remote(target)):
        shutil.move(source, target)
        return
    for file in files_under(source) if source.is_dir() else [source]:
        _copy(file, target.joinpath(*file.parts[len(source.parts) :]))
    remove_tree(source)


def _copy(source: Any, target: Any) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if is_remote(source) and is_remote(target) and source.fs == target.fs:
        # Object stores only copy, and SFTP only renames.
        try:
            source.fs.cp_file(source.path, target.path)
        except NotImplementedError:
            source.fs.mv(source.path, target.path)
    else:
        with source.open("rb") as old, uploading(target) as new:
            shutil.copyfileobj(old, new)


@contextmanager
def uploading(path: Any) -> Iterator[IO[bytes]]:
    """Open ``path`` to write. On failure, a store keeps neither half of it nor its parts."""
    file = path.open("wb")
    try:
        yield file
        file.close()
    except BaseException:
        with suppress(Exception):
            # Closing a file of fsspec would publish it.
            if hasattr(file, "discard"):
                file.closed = True
                file.discard()
            file.close()
        raise


def remove_tree(path: Path) -> None:
    """Delete a file or a folder, as far as that is possible."""
    with suppress(Exception):
        if is_remote(path):
            if path.name.startswith("."):
                abort_uploads(path, "(/.*)?")
            # fsspec's own removal would take the brackets in a name for a glob.
            for file in files_under(path) if path.is_dir() else [path]:
                cast(Any, file).fs.rm_file(cast(Any, file).path)
            path.rmdir()
        elif path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def abort_uploads(prefix: Path, ending: str) -> None:
    """Delete the parts that killed writers left on S3, where they are billed but not listed."""
    getattr(prefix, "abort_uploads", lambda ending: None)(ending)


def refuse_unwritable_file(what: str, place: Place) -> None:
    """Raise `FairveilError` before the work, if its ``what`` could not be written there."""
    if is_stream(place):
        return
    path = as_path(place).resolve()
    has_room = is_remote(path) or (path.parent.is_dir() and os.access(path.parent, os.W_OK))
    if path.is_dir() or not has_room:
        raise FairveilError(f"Cannot write the {what} to {name_of(place)}: choose another path.")


@contextmanager
def path_errors() -> Iterator[None]:
    """Even asking whether a path exists can fail, as in a folder that is not ours."""
    try:
        yield
    except OSError as error:
        name = error.filename or "a path or URL"
        raise FairveilError(f"Cannot use {name} ({cause_of(error)}): check the path.") from None


@path_errors()
def file_digest(place: Place) -> str:
    """Return the SHA-256 of a file as it is stored."""
    with as_path(place).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
