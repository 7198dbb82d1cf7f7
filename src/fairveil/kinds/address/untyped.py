"""Read an address whose street has no known type, from its postcode, its box, its flat or a cue."""

from fairveil.kinds.address.parts import (
    after_postcode,
    capitals_before,
    head,
    house_after,
    name_after,
    tail,
    unit,
)
from fairveil.kinds.address.streets import Found
from fairveil.kinds.address.tokens import BRITISH, CANADIAN, AddressTokens
from fairveil.kinds.common.cues import Cue
from fairveil.kinds.common.vocabulary import pattern, spellings
from fairveil.text.document import OTHER
from fairveil.text.spans import ADDRESS

LETTERED_POSTCODE = pattern(
    rf"(?<![\w/#-])(?:{BRITISH}(?![A-Z][^a-z])|{CANADIAN}"
    rf"|(?=\w{{2,4}} [0-9](?!st|nd|rd|th|[gmkt]b)[a-z])(?i:{BRITISH}))"
)
_LONGEST_LINE = 16


def postcode(tokens: AddressTokens, at: int) -> Found | None:
    """Read a postcode with its town, and whatever street comes before them."""
    lists, token, before = tokens.lists, tokens[at], tokens[at - 1]
    cue = tokens.passage.cue(token.start, ADDRESS)
    if not tokens.is_postcode(at) or cue.announces(OTHER):
        return None
    is_state = before.shape == "capital" and before.word in lists.states | lists.state_names
    town = _town_before(tokens, at - is_state)
    is_american = is_state and town < at - 1 and len(token.word) in (5, 10)
    if is_american or LETTERED_POSTCODE.match(tokens.text, token.start):
        stop = after_postcode(tokens, at, has_town=True, is_lower=False)
        return Found(_street_before(tokens, town), stop, 0.7)
    if cue.kind == ADDRESS and town < at and tokens.text[token.start - 1] == "(":
        return Found(town, at + 1, 0.6)
    if cue.kind == ADDRESS and (street := placed(tokens, at)):
        return street
    return _before_town(tokens, at, cue)


def _before_town(tokens: AddressTokens, at: int, cue: Cue) -> Found | None:
    """Tell "79114 Freiburg" from "12000 Menschen"."""
    token, before = tokens[at], tokens[at - 1]
    stop = after_postcode(tokens, at, has_town=False, is_lower=False)
    is_shouted = tokens.written(at + 1).isupper() and tokens.follows(stop)
    if stop == at + 1 or not tokens.is_capital(at + 1) or tokens.is_year(at) or is_shouted:
        return None
    is_long, is_round = len(token.word) > 4, token.word.endswith("00")
    first = _street_before(tokens, at)
    is_named = tokens.ends_phrase(stop - 1) and not tokens.has_prose(first, at)
    if first < at and (is_long or (is_named and (cue.kind == ADDRESS or not is_round))):
        return Found(first, stop, 0.8)
    is_listed = token.gap == "comma" and before.shape == "capital"
    is_led = (is_listed or before.word in spellings("address.joiners")) and not is_round
    is_alone = (is_led or token.gap == "line") and is_long and not tokens.follows(stop)
    is_prefixed = token.word.partition("-")[0].strip() in spellings("address.countries")
    is_announced = cue.kind == ADDRESS and (is_long or cue.is_direct)
    return Found(head(tokens, at), stop, 0.6) if is_alone or is_prefixed or is_announced else None


def _town_before(tokens: AddressTokens, stop: int) -> int:
    """Read back over a town, and perhaps its county."""
    town = capitals_before(tokens, stop) if tokens[stop].gap in ("space", "comma") else stop
    earlier = capitals_before(tokens, town) if town < stop and tokens[town].gap == "comma" else town
    return town if tokens.is_house(earlier - 1) else earlier


def _street_before(tokens: AddressTokens, stop: int) -> int:
    """Read back over a number and a name, whatever the name. Return ``stop`` if there are none."""
    lists = tokens.lists
    for at in range(stop - 1, stop - 10, -1):
        token, is_last = tokens[at], at == stop - 1
        if tokens[at + 1].gap == "break" or (tokens[at + 1].gap == "dot" and not is_last):
            break
        is_house = tokens.is_house(at) or token.word in lists.no_number
        is_article = token.word in lists.articles and not tokens.follows(at)
        opens_name = is_article or token.word in lists.buildings_first
        if is_house and tokens[at - 1].word not in lists.units and not tokens.is_year(at):
            name = at - (tokens[at - 1].word in lists.number)
            first = capitals_before(tokens, name) if token.gap in ("space", "comma") else name
            has_name_after = tokens.follows(at + 1) and tokens[at + 1].word.isalpha()
            is_first = has_name_after and (not is_last or tokens[stop].shape == "capital")
            ends_name = tokens.follows(at) or not is_first or is_last
            if first < name and ends_name and not tokens.has_prose(at, stop):
                return head(tokens, first)
            if is_first:
                return head(tokens, at)
        elif token.shape == "capital" and not is_last and opens_name:
            return head(tokens, at)
        elif not (is_house or tokens.is_town(at) or token.word in lists.inside):
            break
    return stop


