"""The new names of a record, for the addresses and links that are built from the old ones."""

from collections.abc import Iterable
from copy import copy

from fairveil.replace.sampler import NameRequest, Sampler
from fairveil.text.words import fold

_SHORTEST_NAME = 3
# The lexicon has so many short names that they turn up in any run of letters.
_SHORTEST_LISTED = 4
_LONGEST_RUN = 48
_MOST_INITIALS = 2


class Aliases:
    """Looks up the people's stand-ins, and draws more without disturbing theirs."""

    def __init__(self, sampler: Sampler, names: Iterable[tuple[str, str]]) -> None:
        """``names`` pairs each folded word of the people's names with its stand-in."""
        self._sampler, self._place = sampler, ""
        self._language = sampler.language_of("a")
        self._people: dict[str, str] = {}
        for old, new in names:
            self._people.setdefault("".join(filter(str.isalpha, old)), new)
        # Where an initial fits several names, the first of them keeps it.
        self._initials = {old[:1]: fold(new[0]) for old, new in reversed(self._people.items())}
        self._drawn: dict[str, str] = {}

    def afresh(self, place: str) -> "Aliases":
        """Return aliases that agree with no other mention's."""
        fresh = copy(self)
        fresh._place, fresh._drawn = place, {}
        return fresh

    def is_theirs(self, word: str) -> bool:
        """Tell whether the folded ``word`` is part of a name in this record."""
        return word in self._people

    def is_name(self, word: str) -> bool:
        pieces = self._cut(word) if word.isalpha() else []
        return any(piece in self._people for piece in pieces) or (
            len(word) >= _SHORTEST_LISTED and self._is_known(word)
        )

    def split(self, run: str) -> list[tuple[str, str]]:
        """Pair the pieces of a folded run of letters with their stand-ins: "mokafor" has two."""
        pieces = self._cut(run)
        # As in a name, particles go with the surname that they are joined to.
        named = [piece for piece in pieces if piece in self._people or not self._is_particle(piece)]
        return [(piece, self._replace(piece)) for piece in named or pieces]

    def place(self, word: str) -> str:
        """Return a name for the street or town that the folded ``word`` names."""
        return self._draw(f"place:{word}", NameRequest(word, "family"))

    def _cut(self, run: str) -> list[str]:
        if run in self._people or len(run) > _LONGEST_RUN or self._is_known(run):
            return [run]
        # Under dataset scope, a cut that the lexicon can make comes out the same in every record.
        for is_name in (self._people.__contains__, self._is_known):
            for size in range(len(run) - 1, _SHORTEST_NAME - 1, -1):
                for start in range(len(run) - size + 1):
                    head, name, tail = run[:start], run[start : start + size], run[start + size :]
                    is_theirs = name in self._people
                    if is_name(name) and (is_theirs or self._are_whole(head, tail)):
                        return [p for side in (head, name, tail) if side for p in self._cut(side)]
        if (
            len(run) <= _MOST_INITIALS
            and run not in self._language.plain_titles
            and not self._is_particle(run)
        ):
            return list(run)
        return [run]

    def _is_known(self, word: str) -> bool:
        return len(word) >= _SHORTEST_LISTED and bool(self._language.look_up(word).role)

    def _is_particle(self, run: str) -> bool:
        """Tell whether ``run`` is one particle, or two run together: "vander"."""
        particles = self._language.particles
        return run in particles or any(
            run[:cut] in particles and run[cut:] in particles for cut in range(min(len(run), 8))
        )

    def _are_whole(self, *sides: str) -> bool:
        """Tell whether what stands around a name is titles, names and one run of initials."""
        rest = [
            side
            for side in sides
            if side and not (side in self._language.plain_titles or self._is_known(side))
        ]
        return len(rest) < 2 and len("".join(rest)) <= _MOST_INITIALS

    def _replace(self, piece: str) -> str:
        if piece in self._people and not self._place:
            return self._people[piece]
        if len(piece) == 1:
            return self._initial(piece)
        if piece not in self._people and piece in self._language.plain_titles:
            return piece
        prefix = "word" if self._sampler.naming.is_shared else "login"
        return self._draw(f"{prefix}:{piece}", self._sampler.request_for(piece))

    def _initial(self, letter: str) -> str:
        if letter in self._initials and not self._place:
            return self._initials[letter]
        if letter not in self._drawn:
            self._drawn[letter] = self._sampler.initial(f"{self._place}login:{letter}", letter)
        return self._drawn[letter]

    def _draw(self, label: str, request: NameRequest) -> str:
        if label not in self._drawn:
            self._drawn[label] = self._sampler.name(self._place + label, request)
            if (history := self._sampler.naming.history) and not self._place:
                history.originals.setdefault(self._drawn[label], request.word.title())
        return self._drawn[label]
