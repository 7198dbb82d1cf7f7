"""Find addresses, starting from what is surest in one: a street, a postcode, a box or a cue."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from fairveil.kinds.address.tokens import BRITISH, CANADIAN, Tokens, words
from fairveil.kinds.common.passage import BLANK, DIGIT, Passage
from fairveil.kinds.common.spelling import compact
from fairveil.kinds.common.vocabulary import UNSPACED, pattern, spellings
from fairveil.records import OTHER
from fairveil.text.spans import ADDRESS, Span


class _Found(NamedTuple):
    """An address from the token ``first`` to before the token ``stop``."""

    first: int
    stop: int
    score: float


_Reader = Callable[[Passage, Tokens, int], _Found | None]

_LAST = (
    "address.buildings_last",
    "address.rare_last",
    "address.doubtful_last",
    "address.streets_last",
)
_FIRST = ("address.rare_first", "address.doubtful_first", "address.streets_first")
_LABELS = (
    "address.leads",
    "address.labels",
    "address.postcodes",
    "address.towns",
    "address.not_postal",
)
_NUMBER = pattern(r"[0-9](?<![0-9$€£].)[0-9]{0,5}+(?![0-9])")
_HOUSE_BEFORE = pattern(r"[0-9]\w{0,3},?\s+(?:[\w'.-]+\s+){1,4}\Z")
_HOUSE_JUST_BEFORE = pattern(r"[0-9][\w ]{0,7},? ?\Z")
_NAME_THEN_NUMBER = pattern(r"[./ ]{1,3}(?:[a-z]{1,5}[ ']){0,2}[A-ZА-Я][^0-9\0]{1,50}[0-9]")
_POSTCODE_NEAR = pattern(r"[0-9]{5}|[A-Z][0-9][0-9A-Z]? ?[0-9A-Z]{3}\b")
_LETTERED_POSTCODE = pattern(
    rf"(?<![\w/#-])(?:{BRITISH}(?![A-Z][^a-z])|{CANADIAN}"
    rf"|(?=\w{{2,4}} [0-9](?!st|nd|rd|th|[gmkt]b)[a-z])(?i:{BRITISH}))"
)
_TOWN_AFTER = pattern(r"(?:-[0-9]{3,4}| ?[A-Z]{2})?,? {1,2}[A-ZА-Я]")
_STATE_BEFORE = pattern(r"(?:[A-Z]{2}|, [A-Z][A-Za-z ]{3,14}) {1,2}\Z|[a-z] \(\Z")
_YEAR_LEAD = pattern(r"<<dates.in>> (?:19|20)[0-9]{2}\Z")
_CELL_PIECE = pattern(rf"[^\W_](?:[^{BLANK}]*[^\W_])?")
_COLON = pattern(r"(?: <<address.label_ends>>| ?[1-3])*+ ?: *(?:\r?\n[ >]*(?![^\n:]*:))?(?=\w)")
_LINKS = pattern(
    r"(?:[ ,]{1,2}<<links.is links.to links.now address.joiners address.before_street>>){0,4}"
    r"[\s:]{1,12}(?=\w)"
)
_LONGEST_CELL = 240


def find(passage: Passage) -> Iterator[Span]:
    text, label = passage.text, passage.label
    if (
        label.kind == ADDRESS
        and not label.is_question
        and len(text) <= _LONGEST_CELL
        and "@" not in passage.source
    ):
        if not _is_missing(text):
            yield from (Span(*piece.span(), ADDRESS, 0.9) for piece in _CELL_PIECE.finditer(text))
        return
    if not text.isascii() and passage.has("address.unspaced_streets", "address.unspaced_areas"):
        yield from (Span(*match.span(), ADDRESS, 0.8) for match in _unspaced().finditer(text))
    floor, tokens, centre = 0, None, 0
    for at, read in sorted(_anchors(passage), key=lambda anchor: anchor[0]):
        if at < floor:
            continue
        if tokens is None or at - centre > 60:
            tokens, centre = Tokens(passage, at, floor), at
        if found := read(passage, tokens, tokens.index(at)):
            start, end = tokens[found.first].start, tokens[found.stop - 1].end
            end += text[end : end + 1] == ")" and text.count("(", start, end) > text.count(
                ")", start, end
            )
            if start < end and not _is_missing(text[start:end]):
                yield Span(start, end, ADDRESS, found.score)
                floor, tokens = end, None


def _anchors(passage: Passage) -> Iterator[tuple[int, _Reader]]:
    """Pair each place where an address may be with the function that reads it there."""
    text, is_cued = passage.text, ADDRESS in passage.cued

    def has_cue(at: int) -> bool:
        return is_cued and passage.cue(at).kind == ADDRESS

    for start, end, _ in passage.mentions(*_LAST):
        is_named = text[start].isupper() and _POSTCODE_NEAR.search(text, end, end + 90)
        if is_named or _HOUSE_BEFORE.search(text, max(0, start - 64), start) or has_cue(start):
            yield start, _type_last
    for start, end, key in passage.mentions(*_FIRST):
        is_sure = key == "address.streets_first" and DIGIT.search(text, end, end + 80)
        is_near = _HOUSE_JUST_BEFORE.search(
            text, max(0, start - 12), start
        ) or _NAME_THEN_NUMBER.match(text, end)
        if is_sure or is_near or has_cue(start):
            yield start, _type_first
    if passage.has_digit:
        yield from _numbers(passage)
        for _, end, key in passage.mentions("address.sure_units", "address.boxes"):
            if DIGIT.search(text, end, end + 6):
                yield end - 1, _box if key == "address.boxes" else _unit
    labels = passage.mentions(*_LABELS) if is_cued else []
    # A town alone is no address.
    has_form = any(key in _LABELS[1:3] and _COLON.match(text, end) for _, end, key in labels)
    for _, end, key in labels:
        if (colon := _COLON.match(text, end)) and (
            key in _LABELS[:3] or (key == "address.towns" and has_form)
        ):
            yield colon.end(), _form_field
        elif key in _LABELS[:3] and (links := _LINKS.match(text, end)):
            yield links.end(), _lone_postcode if key == "address.postcodes" else _announced


def _numbers(passage: Passage) -> Iterator[tuple[int, _Reader]]:
    text, lower, endings = passage.text, passage.lower, words().endings
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        before = lower[max(0, start - 16) : start].rstrip(" .,").removesuffix(" nr")
        if before.endswith(endings):
            yield max(0, start - 16) + len(before) - 1, _type_joined
        elif text[start - 1].isalpha() and start:
            for at in range(max(0, start - 2), start):
                if _LETTERED_POSTCODE.match(text, at):
                    yield at, _postcode
        elif end - start > 2 and (
            _TOWN_AFTER.match(text, end) or _STATE_BEFORE.search(text, max(0, start - 18), start)
        ):
            yield start, _postcode
        if ADDRESS in passage.cued and ADDRESS in (asked := passage.asked(start)).kinds:
            yield start, _lone_postcode if asked.is_partial else _in_reply


def _type_last(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    """Read "221B Baker Street", or "Rose Cottage" with a postcode or a cue."""
    lists = tokens.words
    at += (
        tokens[at + 1].gap == "space"
        and tokens[at + 1].word in lists.streets_last
        and tokens[at + 1].shape == tokens[at].shape
    )
    house, kind = at - 1, tokens[at].word
    while at - house <= 4 and tokens[house + 1].gap in ("space", "line"):
        is_numbered = tokens.is_ordinal(house) and (
            tokens.is_house(house - 1) or tokens.is_word(house - 1)
        )
        if not (
            is_numbered or tokens.is_word(house) or tokens[house].word in (*lists.compass, "the")
        ):
            break
        house -= 1
    gap = tokens[house + 1].gap
    has_house = (
        house < at - 1
        and tokens.is_house(house)
        and not tokens.is_ordinal(house)
        and gap in ("space", "comma", "line")
    )
    has_house &= kind in lists.streets_last and (gap != "line" or kind in lists.sure_last)
    has_house &= tokens[at - 1].word != "the" or tokens[at - 1].shape == "capital"
    first = house if has_house else tokens.capitals_before(at)
    is_sure = kind in lists.sure_last
    if not has_house and first == at and is_sure and tokens.is_word(at - 1):
        first = at - 1
    if (
        first == at
        or tokens[at].gap not in ("space", "line")
        or (tokens[first - 1].word == "a" and not has_house)
    ):
        return None
    # With a comma, the number is more likely a day: "On May 31, Oregon District Court".
    is_capitalised = all(tokens[each].shape != "lower" for each in (first + has_house, at)) and (
        is_sure or gap != "comma" or not has_house
    )
    is_route = (
        kind in ("highway", "hwy") and tokens.is_house(at + 1) and tokens[at + 1].gap == "space"
    )
    street = _Street(
        first, at + 1 + is_route, kind, has_house, False, is_sure and len(kind) > 2, is_capitalised
    )
    return _weigh(passage, tokens, street)


def _type_first(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    """Read "12 rue de la Paix", "Calle Mayor, 5" or "Тверская улица, дом 7"."""
    lists, kind = tokens.words, tokens[at].word
    if kind not in lists.streets_first:
        return None
    house = at - 1
    while at - house < 3 and (
        tokens[house].word in lists.sides
        or (kind in lists.sure_first and tokens[house].word in lists.particles)
    ):
        house -= 1
    has_house = tokens.is_house(house) and tokens[house + 1].gap in ("space", "comma")
    has_house &= not tokens.is_ordinal(house) or tokens.is_house(house - 1)
    first = house - (tokens.is_ordinal(house)) if has_house else at
    name = at + 1
    while tokens[name].word in lists.particles and tokens[name].gap == "space":
        name += 1
    if tokens[name].shape == "number" and tokens[name + 1].word in lists.no_towns and name > at + 1:
        stop = name + 2 + tokens.is_year(name + 2)  # "du 8 Mai 1945"
    elif tokens[at + 1].gap in ("space", "line") and not tokens.part(at + 1, is_sure=True):
        stop = tokens.name_after(at + 1, most_lower=5)
        if not tokens.is_house(stop) and not tokens.is_postcode(stop):
            stop = tokens.name_after(at + 1)
    else:
        stop = at + 1
    is_sure = (
        kind in lists.sure_first
        and (len(kind) > 1 or passage.text[tokens[at].end : tokens[at].end + 1] == "/")
        and kind != "all"
    )
    is_capitalised = any(tokens[each].shape == "capital" for each in range(at + 1, stop))
    if stop == at + 1:
        if not is_sure or (
            tokens.capitals_before(at, 1) == at and tokens[at + 1].shape != "number"
        ):
            return None
        first, is_capitalised = min(first, tokens.capitals_before(at, 1)), True
        has_house = has_house or (tokens.is_house(first - 1) and tokens[first].gap == "space")
        first -= has_house and tokens[first].shape == "capital"
    end = _house_after(tokens, stop)
    is_foreign = len(set(passage.languages) - {"en"}) > 0
    is_capitalised &= is_sure or has_house or is_foreign or tokens[at].shape == "capital"
    if has_house and end > stop and tokens[stop].gap == "comma":
        end = stop
    return _weigh(
        passage, tokens, _Street(first, end, kind, has_house, end > stop, is_sure, is_capitalised)
    )


def _type_joined(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    """Read "Hauptstraße 5", "Berliner Str. 12" or "Kerkstraat 7"."""
    lists, word = tokens.words, tokens[at].word
    ending = max(filter(word.endswith, lists.endings), key=len, default="")
    first = at
    if word == ending:
        first = tokens.capitals_before(
            at, 2 if tokens[at - 2].gap != "space" or tokens.is_house(at - 3) else 1
        )
        first = at - 1 if first == at and len(ending) > 5 and tokens.is_word(at - 1) else first
        if first == at or tokens[at].gap != "space":
            return None
    elif (
        tokens.is_capital(at - 1)
        and tokens[at].gap == "space"
        and tokens[at - 1].word in spellings("address.adjectives")
    ):
        first -= 1
    if not ending or word in lists.no_streets or (end := _house_after(tokens, at + 1)) == at + 1:
        return None
    is_sure = len(ending) > 4 or tokens[at].shape == "capital"
    return _weigh(
        passage,
        tokens,
        _Street(first, end, ending, False, True, is_sure, tokens[first].shape == "capital"),
    )


def _house_after(tokens: Tokens, stop: int) -> int:
    """Return where the number after a street's name stops, or ``stop`` if there is none."""
    if tokens[stop].gap not in ("space", "comma"):
        return stop
    if tokens[stop].word in spellings("address.no_number"):
        return stop + 1
    at = stop + (
        tokens[stop].word in tokens.words.number or tokens[stop].word in spellings("address.houses")
    )
    is_postcode = (
        len(tokens[at].word) > 3
        and tokens.is_postcode(at)
        and (len(tokens[at].word) > 4 or tokens[at + 1].gap == "space")
    )
    return (
        at + 1
        if tokens[at].shape == "number"
        and tokens.is_house(at)
        and not (is_postcode and not tokens.part(at + 1, is_sure=True))
        else stop
    )


