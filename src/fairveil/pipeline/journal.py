"""Keep a run's finished work beside its output, so that a killed run need not repeat it."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.keys import Key
from fairveil.storage.atomic import atomic_output, write_errors

FORMAT_VERSION = 1
_IDENTITY, _ENTRIES, _LOCK = "run.json", "entries", "lock"


@dataclass(frozen=True, slots=True)
class Journal:
    """Encrypted values by name. Without a ``key`` it keeps nothing, and only lends its folder."""

    folder: Path = Path()
    key: Key | None = None
    is_resumed: bool = False
    prefix: str = ""

    def within(self, part: str) -> "Journal":
        """Return the same journal, with names of its own for one part of the run."""
        return replace(self, prefix=f"{self.prefix}{part}-")

    def get(self, name: object, context: bytes = b"") -> Any:
        """Return the value kept with this ``context``, or None if it is absent or torn."""
        if self.key is None:
            return None
        from fairveil.pipeline.sealing import unseal

        try:
            return unseal(self._path(name).read_bytes(), self._key_for(name), context)
        except (OSError, ValueError):
            return None

    def put(self, name: object, value: object, context: bytes = b"") -> None:
        if self.key is None:
            return
        from fairveil.pipeline.sealing import seal

        with write_errors(self.folder):
            self._path(name).write_bytes(seal(value, self._key_for(name), context))

    def _path(self, name: object) -> Path:
        return self.folder / _ENTRIES / f"{self.prefix}{name}"

    def _key_for(self, name: object) -> Key:
        assert self.key is not None
        return self.key.derive("entry", [f"{self.prefix}{name}"])


def journal_folder(output: str | Path) -> Path:
    target = Path(os.path.realpath(output))
    # A folder that exists may be all that can be written to, as a container's volume is.
    if target.is_dir():
        return target / ".resume"
    return target.with_name(f".{target.name[:200]}.resume")


@contextmanager
def open_journal(
    output: str | Path, key: Key, identity: Mapping[str, str], *, restart: bool
) -> Iterator[Journal]:
    """Give the journal of ``output``, which is deleted once nothing is left to resume.

    ``identity`` says what the run depends on, such as {"input": its hash}. If an unfinished run
    had another, or another key, `FairveilError` is raised, unless ``restart`` discards that run.
    """
    folder = journal_folder(output)
    key = key.derive("journal")
    # Keyed, so that nobody can try guesses at the input or a deny list against them.
    marks = {
        part: key.derive(part, [value]).secret.hex()
        for part, value in {"key": "", **identity}.items()
    }
    with _locked(folder, output):
        is_resumed = _has_entries(folder) and not restart
        if is_resumed:
            _refuse_other_run(folder, marks)
        is_over = False
        try:
            if not is_resumed:
                _begin(folder, marks)
            yield Journal(folder, None if key.is_random else key, is_resumed)
            is_over = True
        except FairveilError as error:
            # A fault in the input is mended by changing it, after which nothing can be resumed.
            is_over = not is_resumed and not isinstance(error, InterruptedRunError)
            raise
        finally:
            if is_over or not _has_entries(folder):
                # The entries go first: they vouch for the rest.
                shutil.rmtree(folder / _ENTRIES, ignore_errors=True)
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path, output: str | Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK, timeout=0)
    with write_errors(output):
        folder.mkdir(exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise FairveilError(f"Another run is writing {output}: wait for it.") from None
    try:
        yield
    finally:
        lock.release()
        # Windows deletes a lock's file only now, and so could not remove its folder before.
        with suppress(OSError):
            folder.rmdir()


def _has_entries(folder: Path) -> bool:
    with suppress(OSError), os.scandir(folder / _ENTRIES) as entries:
        return any(entries)
    return False


def _begin(folder: Path, marks: Mapping[str, str]) -> None:
    with write_errors(folder):
        for path in sorted(folder.iterdir(), key=lambda path: path.name != _ENTRIES):
            if path.is_dir():
                shutil.rmtree(path)
        (folder / _ENTRIES).mkdir()
    with atomic_output(folder / _IDENTITY) as stream:
        stream.write(json.dumps({"format_version": FORMAT_VERSION, **marks}).encode())


def _refuse_other_run(folder: Path, marks: Mapping[str, str]) -> None:
    cure = "repeat it as it was, or add --restart to discard it."
    try:
        stored = dict(json.loads((folder / _IDENTITY).read_bytes()))
    except (OSError, TypeError, ValueError):
        raise FairveilError(f"The unfinished run in {folder} is damaged: add --restart.") from None
    for part, mark in {"format_version": FORMAT_VERSION, **marks}.items():
        if stored.get(part) != mark:
            raise FairveilError(f"The {part} changed since the unfinished run in {folder}: {cure}")
