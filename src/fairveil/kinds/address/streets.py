"""Read an address from the type of its street: "Street", "rue", "-straße"."""

from typing import NamedTuple

from fairveil.kinds.address.parts import capitals_before, head, house_after, name_after, tail, unit
from fairveil.kinds.address.tokens import Tokens
from fairveil.kinds.common.vocabulary import spellings
from fairveil.records import OTHER
from fairveil.text.spans import ADDRESS


class Found(NamedTuple):
    """An address from the token ``first`` to before the token ``stop``."""

    first: int
    stop: int
    score: float


class _Street(NamedTuple):
    """``house`` is where its number stands: "first", "last" or "" for nowhere."""

    first: int
    stop: int
    type: str
    house: str
    is_sure: bool
    """Whether its type is no everyday word."""
    is_capitalised: bool


def type_last(tokens: Tokens, at: int) -> Found | None:
    """Read "221B Baker Street", or "Rose Cottage" with a postcode or a cue."""
    lists, following = tokens.lists, tokens[at + 1]
    at += (
        tokens.follows(at + 1)
        and following.word in lists.streets_last
        and following.shape == tokens[at].shape
    )
    house, kind, joined = at - 1, tokens[at].word, ("space", "line")
    while at - house <= 4 and tokens[house + 1].gap in joined:
        is_numbered = tokens.is_ordinal(house) and (
            tokens.is_house(house - 1) or tokens.is_word(house - 1)
        )
        if not (is_numbered or tokens.is_word(house) or tokens.written(house) == "The"):
            break
        house -= 1
    gap, is_sure = tokens[house + 1].gap, kind in lists.sure_last
    has_house = house < at - 1 and tokens.is_house(house) and not tokens.is_ordinal(house)
    has_house &= kind in lists.streets_last and (
        gap in ("space", "comma") or (is_sure and gap == "line")
    )
    first = house if has_house else capitals_before(tokens, at)
    if first == at and is_sure and tokens.is_word(at - 1):
        first -= 1
    if (
        first == at
        or tokens[at].gap not in joined
        or (tokens[first - 1].word == "a" and not has_house)
    ):
        return None
    # With a comma, the number is more likely a day: "On May 31, Oregon District Court".
    is_day = has_house and gap == "comma" and not is_sure
    is_capitalised = (
        "lower" not in (tokens[first + has_house].shape, tokens[at].shape) and not is_day
    )
    stop = (
        at + 1 + (kind in ("highway", "hwy") and tokens.is_house(at + 1) and tokens.follows(at + 1))
    )
    is_sure &= len(kind) > 2
    return _weigh(tokens, _Street(first, stop, kind, "first" * has_house, is_sure, is_capitalised))


def type_first(tokens: Tokens, at: int) -> Found | None:
    """Read "12 rue de la Paix", "Calle Mayor, 5" or "Тверская улица, дом 7"."""
    lists, kind = tokens.lists, tokens[at].word
    is_sure = kind in lists.sure_first and kind != "all"
    house = at - 1
    while at - house < 3 and tokens[house].word in (
        lists.sides | lists.particles if is_sure else lists.sides
    ):
        house -= 1
    house -= tokens.is_ordinal(house)
    has_house = tokens.is_house(house) and tokens[house + 1].gap in ("space", "comma")
    if len(kind) == 1:
        is_sure = tokens.text.startswith("/", tokens[at].end)
    if kind not in lists.streets_first or (len(kind) == 1 and not (is_sure or has_house)):
        return None
    first, stop = house if has_house else at, _name_after_type(tokens, at, is_sure=is_sure)
    is_capitalised = any(tokens[each].shape == "capital" for each in range(at + 1, stop))
    if stop == at + 1 and not has_house:
        first, is_capitalised = capitals_before(tokens, at, 1), True
        has_house = tokens.is_house(first - 1) and tokens.follows(first)
        first -= has_house
    if stop == at + 1 and not (is_sure and first < at - has_house):
        return None
    end = stop if has_house and not tokens.follows(stop) else house_after(tokens, stop)
    # In English, "via Chrome 12" is no street.
    is_foreign = any(
        kind in spellings("address.doubtful_first", codes=(code,))
        for code in tokens.passage.languages
    )
    is_capitalised &= is_sure or has_house or is_foreign or tokens[at].shape == "capital"
    place = "first" if has_house else "last" * (end > stop)
    return _weigh(tokens, _Street(first, end, kind, place, is_sure, is_capitalised))