def box(tokens: AddressTokens, first: int) -> Found | None:
    number = next((at for at in range(first + 1, first + 6) if tokens.is_house(at)), 0)
    if not number or tokens[number].gap not in ("space", "dot"):
        return None
    end = number + 1
    while tokens.follows(end) and tokens.is_house(end) and len(tokens[end].word) < 3:
        end += 1
    stop, has_postcode = tail(tokens, end)
    # "BP 120" is also a blood pressure, and "box 3" any box.
    is_doubtful = number == first + 1 and tokens[first].word in spellings("address.doubtful_boxes")
    return Found(head(tokens, first), stop, 0.7) if has_postcode or not is_doubtful else None


def flat(tokens: AddressTokens, at: int) -> Found | None:
    """Read the street before "Apt. 12", or the street after it."""
    if not (end := unit(tokens, at)):
        return None
    stop, has_postcode = tail(tokens, end)
    first = _street_before(tokens, at)
    if first == at and tokens.is_house(end) and tokens.is_capital(end + 1):
        return announced(tokens, end)
    return Found(first, stop, 0.7) if first < at or has_postcode else None


def announced(tokens: AddressTokens, first: int) -> Found | None:
    """After "lives at", any name with a number is a street."""
    at = first
    while at - first < 2 and tokens.is_house(at) and (at == first or tokens.follows(at)):
        at += 1
    name = name_after(tokens, at, most_lower=3 * (at == first or tokens.follows(at)))
    if name == at or (at > first and tokens[at].gap not in ("space", "comma")):
        return lone_postcode(tokens, first) if len(tokens[first].word) > 4 else None
    is_lower = tokens[name - 1].shape == "lower"
    is_code = len(tokens.written(at, name)) < 5 and tokens.written(at, name).isupper()
    is_counted = at == first or tokens.is_ordinal(first) or len(tokens[at].word) == 1
    if tokens.is_year(first) or is_code or (is_lower and is_counted):
        return None
    end = house_after(tokens, name)
    stop, has_postcode = tail(tokens, end, is_lower=is_lower)
    has_number = at > first or has_postcode or (end > name and not tokens.is_year(end - 1))
    is_street = tokens[name - 1].word.endswith(tokens.lists.endings) and not is_lower
    is_closed = stop > end or tokens.ends_phrase(end - 1) or (at > first and not is_lower)
    is_found = is_street or (has_number and is_closed)
    return Found(head(tokens, first), stop, 0.6) if is_found else None


def in_reply(tokens: AddressTokens, number: int) -> Found | None:
    return announced(tokens, capitals_before(tokens, number) if tokens.follows(number) else number)


def placed(tokens: AddressTokens, first: int) -> Found | None:
    """Read "at 214 Pavlou Drandaki": a long number and a name that end the phrase."""
    at = first + 1 + (tokens.is_house(first + 1) and tokens.follows(first + 1))
    name = name_after(tokens, at, most_lower=0)
    end = house_after(tokens, name)
    is_name = tokens.written(at).istitle() and len(tokens[at].word) > 2 and tokens.is_town(at)
    is_rich = end > name or name > at + 1
    is_found = is_name and is_rich and tokens.follows(at) and tokens.ends_phrase(end - 1)
    return announced(tokens, first) if is_found and tokens.is_house(first) else None


def lone_postcode(tokens: AddressTokens, at: int) -> Found | None:
    if tokens[at].shape != "postcode" and not (tokens.is_house(at) and len(tokens[at].word) > 2):
        return None
    has_town = tokens.is_postcode(at) and tokens.follows(at + 1) and tokens.is_capital(at + 1)
    return Found(at, tail(tokens, at)[0] if has_town else at + 1, 0.7)


def form_line(tokens: AddressTokens, first: int) -> Found | None:
    """Read what follows "Address:", up to the end of its line, a sentence or the next label."""
    stop = first
    for at in range(first, first + _LONGEST_LINE):
        token = tokens[at]
        is_door = token.gap == "dot" and len(token.word) < 3
        if at > first and token.gap not in ("space", "comma") and not is_door:
            break
        is_letter = token.shape == "capital" and len(token.word) == 1
        if tokens.is_word(at) or tokens.is_house(at) or tokens.is_postcode(at) or is_letter:
            stop = at + 1
        elif token.word not in tokens.lists.inside and not tokens.is_capital(at + 1):
            break
    has_number = any(tokens[at].shape in ("number", "postcode") for at in range(first, stop))
    is_name = tokens[first].shape == "capital" and tokens.ends_phrase(stop - 1)
    is_prose = tokens[first].shape == "lower" and not tokens.is_word(first)
    if stop == first or is_prose or not (has_number or is_name):
        return None
    if tokens.passage.is_code(tokens[stop - 1].start) and not has_number:
        return None
    return Found(first, stop if tokens.follows(stop) else tail(tokens, stop)[0], 0.7)
