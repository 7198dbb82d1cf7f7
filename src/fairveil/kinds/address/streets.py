"""Read an address from the type of its street: "Street", "rue", "-straße"."""

from typing import NamedTuple

from fairveil.kinds.address.parts import capitals_before, head, house_after, name_after, tail, unit
from fairveil.kinds.address.tokens import AddressTokens
from fairveil.kinds.common.vocabulary import spellings
from fairveil.text.document import OTHER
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


def type_last(tokens: AddressTokens, at: int) -> Found | None:
    """Read "221B Baker Street", or "Rose Cottage" with a postcode or a cue."""
    lists, following = tokens.lists, tokens[at + 1]
    if tokens.follows(at + 1) and following.shape == tokens[at].shape:
        at += following.word in lists.streets_last
    kind, is_sure = tokens[at].word, tokens[at].word in lists.sure_last
    house = _house_before_name(tokens, at) if kind in lists.streets_last else 0
    first = house or capitals_before(tokens, at)
    if first == at and is_sure and tokens.is_word(at - 1):
        first -= 1
    is_any = not house and tokens[first - 1].word == "a"
    if first == at or is_any or tokens[at].gap not in ("space", "line"):
        return None
    # With a comma, the number is more likely a day: "On May 31, Oregon District Court".
    is_day = house and not is_sure and not tokens.follows(house + 1)
    is_capitalised = "lower" not in (tokens[first + bool(house)].shape, tokens[at].shape)
    is_route = kind in ("highway", "hwy") and tokens.is_house(at + 1) and tokens.follows(at + 1)
    place, is_sure = "first" if house else "", is_sure and len(kind) > 2
    street = _Street(first, at + 1 + is_route, kind, place, is_sure, is_capitalised and not is_day)
    return _weigh(tokens, street)


def _house_before_name(tokens: AddressTokens, at: int) -> int:
    """Return where the number of the street whose type is ``at`` stands, or 0."""
    for house in range(at - 1, at - 6, -1):
        # The ordinal of "350 5th Ave" and "235 West 46th Street" is in the name.
        is_inside = tokens.is_house(house - 1) or tokens.is_word(house - 1)
        if tokens.is_house(house) and not tokens.is_ordinal(house):
            is_joined = tokens[house + 1].gap in ("space", "comma", "line")
            is_mixed = tokens[house + 1].shape == "lower" and tokens.is_capital(at - 1)
            return house if house < at - 1 and is_joined and not is_mixed else 0
        is_name = tokens.is_word(house) or tokens.written(house) == "The"
        if tokens[house + 1].gap not in ("space", "line"):
            break
        if not (is_name or (tokens.is_ordinal(house) and is_inside)):
            break
    return 0


def type_first(tokens: AddressTokens, at: int) -> Found | None:
    """Read "12 rue de la Paix", "Calle Mayor, 5" or "Тверская улица, дом 7"."""
    lists, kind = tokens.lists, tokens[at].word
    if kind not in lists.streets_first:
        return None
    is_faint = kind in lists.faint and not tokens.text.startswith("/", tokens[at].end)
    is_sure = kind in lists.sure_first and not is_faint
    house = _house_before_type(tokens, at, lists.particles if is_sure else frozenset())
    first, stop = house or at, _name_after_type(tokens, at, is_sure=is_sure)
    is_capitalised = any(tokens[each].shape == "capital" for each in range(at + 1, stop))
    if stop == at + 1:
        if house or not is_sure or (first := capitals_before(tokens, at, 1)) == at:
            return None
        house = first - 1 if tokens.is_house(first - 1) and tokens.follows(first) else 0
        first, is_capitalised = house or first, True
    if is_faint and (not house or tokens.is_year(house)):
        return None
    end = stop if house and not tokens.follows(stop) else house_after(tokens, stop)
    # In English, "via Chrome 12" is no street.
    spoken = tokens.passage.languages
    is_native = bool(spoken) and kind in spellings("address.doubtful_first", codes=spoken)
    is_capitalised &= is_sure or is_native or bool(house) or tokens[at].shape == "capital"
    place = "first" if house else "last" * (end > stop)
    return _weigh(
        tokens, _Street(first, end, kind, place, is_sure, is_capitalised and not is_faint)
    )