def _name_after_type(tokens: Tokens, at: int, *, is_sure: bool) -> int:
    day, gap = at + 1, tokens[at + 1].gap
    while tokens[day].word in tokens.lists.particles and tokens.follows(day):
        day += 1
    if day > at + 1 and tokens.is_house(day) and tokens[day + 1].word in tokens.lists.no_towns:
        return day + 2 + tokens.is_year(day + 2)  # "du 8 Mai 1945"
    if unit(tokens, at + 1) or not (gap in ("space", "line") or (gap == "dot" and is_sure)):
        return at + 1
    stop = name_after(tokens, at + 1, most_lower=5)
    return stop if tokens.is_house(stop) else at + 1 if gap == "dot" else name_after(tokens, at + 1)


def type_joined(tokens: Tokens, at: int) -> Found | None:
    """Read "Hauptstraße 5", "Berliner Str. 12" or "Kerkstraat 7"."""
    lists, word, first = tokens.lists, tokens[at].word, at
    ending = max(filter(word.endswith, lists.endings), key=len, default="")
    if word == ending:
        opens_phrase = not tokens.follows(at - 2) or tokens.is_house(at - 3)
        first = capitals_before(tokens, at, 1 + opens_phrase)
        first -= first == at and len(ending) > 5 and tokens.is_word(at - 1)
        if first == at or not tokens.follows(at):
            return None
    elif tokens.is_capital(at - 1) and tokens.follows(at):
        first -= tokens[at - 1].word in lists.adjectives | lists.particles
    if not ending or word in lists.no_streets or (stop := house_after(tokens, at + 1)) == at + 1:
        return None
    is_sure, is_capitalised = len(ending) > 4 or tokens.is_capital(at), tokens.is_capital(first)
    return _weigh(tokens, _Street(first, stop, ending, "last", is_sure, is_capitalised))


def _weigh(tokens: Tokens, street: _Street) -> Found | None:
    """Weigh a street's evidence, of which "1 place de parking" has too little."""
    lists, first, written = tokens.lists, street.first, tokens.written(street.first, street.stop)
    stop, has_postcode = tail(tokens, street.stop, is_lower=written.islower())
    cue = tokens.passage.cue(tokens[first].start, ADDRESS)
    # In a text that is all capitals, only the end of the phrase sets an address apart.
    is_capitalised = street.is_capitalised and not (written.isupper() and tokens.follows(stop))
    is_likely = street.is_sure or street.type in lists.likely
    after = [tokens[at] for at in range(street.stop, stop)]
    is_close = (
        street.house
        or written.islower()
        or all(t.shape != "lower" or t.word in lists.inside for t in after)
    )
    if has_postcode and (
        street.house == "first" or (is_close and (is_likely or street.is_capitalised))
    ):
        return Found(head(tokens, first), stop, 0.95)
    if cue.kind == ADDRESS or not street.house:
        is_named = is_capitalised or (street.is_sure and cue.is_direct)
        is_found = cue.kind == ADDRESS and bool(street.house or is_named)
    elif cue.announces(OTHER) or (
        tokens.is_year(first) and tokens[first - 1].word in spellings("dates.in")
    ):
        is_found = False
    elif street.house == "first":
        is_alone = not tokens.follows(first) and tokens.ends_phrase(stop - 1)
        is_placed = street.stop - first < 5 and (
            is_alone or tokens[first - 1].word in lists.before_street
        )
        is_found = is_capitalised or street.is_sure or (is_likely and is_placed)
    else:
        # What a number counts follows it: "die Straße 3 Tage", "rue de Rivoli 12 mars".
        following = tokens[street.stop]
        counts = (
            not after
            and tokens.follows(street.stop)
            and (following.shape == "capital" or following.word in lists.no_towns)
        )
        is_closed = bool(after) or tokens.ends_phrase(street.stop - 1)
        is_found = (street.is_sure and (is_closed or is_capitalised)) or (
            is_closed and is_capitalised and is_likely
        )
        is_found &= not counts and not tokens.is_year(street.stop - 1)
    return Found(head(tokens, first), stop, 0.8 if street.is_sure else 0.6) if is_found else None
