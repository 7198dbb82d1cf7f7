"""How far an address reaches: its street's name, and the flats, towns and postcodes around it.

Each function takes a position among the tokens, and returns where a part begins or stops.
"""

from fairveil.kinds.address.tokens import AddressTokens

_MOST_BEFORE_POSTCODE = 12
_MOST_AFTER_POSTCODE = 8


def name_after(tokens: AddressTokens, at: int, *, most_lower: int = 2) -> int:
    """Read "de la Paix" or "victor hugo"."""
    stop, has_capital = at, False
    for position in range(at, at + 8):
        if position > at and (not tokens.follows(position) or unit(tokens, position)):
            break
        opens_name = position == at and tokens[at - 1].word in tokens.lists.sure_first
        if tokens.is_capital(position) or (opens_name and tokens[at].shape == "capital"):
            stop, has_capital = position + 1, True
        elif tokens[position].word in tokens.lists.particles:
            continue
        elif tokens.is_word(position) and not has_capital and most_lower:
            stop, most_lower = position + 1, most_lower - 1
        else:
            break
    return stop


def capitals_before(tokens: AddressTokens, stop: int, most: int = 3) -> int:
    first = position = stop
    while most and (position == stop or tokens.follows(position)):
        position -= 1
        if tokens.is_capital(position) and tokens.is_town(position):
            first, most = position, most - 1
        elif tokens[position].word not in tokens.lists.particles or first - position > 2:
            break
    return first


def house_after(tokens: AddressTokens, stop: int) -> int:
    """Read the number after a street's name. Return ``stop`` if there is none."""
    if tokens[stop].gap not in ("space", "comma"):
        return stop
    if tokens[stop].word in tokens.lists.no_number:
        return stop + 1
    at = stop + (tokens[stop].word in tokens.lists.number)
    is_long = len(tokens[at].word) > 4 or tokens.follows(at + 1)
    is_postcode = tokens.is_postcode(at) and is_long and not unit(tokens, at + 1)
    return at + 1 if tokens.is_house(at) and not is_postcode else stop


def unit(tokens: AddressTokens, at: int) -> int:
    """Read "Flat 4", "Bât. C", "2nd floor" or "#12". Return 0 if there is none."""
    lists, token, following = tokens.lists, tokens[at], tokens[at + 1]
    is_state = token.word in lists.states and len(following.word) > 4
    if token.word in lists.units and following.gap in ("space", "dot") and not is_state:
        value = at + 1 + (following.word in lists.number and tokens.is_house(at + 2))
        word = tokens[value].word
        is_letter = len(word) == 1 and (tokens[value].shape == "capital" or word > "a")
        if is_letter or tokens.is_house(value) or (token.word == "km" and word[:1].isdecimal()):
            return value + 1 + (tokens[value + 1].start == tokens[value].end)
    if following.word in lists.floors and following.gap in ("space", "dot"):
        is_counted = token.shape == "number" and following.gap == "dot"
        if is_counted or token.word in lists.levels or tokens.is_ordinal(at):
            is_flat = tokens[at + 2].word in lists.units and tokens.follows(at + 2)
            return at + 2 + (is_flat and not unit(tokens, at + 2))
    if len(token.word) < 5 and tokens.text.endswith(("#", "# ", "№"), 0, token.start):
        return at + 1 + (following.start == token.end) if token.word else 0
    return 0


def _building(tokens: AddressTokens, at: int) -> int:
    """Read "Résidence du Parc", "Rose Cottage" or "The Maltings". Return 0 if there is none."""
    lists, word = tokens.lists, tokens[at].word
    if word in lists.buildings_first and tokens.follows(at + 1):
        stop = name_after(tokens, at + 1, most_lower=2 * (tokens[at + 1].word in lists.particles))
        return stop if stop > at + 1 else 0
    first = at + (tokens.is_house(at) and len(word) < 4)
    first += tokens[first].word in lists.articles and tokens[first].shape == "capital"
    stop = name_after(tokens, first, most_lower=0)
    is_named = (tokens[stop - 1].word in lists.buildings_last and stop - first > 1) or word == "the"
    return stop if is_named and stop > first and (first == at or tokens.follows(first)) else 0


def head(tokens: AddressTokens, first: int) -> int:
    """Read back from a street over its flat and building, and a number just before it."""
    may_be_number = tokens.follows(first) and not tokens.is_year(first - 1)
    for _ in range(5):
        if tokens[first].gap in ("break", "dot"):
            break
        earlier = range(max(1, first - 6), first)
        starts = [at for at in earlier if first in (unit(tokens, at), _building(tokens, at))]
        is_flat = may_be_number or "/" in tokens[first - 1].word
        is_area = tokens[first].word in tokens.lists.buildings_first and tokens.is_postcode(
            first - 1
        )
        if not (starts or is_area or (is_flat and tokens.is_house(first - 1))):
            break
        first, may_be_number = starts[0] if starts else first - 1, False
    return first


def tail(tokens: AddressTokens, at: int, *, is_lower: bool = False) -> tuple[int, bool]:
    """Read on from a street over its flat, town and postcode, and tell if it has a postcode."""
    at = _details(tokens, at)
    if not (postcode := _postcode_ahead(tokens, at, is_lower=is_lower)):
        return _town_alone(tokens, at, is_lower=is_lower), False
    has_town = any(tokens[each].word not in tokens.lists.inside for each in range(at, postcode))
    return after_postcode(tokens, postcode, has_town=has_town, is_lower=is_lower), True


