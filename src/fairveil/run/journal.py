"""Keep a run's finished work beside its output, so that a killed run need not repeat it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.io.storage.atomic import atomic_output, locked, write_errors
from fairveil.io.storage.paths import Place, as_path, is_remote, name_of, remove_tree
from fairveil.keys import Key

FORMAT_VERSION = 3
_IDENTITY, _ENTRIES = "run.json", "entries"


@dataclass(frozen=True, slots=True)
class Journal:
    """Encrypted values by name. Without a ``key`` it keeps nothing, and only lends its folder.

    It ``was_left`` if an unfinished run was found, whether or not that ``is_resumed``.
    """

    folder: Path = Path()
    key: Key | None = None
    is_resumed: bool = False
    was_left: bool = False
    prefix: str = ""

    def within(self, part: str) -> "Journal":
        """Return the same journal, with names of its own for one part of the run."""
        return replace(self, prefix=f"{self.prefix}{part}-")

    def get(self, name: object, context: bytes = b"") -> Any:
        """Return the value kept with this ``context``, or None if it is absent or torn."""
        if self.key is None or not self.is_resumed:
            return None
        path = self.folder / _ENTRIES / f"{self.prefix}{name}"
        try:
            return self.key.unseal(path.read_bytes(), f"{path.name}/".encode() + context)
        except (OSError, ValueError):
            return None

    def put(self, name: object, value: object, context: bytes = b"") -> None:
        if self.key is not None:
            path = self.folder / _ENTRIES / f"{self.prefix}{name}"
            with write_errors(self.folder):
                path.write_bytes(self.key.seal(value, f"{path.name}/".encode() + context))


def journal_folder(output: Place) -> Path:
    target = as_path(output).resolve()
    # A folder that exists may be all that can be written to, as a container's volume is. In an
    # object store, a folder exists only while it holds something.
    if not is_remote(target) and target.is_dir():
        return target / ".resume"
    return target.with_name(f".{target.name[:200]}.resume")


@contextmanager
def open_journal(
    output: Place, key: Key, code: str, identity: Mapping[str, str], *, restart: bool
) -> Iterator[Journal]:
    """Give the journal of ``output``, which is deleted once nothing is left to resume.

    ``identity`` says what the run depends on, such as {"input": its hash}. If an unfinished run
    had another, or another key, `FairveilError` is raised, unless ``restart`` discards that run.
    One that other ``code`` began is always discarded, since its results would differ from ours.
    """
    folder = journal_folder(output)
    key = key.derive("journal")
    # Keyed, so that nobody can try guesses at the input or a deny list against them.
    marks = {
        part: key.derive(part, [value]).secret.hex()
        for part, value in {"key": "", **identity, "code": code}.items()
    }
    with _locked(folder, output):
        was_left = _has_entries(folder)
        is_resumed = was_left and not restart and _is_same_run(folder, marks)
        is_over = False
        try:
            if not is_resumed:
                _begin(folder, marks)
            yield Journal(
                folder, None if key.is_random else key.derive("entry"), is_resumed, was_left
            )
            is_over = True
        except FairveilError as error:
            # A fault in the input is mended by changing it, after which nothing can be resumed.
            is_over = not is_resumed and not isinstance(error, InterruptedRunError)
            raise
        finally:
            if is_over or not _has_entries(folder):
                # The entries go first: they vouch for the rest.
                remove_tree(folder / _ENTRIES)
                remove_tree(folder)


@contextmanager
def _locked(folder: Path, output: Place) -> Iterator[None]:
    """A remote journal has no lock: it would outlive a killed run, and keep it from resuming."""
    with ExitStack() as stack:
        with write_errors(output):
            folder.mkdir(exist_ok=True)
        if not is_remote(folder):
            # Windows deletes a lock's file only on release, and so cannot remove its folder before.
            stack.callback(_remove_if_empty, folder)
            try:
                stack.enter_context(locked(folder / _ENTRIES))
            except FairveilError:
                name = name_of(output)
                raise FairveilError(f"Another run is writing {name}: wait for it.") from None
        yield


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _has_entries(folder: Path) -> bool:
    with suppress(OSError):
        return any((folder / _ENTRIES).iterdir())
    return False


def _begin(folder: Path, marks: Mapping[str, str]) -> None:
    with write_errors(folder):
        for path in sorted(folder.glob("[!.]*"), key=lambda path: path.name != _ENTRIES):
            remove_tree(path)
            if path.exists():
                raise PermissionError(0, "an earlier run's files cannot be deleted")
        (folder / _ENTRIES).mkdir(exist_ok=True)
    with atomic_output(folder / _IDENTITY) as stream:
        stream.write(json.dumps({"format_version": FORMAT_VERSION, **marks}).encode())


def _is_same_run(folder: Path, marks: Mapping[str, str]) -> bool:
    """Return False for another release's run. Raise `FairveilError` if the user changed it."""
    name = name_of(folder)
    try:
        stored = dict(json.loads((folder / _IDENTITY).read_bytes()))
    except (OSError, TypeError, ValueError):
        raise FairveilError(f"The unfinished run in {name} is damaged: add --restart.") from None
    if stored.get("format_version") != FORMAT_VERSION:
        return False
    changed = [part for part, mark in marks.items() if stored.get(part) != mark]
    if changed and ("key" in changed or "code" not in changed):
        raise FairveilError(
            f"The {changed[0]} changed since the unfinished run in {name}: "
            "repeat it as it was, or add --restart to discard it."
        )
    return not changed
