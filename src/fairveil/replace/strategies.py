"""The strategies, and which one each kind of identifier has."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from fairveil.errors import FairveilError
from fairveil.text.spans import PERSON_KEY


class Strategy(StrEnum):
    """What takes an identifier's place."""

    TOKEN = "token"
    NUMBERED = "numbered"
    LINKED = "linked"
    REMOVE = "remove"
    RANDOM = "random"
    PSEUDONYM = "pseudonym"
    MASK = "mask"
    GENERALIZE = "generalize"

    @classmethod
    def parse(cls, name: str) -> "Strategy":
        """Return the strategy called ``name``, in any case, or raise `FairveilError`."""
        known = {each.value: each for each in cls}
        known |= {f"as{number}": each for number, each in enumerate(PUBLISHED, 1)}
        if (spelled := str(name).strip().lower()) not in known:
            raise FairveilError(f"The strategy must be one of {', '.join(known)}.")
        return known[spelled]


PUBLISHED = tuple(Strategy)[:6]
"""AS1 to AS6 of Lothritz et al. (2023)."""


@dataclass(frozen=True, slots=True)
class Strategies:
    """The strategy of each kind."""

    default: Strategy
    by_kind: Mapping[str, Strategy]

    @classmethod
    def parse(cls, choices: str | Iterable[str], kinds: Collection[str]) -> Self:
        """Read "token" or ``["pseudonym", "card=token"]``, which may name any of ``kinds``."""
        spellings = {_spelled(kind): kind for kind in kinds}
        chosen: dict[str, Strategy] = {}
        for listed in [choices] if isinstance(choices, str) else choices:
            for choice in str(listed).split(","):
                name, equals, strategy = choice.rpartition("=")
                if equals and _spelled(name) not in spellings:
                    raise FairveilError(
                        f"A strategy is given for a kind that is not sought: choose among "
                        f"{', '.join(kinds)}, or add the kind with --kinds."
                    )
                kind, parsed = spellings.get(_spelled(name), ""), Strategy.parse(strategy)
                if chosen.setdefault(kind, parsed) is not parsed:
                    raise FairveilError(
                        f"Two strategies are given for {kind or 'all kinds'}: keep one, "
                        "and write any other as KIND=STRATEGY for another kind."
                    )
        return cls(chosen.pop("", Strategy.PSEUDONYM), chosen)

    def of(self, kind: str) -> Strategy:
        # Under any other strategy, tables would no longer join.
        return self.by_kind.get(kind, Strategy.PSEUDONYM if kind == PERSON_KEY else self.default)

    def settings(self) -> str | list[str]:
        """Return the one spelling of this choice, which `parse` reads back."""
        others = [f"{kind}={strategy}" for kind, strategy in sorted(self.by_kind.items())]
        return [self.default.value, *others] if others else self.default.value


def _spelled(kind: str) -> str:
    return kind.strip().lower().replace("-", "_")