class _Street(NamedTuple):
    first: int
    stop: int
    type: str
    has_house_first: bool
    has_house_last: bool
    is_sure: bool
    """Whether its type is no everyday word."""
    is_capitalised: bool


def _weigh(passage: Passage, tokens: Tokens, street: _Street) -> _Found | None:
    """Weigh a street's evidence, of which "1 place de parking" has too little."""
    text, start = passage.text, tokens[street.first].start
    written = text[start : tokens[street.stop - 1].end]
    stop, has_postcode = tokens.tail(street.stop, is_lower=written.islower())
    has_house = street.has_house_first or street.has_house_last
    cue = passage.cue(start, ADDRESS)
    # In a text that is all capitals, only the end of the phrase sets an address apart.
    is_capitalised = street.is_capitalised and (
        not written.isupper() or tokens[stop].gap != "space"
    )
    is_likely = street.is_sure or street.type in tokens.words.likely
    is_close = all(
        tokens[at].shape != "lower" or tokens[at].word in tokens.words.joiners
        for at in range(street.stop, stop)
    )
    if has_postcode and (
        street.has_house_first
        or ((is_likely or street.is_capitalised) and (is_close or has_house or written.islower()))
    ):
        is_found = True
    elif not has_house:
        is_found = cue.kind == ADDRESS and (is_capitalised or (street.is_sure and cue.is_direct))
    elif cue.kind == ADDRESS:
        is_found = True
    elif cue.announces(OTHER) or _YEAR_LEAD.search(text, max(0, start - 10), start + 4):
        is_found = False
    elif street.has_house_first:
        is_placed = tokens[street.first - 1].word in spellings("address.before_street")
        is_short = street.stop - street.first < 5
        is_found = (
            is_capitalised
            or street.is_sure
            or (
                is_likely
                and is_short
                and (
                    is_placed
                    or (tokens[street.first].gap != "space" and tokens.ends_phrase(stop - 1))
                )
            )
        )
    else:
        is_closed = stop > street.stop or tokens.ends_phrase(street.stop - 1)
        is_dated = tokens.is_year(street.stop - 1) or (
            tokens[street.stop].word in tokens.words.no_towns and tokens[street.stop].gap == "space"
        )
        is_found = is_closed and not is_dated and (street.is_sure or (is_capitalised and is_likely))
    score = 0.95 if has_postcode else 0.8 if street.is_sure else 0.6
    return _Found(tokens.head(street.first), stop, score) if is_found else None


