"""The strategies, and which one each kind of identifier has."""

from collections.abc import Collection, Iterable
from enum import StrEnum

from fairveil.errors import FairveilError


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


def parse_strategies(choices: str | Iterable[str], kinds: Collection[str]) -> dict[str, Strategy]:
    """Read "token" or ``["pseudonym", "card=token"]``, which may name any of ``kinds``.

    The strategy of the kinds that are not named is under "".
    """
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
    return {"": Strategy.PSEUDONYM} | chosen


def _spelled(kind: str) -> str:
    return kind.strip().lower().replace("-", "_")