def _details(tokens: AddressTokens, at: int) -> int:
    """Read units, buildings, and such as "2 A", "bis", "izq" and "NW"."""
    lists = tokens.lists
    for _ in range(8):
        token, is_last = tokens[at], tokens[at + 1].gap in ("break", "line")
        if token.gap == "break" or (token.gap == "dot" and not (is_last or unit(tokens, at))):
            break
        if stop := unit(tokens, at) or (token.gap != "dot" and _building(tokens, at)):
            at = stop
            continue
        is_closed = tokens.ends_phrase(at) or unit(tokens, at + 1) > 0 or tokens.is_postcode(at + 1)
        if tokens.is_house(at) and not tokens.is_postcode(at):
            following = tokens[at + 1]
            is_door = following.word in lists.sides or len(following.word) == 1
            is_closed = is_closed and not (tokens.follows(at + 1) and following.shape == "lower")
            is_detail = sum(map(str.isdecimal, token.word)) < 4 and (is_closed or is_door)
        elif token.word in lists.compass:
            is_detail = token.shape == "capital" and (is_closed or not tokens.is_capital(at + 1))
            is_detail |= not tokens.follows(at + 1)
        else:
            is_door = len(token.word) == 1 and token.shape == "capital" and token.word != "i"
            is_detail = token.word in lists.sides or (is_door and is_closed)
        if token.gap == "line" or not is_detail:
            break
        at += 1
    return at


def _postcode_ahead(tokens: AddressTokens, at: int, *, is_lower: bool) -> int:
    """A postcode vouches for the words before it, if none of them belongs to a sentence."""
    lists, has_lower = tokens.lists, False
    for position in range(at, at + _MOST_BEFORE_POSTCODE):
        token, is_postcode = tokens[position], tokens.is_postcode(position)
        opens_town = is_postcode and tokens.is_capital(position + 1)
        if token.gap == "break" or (token.gap == "dot" and not opens_town):
            break
        if is_postcode and not unit(tokens, position - 1):
            return position if len(token.word) > 4 or is_lower or not has_lower else 0
        is_region = len(token.word) < 4 and (
            tokens.written(position).isupper()
            or (token.word in lists.states and tokens.is_postcode(position + 1))
            or (token.shape == "number" and not tokens.follows(position + 1))
        )
        is_inside = token.word in lists.inside or tokens[position - 1].word in lists.units
        if not (
            is_region or is_inside or token.word in lists.streets_last or tokens.is_town(position)
        ):
            break
        has_lower |= token.shape == "lower" and not is_inside
    return 0


def after_postcode(tokens: AddressTokens, postcode: int, *, has_town: bool, is_lower: bool) -> int:
    stop, token = postcode + 1, tokens[postcode]
    comes_last = tokens[postcode - 1].word in tokens.lists.states or token.word[0].isalpha()
    may_follow = ("space", "comma", "line") if not has_town else () if comes_last else ("space",)
    town = _town(tokens, stop, is_lower=not has_town or is_lower)
    if town and tokens[stop].gap in may_follow:
        stop = _details(tokens, town) if tokens.follows(town) else town
    # The street may come last: "69120 Heidelberg, Im Neuenheimer Feld 410".
    name = name_after(tokens, stop + (tokens[stop].word in tokens.lists.particles), most_lower=0)
    house = house_after(tokens, name) if tokens.is_capital(name - 1) and name > stop else name
    if tokens[stop].gap == "comma" and house > name and not tokens.follows(house):
        return house
    # A province or a country, if the sentence ends with it.
    end = stop
    while tokens[end].gap in ("space", "comma") and end - postcode < _MOST_AFTER_POSTCODE:
        is_code = tokens.written(end).isupper() and tokens.text[tokens[end].start - 1] == "("
        if not (is_code or (tokens.is_capital(end) and tokens.is_town(end))):
            break
        end += 1
        stop = end if tokens[end].gap in ("dot", "line", "break") else stop
    return stop


def _town(tokens: AddressTokens, at: int, *, is_lower: bool) -> int:
    """In lower case, a town has more than one word only if the phrase ends there."""
    stop = at
    for position in range(at, at + 5):
        if position > at and not tokens.follows(position):
            break
        if tokens.is_capital(position) and tokens.is_town(position):
            stop, is_lower = position + 1, False
        elif tokens[position].word in tokens.lists.particles:
            continue
        elif not (is_lower and tokens.is_town(position)):
            break
        elif position == at or (tokens.ends_phrase(position) and position - at < 4):
            stop = position + 1
    return stop if stop > at else 0


def _town_alone(tokens: AddressTokens, stop: int, *, is_lower: bool) -> int:
    """With no postcode, only its place in the phrase shows that a name is a town."""
    lists = tokens.lists
    for count in range(4):
        gap = tokens[stop].gap
        at = stop + (tokens[stop].word in lists.joiners and not tokens.is_capital(stop))
        if tokens[at].word in lists.states and count and tokens.written(at).isupper():
            end = at + 1
        else:
            end = _town(tokens, at, is_lower=is_lower and not count and gap != "line")
        if gap in ("break", "dot") or not end or (at > stop and not tokens.follows(at)):
            break
        # The first half of a British postcode: "London SE1".
        end += tokens[end].shape == "number" and tokens[end].start == tokens[end - 1].end
        closed = _details(tokens, end)
        is_led = not count and (gap == "comma" or at > stop) and tokens[at].shape == "capital"
        is_closed = tokens.ends_phrase(closed - 1) if gap != "line" else not tokens.follows(closed)
        if not (is_led or is_closed):
            break
        stop = closed
    return stop
