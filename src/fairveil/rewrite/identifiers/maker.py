"""Give each identifier of a record a stand-in that nothing else in the record has."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count

from fairveil.detect.patterns.passage import compact, count_digits
from fairveil.detect.patterns.values import value_of
from fairveil.keys import Key
from fairveil.rewrite.aliases import Aliases
from fairveil.rewrite.cast import Naming
from fairveil.rewrite.identifiers import addresses, dates, numbers, online, phones
from fairveil.rewrite.identifiers.dice import Dice, pour
from fairveil.rewrite.record import Marked, Rewritten
from fairveil.text import spans
from fairveil.text.spans import Edit

# A reserved range can run out. Two values then share a stand-in, though never their own.
_MOST_REDRAWS = 20
_LITERAL_START = re.compile(r"(?:\(\?[a-zA-Z]+\)|\\b|\^)*((?:[A-Za-z0-9 _/#:-](?![?*+{]))*)")


def fixed_start(pattern: str) -> str:
    """Return the letters that begin every match of a user's pattern, and so identify nobody."""
    start = _LITERAL_START.match(pattern)
    return compact(start[1]) if start and "|" not in pattern else ""


class IdentifierMaker:
    """Serves one record. ``aliases`` holds its new names."""

    def __init__(
        self,
        record: Sequence[Marked],
        key: Key,
        naming: Naming,
        aliases: Aliases,
        regions: tuple[str, ...],
        fixed_starts: Mapping[str, str],
    ) -> None:
        self._record, self._key = record, naming.salted(key, record)
        self._naming, self._aliases = naming, aliases
        self._regions, self._fixed_starts = regions, fixed_starts
        self._taken = {
            (span.kind, value_of(span.kind, field.text[span.start : span.end], regions))
            for field in record
            for span in field.spans
        }
        self._attempts: dict[str, int] = {}
        self._clashes = 0

    def rewrite(self) -> Rewritten:
        """Return an edit for each span."""
        edits: list[list[Edit]] = [[] for _ in self._record]
        for number, field in enumerate(self._record):
            for span in field.spans:
                old, place = field.text[span.start : span.end], f"{number}:{span.start}:"
                new = self._stand_in(span.kind, old, place)
                edits[number].append(Edit(span.start, span.end, new))
        return Rewritten(edits, self._clashes)

    def _stand_in(self, kind: str, written: str, place: str) -> str:
        """Another spelling of a value repeats that value's last draw, in its own layout."""
        value = value_of(kind, written, self._regions)
        place = place if self._naming.is_fresh else ""
        aliases = self._aliases.afresh(place) if place else self._aliases
        label = f"{place}{kind}:{value}"
        draw = partial(self._draw, kind, written, value, aliases, place)
        if label in self._attempts:
            return draw(self._attempts[label])
        for attempt in count():
            new = draw(attempt)
            drawn = kind, value_of(kind, new, self._regions)
            if drawn not in self._taken or (attempt >= _MOST_REDRAWS and drawn[1] != value):
                break
        self._attempts[label] = attempt
        self._taken.add(drawn)
        self._clashes += self._naming.is_shared and attempt > 0
        return new

    def _draw(
        self, kind: str, written: str, value: str, aliases: Aliases, place: str, attempt: int
    ) -> str:
        def dice_for(label: str) -> Dice:
            return Dice(self._key, f"{place}{attempt}:{label}")

        dice, is_shared = dice_for(f"{kind}:{value}"), self._naming.is_shared
        if attempt > 2 * _MOST_REDRAWS or not compact(written):
            return _any_other(written, dice)
        # The names in these are settled, so only digits can tell two of them apart.
        digits = dice.digits(2 + attempt // 4) if attempt > 2 else ""
        ending = partial(_ending, dice_for)
        match kind:
            case spans.EMAIL:
                new = online.email(written, dice, dice_for, aliases, is_shared=is_shared)
                return new.replace("@", f"{digits}@")
            case spans.HANDLE:
                return online.handle(written, dice, aliases) + digits
            case spans.URL:
                new = online.url(written, dice, dice_for, aliases, is_shared=is_shared)
                return f"{new.rstrip('/')}/{digits}" if digits else new
            case spans.IP:
                return online.ip(written, dice)
            case spans.PHONE:
                return phones.phone(written, dice, self._regions)
            case spans.IBAN:
                return numbers.iban(written, dice, ending)
            case spans.CARD:
                return numbers.card(written, dice, ending)
            case spans.NATIONAL_ID:
                return numbers.national_id(written, dice, ending)
            case spans.ACCOUNT:
                return numbers.account(written, dice, ending)
            case spans.BIRTH_DATE:
                return dates.birth_date(written, dice)
            case spans.ADDRESS:
                return addresses.address(written, dice_for, aliases)
        kept = self._fixed_starts.get(kind, "")
        kept = kept if value.startswith(kept) and count_digits(value[len(kept) :]) else ""
        return pour(dice.like(compact(written)[len(kept) :]), written)


def _ending(dice_for: online.DiceFor, old: str) -> str:
    dice = dice_for(f"ending:{old}")
    return next(new for _ in count() if (new := dice.like(old)) != old)


def _any_other(written: str, dice: Dice) -> str:
    """The last resort, for a value with nothing in it that its kind would change."""
    return pour(dice.like(old), written) if (old := compact(written)) else dice.digits(len(written))
