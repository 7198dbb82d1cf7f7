"""Replace what holds a file together, such as its headings and keys, one to one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol


class Rename(Protocol):
    def __call__(self, names: Sequence[str], *, are_paths: bool = False) -> Sequence[str]:
        """Give each name with its identifiers replaced. A key's depends on itself alone."""
        ...


_REMEMBERED = 50_000


class PersonKey(str):
    """A key that stands for a person, as the ID in ``{"users": {"u17": {...}}}`` does."""


class OneToOne:
    """``changed`` gives each old text one new text, which no other has and is not ``taken``.

    New texts differ in more than case, which file systems and databases may ignore.
    """

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.changed: dict[str, str] = {}
        self._uses = dict.fromkeys(map(str.casefold, taken), 1)

    def settle(self, old: str, new: str) -> str:
        """Return the first new text that ``old`` got. A second owner's is numbered."""
        if old != new and old not in self.changed:
            # A heading is read without the blanks around it.
            new = new.strip() if old == old.strip() else new
            # An empty key or heading would be no key at all.
            unique = new = new if new.strip() else "_"
            while unique.casefold() in self._uses:
                self._uses[new.casefold()] += 1
                unique = f"{new}_{self._uses[new.casefold()]}"
            self._uses[unique.casefold()] = 1
            self.changed[old] = unique
        return self.changed.get(old, old)


class NameTable(OneToOne):
    """The headings, keys and sheet names of one input, as they are read and as they are written.

    A restore gives the ``originals`` of the new names. Without those or ``rename``, none changes.
    """

    def __init__(self, rename: Rename | None, originals: Mapping[str, str]) -> None:
        super().__init__()
        self.changed.update(originals)
        self._rename, self._originals = rename, originals
        self._seen: set[str] = set()
        self._waiting: list[str] = []

    def read(self, name: str) -> str:
        """Note a name, so that many are judged at once. Return it as the first input had it."""
        if self._rename and name not in self._seen:
            if len(self._seen) >= _REMEMBERED:
                self._seen.clear()
            self._seen.add(name)
            self._waiting.append(name)
        return self._originals.get(name, str(name))

    def written(self, name: str, fit: Callable[[str], str] = str) -> str:
        """Return what the output has in the place of a name. ``fit`` makes a new one valid."""
        self.read(name)
        if self.has_changes() and name in self.changed and self._rename:
            self.changed[name] = fit(self.changed[name])
        return self.changed.get(name, name)

    def written_paths(self, paths: Sequence[str]) -> list[str]:
        """Like `written`, for all the members of an archive at once."""
        if self._rename:
            pairs = zip(paths, self._rename(paths, are_paths=True), strict=True)
            self.changed |= {old: new for old, new in pairs if old != new}
        return [self.changed.get(path, path) for path in paths]

    def has_changes(self) -> bool:
        """Tell whether any name that has been read is written differently."""
        if self._rename and self._waiting:
            waiting, self._waiting = self._waiting, []
            for old, new in zip(waiting, self._rename(waiting), strict=True):
                self.settle(old, new)
        return bool(self.changed)