def _postcode(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    """Read a postcode with its town, and whatever kind of street comes before them."""
    lists, token = tokens.words, tokens[at]
    if not tokens.is_postcode(at):
        return None
    cue = passage.cue(token.start, ADDRESS)
    if cue.announces(OTHER):
        return None
    state, stop = tokens[at - 1], at + 1
    is_state = state.shape == "capital" and (
        state.word in lists.states or state.word in lists.state_names
    )
    town = _town_before(tokens, at - is_state)
    if _LETTERED_POSTCODE.match(passage.text, token.start) or (
        is_state and town < at - 1 and len(token.word) in (5, 10)
    ):
        return _Found(_street_before(tokens, town), stop, 0.7)
    if passage.text[token.start - 1] == "(" and cue.kind == ADDRESS and town < at:
        return _Found(town, stop, 0.6)
    stop, _ = tokens.tail(at)
    is_closed = tokens.ends_phrase(stop - 1)
    is_shouted = passage.text[tokens[at + 1].start : tokens[at + 1].end].isupper()
    if (
        stop == at + 1
        or not tokens.is_capital(at + 1)
        or tokens.is_year(at)
        or (is_shouted and tokens[stop].gap == "space")
    ):
        return None
    if (first := _street_before(tokens, at)) < at and (is_closed or len(token.word) > 4):
        return _Found(first, stop, 0.8)
    opens_phrase = (
        token.gap == "line"
        or (token.gap == "comma" and state.shape == "capital")
        or state.word in spellings("address.joiners")
    )
    is_round = token.word.endswith("00") and token.gap != "line"
    fills_phrase = (
        opens_phrase and not is_round and len(token.word) > 4 and tokens[stop].gap != "space"
    )
    is_prefixed = token.word[0].isalpha() and token.word.partition("-")[0].strip() in spellings(
        "address.countries"
    )
    is_announced = cue.kind == ADDRESS and (len(token.word) > 4 or cue.is_direct)
    return (
        _Found(tokens.head(at), stop, 0.6) if fills_phrase or is_prefixed or is_announced else None
    )


def _town_before(tokens: Tokens, stop: int) -> int:
    """Return where the town, and perhaps its county, begin that end before ``stop``."""
    first = stop
    for _ in range(2):
        if tokens[first].gap in ("space", "comma") and (
            first == stop or tokens[first].gap == "comma"
        ):
            earlier = tokens.capitals_before(first)
            if tokens.is_house(earlier - 1) and first < stop:
                break
            first = earlier
    return first


def _street_before(tokens: Tokens, stop: int) -> int:
    """Return where a number and a name before ``stop`` begin, whatever the name, or ``stop``."""
    lists, at, has_lower = tokens.words, stop - 1, False
    while stop - at < 10 and (
        tokens[at + 1].gap not in ("break", "dot") or (at == stop - 1 and tokens[stop].gap == "dot")
    ):
        token = tokens[at]
        is_house = tokens.is_house(at) or token.word in spellings("address.no_number")
        if is_house and tokens[at - 1].word not in lists.units and not tokens.is_year(at):
            name = at - (tokens[at - 1].word in lists.number)
            named = tokens.capitals_before(name) if token.gap in ("space", "comma") else name
            is_first = (
                tokens[at + 1].gap == "space" and at < stop - 1 and tokens[at + 1].shape != "number"
            )
            if named < name and not has_lower and (token.gap == "space" or not is_first):
                return tokens.head(named)
            if is_first or (
                at == stop - 1 and tokens[stop].shape == "capital" and tokens[stop].gap == "space"
            ):
                return tokens.head(at)
        elif (
            token.gap != "space"
            and token.shape == "capital"
            and token.word in lists.articles | lists.buildings_first
            and at < stop - 1
        ):
            return tokens.head(at)
        elif not (
            is_house
            or tokens.is_town(at)
            or token.word in lists.particles | lists.units | lists.sides | lists.compass
        ):
            break
        has_lower |= (
            token.shape == "lower" and token.word not in lists.particles | lists.units | lists.sides
        )
        at -= 1
    return stop


def _box(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    number = at + 1 + (tokens[at + 1].word in tokens.words.number)
    if tokens[number].shape not in ("number", "postcode") or tokens[number].gap not in (
        "space",
        "dot",
    ):
        return None
    first = at
    while (
        at - first < 3
        and tokens[first].gap == "space"
        and tokens[first - 1].word in spellings("address.box_words")
    ):
        first -= 1
    stop, has_postcode = tokens.tail(number + 1)
    # "BP 120" is also a blood pressure, and "box 3" any box.
    is_sure = (
        has_postcode or first < at or tokens[at].word not in spellings("address.doubtful_boxes")
    )
    return _Found(tokens.head(first), stop, 0.7) if is_sure else None


def _unit(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    """Read the street before "Apt. 12", or the street after it."""
    if not (end := tokens.part(at, is_sure=True)):
        return None
    stop, has_postcode = tokens.tail(end)
    if (
        (first := _street_before(tokens, at)) == at
        and tokens.is_house(end)
        and tokens.is_capital(end + 1)
    ):
        return _announced(passage, tokens, end)
    return _Found(first, stop, 0.7) if first < at or has_postcode else None


def _announced(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    """After "lives at", any name with a number is a street."""
    first = at
    while at - first < 2 and tokens.is_house(at) and (at == first or tokens[at].gap == "space"):
        at += 1
    if at > first and tokens.is_year(first):
        return None
    name = tokens.name_after(at + (tokens[at].word in tokens.words.articles), most_lower=3)
    end = _house_after(tokens, name)
    is_lower = tokens[name - 1].shape == "lower"
    stop, has_postcode = tokens.tail(end, is_lower=is_lower)
    if (
        not tokens.is_word(name - 1)
        or name == at
        or (at > first and tokens[at].gap not in ("space", "comma"))
    ):
        return _lone_postcode(passage, tokens, first) if len(tokens[first].word) > 4 else None
    if is_lower and len(tokens[at].word) == 1:
        return None
    has_number = at > first or (end > name and not tokens.is_year(end - 1)) or has_postcode
    is_street = tokens[name - 1].word.endswith(tokens.words.endings) and not is_lower
    is_closed = stop > end or tokens.ends_phrase(end - 1)
    is_found = is_street or (has_number and (is_closed or (at > first and not is_lower)))
    return _Found(tokens.head(first), stop, 0.6) if is_found else None


def _in_reply(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    first = tokens.capitals_before(at) if tokens[at].gap == "space" else at
    return _announced(passage, tokens, first)


def _lone_postcode(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    if tokens[at].shape != "postcode" and not (tokens.is_house(at) and len(tokens[at].word) > 2):
        return None
    has_town = tokens[at + 1].gap == "space" and tokens.is_capital(at + 1)
    return _Found(at, tokens.tail(at)[0] if has_town and tokens.is_postcode(at) else at + 1, 0.7)


def _form_field(passage: Passage, tokens: Tokens, at: int) -> _Found | None:
    """Read what follows "Address:", up to the end of its line or the next label."""
    stop = at
    while (
        stop - at < 16
        and tokens[stop].shape != "other"
        and (stop == at or tokens[stop].gap in ("space", "comma"))
    ):
        is_part = (
            tokens[stop].word
            in tokens.words.joiners
            | tokens.words.articles
            | tokens.words.units
            | tokens.words.sides
        )
        if not (
            is_part
            or tokens.is_word(stop)
            or tokens.is_house(stop)
            or tokens.is_postcode(stop)
            or len(tokens[stop].word) == 1
        ):
            break
        stop += 1
    while (
        stop > at
        and tokens[stop - 1].shape == "lower"
        and tokens[stop - 1].word in tokens.words.joiners
    ):
        stop -= 1
    has_number = any(tokens.is_house(each) or tokens.is_postcode(each) for each in range(at, stop))
    if stop == at or not (
        has_number or (tokens.ends_phrase(stop - 1) and not passage.is_code(tokens[at].start))
    ):
        return None
    if tokens[stop].gap == "space" and tokens[stop].shape == "lower" and not has_number:
        return None
    return _Found(at, tokens.tail(stop)[0] if tokens[stop].gap != "space" else stop, 0.7)


def _is_missing(written: str) -> bool:
    return compact(written).lower() in _missing()


@cache
def _missing() -> frozenset[str]:
    return frozenset(word.replace("_", "") for word in spellings("values.missing"))


@cache
def _unspaced() -> re.Pattern[str]:
    """Match an address in Chinese or Japanese, which goes from the province down to the room."""
    areas, streets, units, stops = (
        "|".join(spellings(f"address.unspaced_{name}"))
        for name in ("areas", "streets", "units", "stops")
    )
    name = rf"(?:(?!{stops})[{UNSPACED}])"
    number = r"[0-9A-Z一二三四五六七八九十]{1,5}(?:-[0-9]{1,4}){0,2}"
    unit = rf" ?(?:{name}{{0,10}}?{number} ?(?:{units}))"
    return re.compile(
        rf"(?<!{name}{{12}})(?:(?:{name}{{1,7}}?(?:{areas}) ?){{0,5}}"
        rf"{name}{{1,8}}?(?:{streets}) ?[甲乙]?{number} ?(?:{units})"
        rf"|(?:{name}{{1,7}}?(?:{areas}) ?){{2,5}}"
        rf"(?:{unit}|{name}{{1,8}}?[0-9]{{1,4}}(?:-[0-9]{{1,4}}){{1,2}}))"
        rf"(?:{unit}){{0,5}}(?:(?<![0-9])[0-9]{{2,4}}(?:-[0-9]{{1,4}})?(?![0-9]))?"
    )
