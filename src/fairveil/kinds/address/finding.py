"""Find addresses, starting from what is surest in one: a street, a postcode, a box or a cue."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from fairveil.kinds.address import streets, untyped
from fairveil.kinds.address.tokens import AddressTokens, lists
from fairveil.kinds.common.codes import YEAR
from fairveil.kinds.common.passage import BLANK, DIGIT, Passage
from fairveil.kinds.common.spelling import compact
from fairveil.kinds.common.vocabulary import UNSPACED, pattern, spellings
from fairveil.text.spans import ADDRESS, Span

_Anchor = tuple[int, Callable[[AddressTokens, int], streets.Found | None]]
"""A character at which an address may be, and the function that reads it there."""

_LAST = (
    "address.buildings_last",
    "address.rare_last",
    "address.doubtful_last",
    "address.streets_last",
)
_FIRST = ("address.rare_first", "address.doubtful_first", "address.streets_first")
_LEADS, _LABELS, _POSTCODES = "address.leads", "address.labels", "address.postcodes"
_LINES, _TOWNS, _NOT_POSTAL = "address.lines", "address.towns", "address.not_postal"

_NUMBER = pattern(r"[0-9](?<![0-9$€£].)(?<![0-9][.:].)[0-9]{0,5}+(?![0-9]|[.:][0-9])")
_HOUSE_BEFORE = pattern(r"[0-9]\w{0,3},?\s++((?:(?![0-9]++\b)[\w'.-]++\s++){1,4})\Z")
_HOUSE_JUST_BEFORE = pattern(r"[0-9][\w ]{0,7},? ?\Z")
_NAME_THEN_NUMBER = pattern(r"[./ ]{1,3}(?:[a-z]{1,5}[ ']){0,2}[A-ZА-Я][^0-9\0]{1,50}[0-9]")
_POSTCODE_NEAR = pattern(r"[0-9]{5}|[A-Z][0-9][0-9A-Z]? ?[0-9A-Z]{3}\b")
_TOWN_AFTER = pattern(r"(?:-[0-9]{3,4}| ?[A-Z]{2})?(?:,? {1,2}| ?- ?)[A-ZА-Я]")
_STATE_BEFORE = pattern(r"(?:[A-Z]{2}|, [A-Z][A-Za-z ]{3,14}) {1,2}\Z|[a-z] \(\Z")
_COLON = pattern(r"(?: <<address.label_ends>>| ?[1-3])*+ ?: *(?:\r?\n[ >]*(?![^\n:]*:))?(?=\w)")
_LINKS = pattern(
    r"(?:[ ,]{1,2}<<links.is links.to links.now address.joiners address.before_street"
    r" address.articles>>){0,4}[\s:]{1,12}(?=\w)"
)
_CELL_PIECE = pattern(rf"[^\W_](?:[^{BLANK}]*[^\W_])?")
_LONGEST_CELL = 240
_WEAK = 0.6


def find(passage: Passage) -> Iterator[Span]:
    text, label = passage.text, passage.label
    is_cell = label.kind == ADDRESS and not label.is_question and len(text) <= _LONGEST_CELL
    if is_cell and "@" not in passage.source:
        pieces = () if _is_missing(text) else _CELL_PIECE.finditer(text)
        yield from (Span(*piece.span(), ADDRESS, 0.9) for piece in pieces)
        return
    spans: list[Span] = []
    tokens, centre, floor = None, 0, 0
    for at, read in sorted(_anchors(passage), key=lambda anchor: anchor[0]):
        if at < floor:
            continue
        if tokens is None or at - centre > 40:
            tokens, centre = AddressTokens(passage, at, floor), at
        if not (found := read(tokens, tokens.index(at))):
            continue
        start, end = tokens[found.first].start, tokens[found.stop - 1].end
        end += text.startswith(")", end) and text.count("(", start, end) > text.count(
            ")", start, end
        )
        is_code = found.score < 0.9 and (passage.is_code(start) or passage.is_code(end - 1))
        if start >= end or is_code or _is_missing(text[start:end]):
            continue
        # A weak reading may be a piece of an address that a later anchor shows whole.
        while spans and start < spans[-1].end:
            weak = spans.pop()
            start, end = min(start, weak.start), max(end, weak.end)
        spans.append(Span(start, end, ADDRESS, found.score))
        if found.score > _WEAK:
            floor, tokens = end, None
    yield from spans


def find_without_number(passage: Passage) -> Iterable[Span]:
    return () if passage.has_digit else find(passage)


def find_unspaced(passage: Passage) -> Iterator[Span]:
    if passage.label.kind != ADDRESS or passage.label.is_question:
        yield from (
            Span(*match.span(), ADDRESS, 0.8) for match in _unspaced().finditer(passage.text)
        )


def _anchors(passage: Passage) -> Iterator[_Anchor]:
    """Cheap checks leave few places at which the text must be split into tokens."""
    text, is_cued = passage.text, ADDRESS in passage.signs
    for start, end, _ in passage.mentions(*_LAST):
        is_named = text[start].isupper() and _POSTCODE_NEAR.search(text, end, end + 90)
        house = _HOUSE_BEFORE.search(text, max(0, start - 64), start)
        is_near = is_named or (house and _may_be_name(house[1]))
        if is_near or (is_cued and passage.cue(start).kind == ADDRESS):
            yield start, streets.type_last
    for start, end, key in passage.mentions(*_FIRST):
        is_sure = key == _FIRST[-1] and passage.lower[start:end] not in lists().faint
        if text[start - 1 : start].isalnum() and end - start < 3:
            continue
        is_near = (is_sure and DIGIT.search(text, end, end + 80)) or _NAME_THEN_NUMBER.match(
            text, end
        )
        is_near = is_near or _HOUSE_JUST_BEFORE.search(text, max(0, start - 12), start)
        if is_near or (is_cued and passage.cue(start).kind == ADDRESS):
            yield start, streets.type_first
    if passage.has_digit:
        yield from _at_numbers(passage)
        for start, end, key in passage.mentions("address.sure_units", "address.boxes"):
            if DIGIT.search(text, end, end + 6):
                yield start, untyped.box if key == "address.boxes" else untyped.flat
    if is_cued or "address.lines" in passage.signs:
        yield from _at_labels(passage)


def _may_be_name(words: str) -> bool:
    return spellings("address.stop_words").keys().isdisjoint(words.split())


def _at_numbers(passage: Passage) -> Iterator[_Anchor]:
    text, lower, endings = passage.text, passage.lower, lists().endings
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        before = lower[max(0, start - 16) : start].rstrip(" .,").removesuffix(" nr")
        if before.endswith(endings):
            yield max(0, start - 16) + len(before) - 1, streets.type_joined
        elif start and text[start - 1].isalpha():
            starts = range(max(0, start - 2), start)
            yield from (
                (at, untyped.postcode) for at in starts if untyped.LETTERED_POSTCODE.match(text, at)
            )
        elif end - start > 2 and not YEAR.fullmatch(number[0]):
            if _TOWN_AFTER.match(text, end) or (
                end - start == 5 and _STATE_BEFORE.search(text, max(0, start - 18), start)
            ):
                yield start, untyped.postcode
            if before.rpartition(" ")[2] in spellings("address.at"):
                yield start, untyped.placed
        if ADDRESS in passage.signs and ADDRESS in (asked := passage.asked(start)).kinds:
            yield start, untyped.lone_postcode if asked.is_partial else untyped.in_reply


def _at_labels(passage: Passage) -> Iterator[_Anchor]:
    text = passage.text
    labels = passage.mentions(_LEADS, _LINES, _LABELS, _POSTCODES, _TOWNS, _NOT_POSTAL)
    lines = [(key, colon.end()) for _, end, key in labels if (colon := _COLON.match(text, end))]
    # A town alone is no address.
    if any(key not in (_TOWNS, _NOT_POSTAL) for key, _ in lines):
        yield from ((at, untyped.form_line) for key, at in lines if key != _NOT_POSTAL)
    for _, end, key in labels:
        if key in (_LEADS, _LABELS, _POSTCODES) and (links := _LINKS.match(text, end)):
            yield links.end(), untyped.lone_postcode if key == _POSTCODES else untyped.announced


def _is_missing(written: str) -> bool:
    word = compact(written).lower()
    return any(word == entry.replace("_", "") for entry in spellings("values.missing"))


@cache
def _unspaced() -> re.Pattern[str]:
    """Match an address in Chinese or Japanese, which goes from the province down to the room."""
    names = ("areas", "streets", "units", "stops")
    areas, roads, units, stops = ("|".join(spellings(f"address.unspaced_{n}")) for n in names)
    name = rf"(?:(?!{stops})[{UNSPACED}])"
    number = r"[0-9A-Z一二三四五六七八九十]{1,5}(?:-[0-9]{1,4}){0,2}"
    area = rf"(?:{name}{{1,7}}?(?:{areas}) ?)"
    unit = rf"(?: ?{name}{{0,10}}?{number} ?(?:{units}))"
    return re.compile(
        r"(?:(?<![0-9])[0-9]{3}-?[0-9]{3,4} ?)?"
        rf"(?:{area}{{0,5}}{name}{{1,8}}?(?:{roads}) ?[甲乙]?{number} ?(?:{units})"
        rf"|{area}{{2,5}}(?:{unit}|{name}{{1,8}}?[0-9]{{1,4}}(?:-[0-9]{{1,4}}){{1,2}}))"
        rf"{unit}{{0,5}}(?:(?<![0-9])[0-9]{{2,4}}(?:-[0-9]{{1,4}})?(?![0-9]))?"
    )