def _house_before_type(tokens: AddressTokens, at: int, particles: frozenset[str]) -> int:
    """Return where the number of "12 bis, rue" or "5 de la rue" stands, or 0."""
    house = at - 1
    while at - house < 3 and tokens[house].word in particles and tokens.follows(house):
        house -= 1
    house -= tokens[house].word in tokens.lists.sides or tokens.is_ordinal(house)
    return house if tokens.is_house(house) and tokens[house + 1].gap in ("space", "comma") else 0


def _name_after_type(tokens: AddressTokens, at: int, *, is_sure: bool) -> int:
    day, gap = at + 1, tokens[at + 1].gap
    while tokens[day].word in tokens.lists.particles and tokens.follows(day):
        day += 1
    if day > at + 1 and tokens.is_house(day) and tokens[day + 1].word in tokens.lists.no_towns:
        return day + 2 + tokens.is_year(day + 2)  # "du 8 Mai 1945"
    if unit(tokens, at + 1) or not (gap in ("space", "line") or (gap == "dot" and is_sure)):
        return at + 1
    stop = name_after(tokens, at + 1, most_lower=5)
    return stop if tokens.is_house(stop) else at + 1 if gap == "dot" else name_after(tokens, at + 1)


def type_joined(tokens: AddressTokens, at: int) -> Found | None:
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


def _weigh(tokens: AddressTokens, street: _Street) -> Found | None:
    """Weigh a street's evidence, of which "1 place de parking" has too little."""
    lists, first, written = tokens.lists, street.first, tokens.written(street.first, street.stop)
    stop, has_postcode = tail(tokens, street.stop, is_lower=written.islower())
    is_close = street.house or written.islower() or not tokens.has_prose(street.stop, stop)
    is_named = (
        street.is_sure or street.is_capitalised or street.type in lists.likely | lists.likely_last
    )
    if has_postcode and (street.house == "first" or (is_close and is_named)):
        return Found(head(tokens, first), stop, 0.95)
    # In a text that is all capitals, only the end of the phrase sets an address apart.
    if written.isupper() and tokens.follows(stop):
        street = street._replace(is_capitalised=False)
    cue = tokens.passage.cue(tokens[first].start, ADDRESS)
    if not street.house:
        signs = (street.is_sure, street.is_capitalised, cue.is_direct)
        is_found = cue.kind == ADDRESS and sum(signs) > 1
    elif cue.kind == ADDRESS or cue.announces(OTHER):
        is_found = cue.kind == ADDRESS
    elif street.house == "first":
        is_found = _opens_with_house(tokens, street, stop)
    else:
        is_found = _ends_with_house(tokens, street, stop)
    return Found(head(tokens, first), stop, 0.8 if street.is_sure else 0.6) if is_found else None


def _opens_with_house(tokens: AddressTokens, street: _Street, stop: int) -> bool:
    lists, first = tokens.lists, street.first
    before = tokens[first - 1].word
    is_led = before in lists.before_street
    if tokens.is_year(first) and (
        before in spellings("dates.in") or not (street.is_sure or is_led)
    ):
        return False
    is_placed = is_led or (not tokens.follows(first) and tokens.ends_phrase(stop - 1))
    is_likely = street.type in lists.likely and street.stop - first < 5
    return street.is_capitalised or street.is_sure or (is_likely and is_placed)


def _ends_with_house(tokens: AddressTokens, street: _Street, stop: int) -> bool:
    """What a number counts follows it: "die Straße 3 Tage", "rue de Rivoli 12 mars"."""
    lists, following = tokens.lists, tokens[street.stop]
    is_counted = following.shape == "capital" or following.word in lists.no_towns
    if tokens.is_year(street.stop - 1) or (
        stop == street.stop and tokens.follows(stop) and is_counted
    ):
        return False
    is_closed = stop > street.stop or tokens.ends_phrase(stop - 1)
    if street.is_sure:
        return is_closed or street.is_capitalised
    return is_closed and street.is_capitalised and street.type in lists.likely_last
