"""Numbers that only a cue gives away, whole or in part, and their stand-ins."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from itertools import count, product
from string import ascii_uppercase, digits

from fairveil.kinds.common.cues import LIST_GAP, cue_reader, is_amount, opens_with_date
from fairveil.kinds.common.passage import WRAP, Passage
from fairveil.kinds.common.spelling import compact, count_digits, plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Find, Request, Search, Values
from fairveil.text.document import OTHER
from fairveil.text.spans import ACCOUNT, CARD, IBAN, NATIONAL_ID, Span

# A few capitals may open or close a code, or stand among its digits: "GB-123456 X", "12AB34567".
_GROUP = r"[0-9]++(?:(?:[A-Z]{6,8}+|[A-Za-z]{1,5}+)[0-9]++)*+"
_CODE = pattern(
    rf"(?:(?<![A-Za-z])(?!NO|NR|IS|ID|LE|DE|AT|ON|TO|CB|CC|NI|SS\b|N\b)[A-Z]{{1,2}} ?[/-]?"
    rf"|(?<![А-Яа-я])(?!РФ)[А-Я]{{2}}[ -]?"
    rf"|(?<![A-Za-z])(?!(?i:no|nr|n|ssn|tel|acct?|rib|iban|cb)-?[0-9])[A-Za-z]{{1,5}}-?)?"
    rf"{_GROUP}(?:(?:[ ./-]|{WRAP}(?=[0-9]{{4}}\b)|[ -][A-ZА-Я]{{1,4}}[ -]?| № ?)"
    rf"{_GROUP}){{0,18}}"
    r"(?:[A-Za-z]{1,3}\b|[/-][A-ZА-Я]{1,2}\b|[А-Я]{1,3}\b"
    r"| (?:[B-HJ-Z]\b(?![/'-]|\. ?[A-Z]| ?[:°0-9])|A(?=[,.\r\n]|\Z)))?"
)
# A document's series, and then its number.
_AFTER_SERIES = pattern(r",? <<links.number>>[.:]? ?")
_IN_HOST_NAME = pattern(r"-[a-z]{2,}\.[a-z]")
_SORT_CODE = pattern(r"[0-9]{2}-[0-9]{2}-[0-9]{2}")
_TRAILING_COUNT = pattern(r"(?<=[0-9]{6}) [0-9]{1,4}(?:[./-][0-9]{1,4}){0,2}\Z")
# Such as a French identity card's "X4RTBPFW4", which has too few digits to count as a number.
_MOSTLY_LETTERS = pattern(
    r"[A-Z](?<!\w.)(?=[A-Z]{0,11}[0-9])[A-Z0-9]{6,17}\b"
    r"|(?<![\w-])(?=[0-9]{0,4}[A-Z]{1,4}[0-9])[A-Z0-9]{3,6}(?:-[A-Z0-9]{2,6}){2,4}\b"
)
_NUMBER_LEAD = pattern(r"(?:#|<<links.number links.codes>>|(?i:nummer|nr))[^0-9\n]{0,24}\Z")
YEAR = pattern(r"(?:19|20)[0-9]{2}")
COMPACT_DATE = pattern(r"(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9]")
_FEWEST_IN_PART, _MOST_DIGITS = 4, 34
FEWEST_TO_REPEAT = 5

MASK = pattern(r"\*|[Xx]{3}|\A[Xx]{1,2}[ -]?[0-9]{4}\Z|\.\.\.|…")
BESIDE_MASK = pattern(r"[*Xx.…](?:(?<=\.\.\.)|(?<!\.))(?:[ -]?[0-9]|(?<=[0-9] .)[*Xx])")
_MASKED = pattern(
    r"(?<![\w*])(?:[0-9]{4}[ -]?(?:[0-9]{2,4}[ -]?)?)?(?P<mask>(?:[*xX]{1,24}+[ -]?){1,7})"
    r"(?:[0-9]{3,6}|(?<=[*xX ]{7})[0-9]{2})(?![0-9*])"
)
_MASKED_SSN = pattern(r"[*xX]{3}-[*xX]{2}-[0-9]{4}")
_FOUR_SHOWN = pattern(r"[*xX -]{4,}(?!19|20)[0-9]{4}")
SHORT = pattern(r"[0-9]{3,6}(?![0-9]|[./-][0-9])")
_ENDING = pattern(
    r"(?:(?P<ending><<parts.ending>>)"
    r"|<<parts.digits>>(?: [^\W\d]{1,12}){0,6}?(?P<verb> <<links.is>>| ?:)?|\.\.\.|…)[ :.*#]{0,6}\Z"
)
_SHOWN_IN_PART = (CARD, ACCOUNT, IBAN, NATIONAL_ID)
MASKS = ("*", "xx", "XX", " x", " X", "...", "…")
_PART_LEADS = ("parts.ending", "parts.digits")
_MOST_TRIES = 2000


def cued_search(kind: str, fewest: int, *, is_loose: bool = False) -> Search:
    """Return the search for what `announced` yields."""
    find = partial(announced, kind=kind, fewest=fewest, is_loose=is_loose)
    return Search(find, digits=4 if is_loose else 3, words=(kind,), is_guess=is_loose)


def part_search(kind: str) -> Search:
    """Return the search for numbers that are shown in part."""
    return Search(partial(_shown_in_part, kind=kind), 3, _PART_LEADS, MASKS)


def announced(
    passage: Passage, kind: str, *, fewest: int, is_loose: bool = False
) -> Iterator[Span]:
    """Yield the codes of ``fewest`` digits or more that a cue for ``kind`` opens, lists too.

    If ``is_loose``, other words may stand between the cue and the code.
    """
    if passage.label.is_partial and kind in passage.label.kinds:
        fewest = 3
    text, last_end, last_size = passage.text, -1, 0
    for code in passage.matches(_CODE, min(fewest, _FEWEST_IN_PART), 8):
        start, end = code.span()
        if YEAR.fullmatch(code[0]) and not passage.asked(start).kinds:
            continue
        # "Account 12345678 250 euros" holds two numbers, but two digits may be an account's key.
        trailing = _TRAILING_COUNT.search(code[0])
        if trailing and (len(trailing[0]) != 3 or is_amount(text, end - 1, end)):
            end = start + trailing.start()
        size = count_digits(text[start:end])
        is_part = size == _FEWEST_IN_PART and not is_loose and _is_last_four(passage, start, end)
        if not (is_part or fewest <= size <= _MOST_DIGITS):
            continue
        is_listed = last_size and (
            (abs(size - last_size) < 3 and LIST_GAP.fullmatch(text, last_end, start))
            or _AFTER_SERIES.fullmatch(text, last_end, start)
        )
        cue = passage.cue(start, kind)
        if not (is_listed or cue.announces(kind)) and not (
            is_loose
            and cue.kind == kind
            and not COMPACT_DATE.fullmatch(text, start, end)
            and not passage.is_machine_number(start, end)
        ):
            continue
        if not (_is_date_or_amount(text, start, end) or _IN_HOST_NAME.match(text, end)):
            last_end, last_size = end, size
            yield Span(start, end, kind, 0.5 if is_loose else 0.8)


def is_called_a_number(passage: Passage, start: int) -> bool:
    """Tell whether a word such as "no." or "id", a question or the label leads to ``start``."""
    return bool(
        _NUMBER_LEAD.search(passage.text, max(0, start - 40), start)
        or passage.label.kind in _SHOWN_IN_PART
        or passage.asked(start).kinds
    )


def lettered(passage: Passage, kind: str) -> Iterator[Span]:
    """Yield the announced codes that hold a digit but are mostly capitals."""
    for code in _MOSTLY_LETTERS.finditer(passage.text):
        if passage.cue(code.start(), kind).announces(kind):
            yield Span(*code.span(), kind, 0.7)


def named_afterwards(passage: Passage, kind: str, fewest: int = 7) -> Iterator[Span]:
    """Yield the 12345678 of "12345678 is my account number"."""
    text = passage.text
    for code in passage.matches(_CODE, fewest, 8):
        is_named = cue_reader().kind_after(text, code.end()) == kind
        if (
            is_named
            and count_digits(code[0]) >= fewest
            and not _is_date_or_amount(text, *code.span())
        ):
            yield Span(*code.span(), kind, 0.7)


def _shown_in_part(passage: Passage, kind: str) -> Iterator[Span]:
    """Yield what is left of a masked number, and the 4471 of "ending in 4471"."""
    text = passage.text
    for match in passage.matches(_MASKED, 3, 32) if BESIDE_MASK.search(text) else ():
        if _kind_of_masked(passage, match) == kind and not is_amount(text, *match.span()):
            yield Span(*match.span(), kind, 0.8)
    if "..." in text or "…" in text or passage.has(*_PART_LEADS):
        for number in passage.numbers:
            end = SHORT.match(text, number.start())
            if end and _kind_ending(passage, end) == kind and not is_amount(text, *end.span()):
                yield Span(*end.span(), kind, 0.7)


def known(passage: Passage, kinds: Mapping[str, str]) -> Iterator[Span]:
    """Yield each code whose `compact` spelling is a key of ``kinds``, however it is spaced."""
    for match in [*passage.matches(_CODE, 4, 8), *passage.numbers]:
        if kind := kinds.get(compact(match[0])):
            yield Span(*match.span(), kind, 0.8)
            continue
        for run in re.finditer("[0-9]{5,}", match[0]):
            if kind := kinds.get(run[0]):
                yield Span(match.start() + run.start(), match.start() + run.end(), kind, 0.8)


def repeats(values: Values, kind: str) -> Find | None:
    """What a cue gives away once is an identifier wherever else it stands in the record."""
    long = [value for value in values.get(kind, ()) if count_digits(value) >= FEWEST_TO_REPEAT]
    return partial(known, kinds=dict.fromkeys(map(compact, long), kind)) if long else None


def _is_last_four(passage: Passage, start: int, end: int) -> bool:
    """People give four digits for the whole number: "account no 4471"."""
    return not passage.text.endswith("00", start, end) or is_called_a_number(passage, start)


def _is_date_or_amount(text: str, start: int, end: int) -> bool:
    is_date = opens_with_date(text, start) and not _SORT_CODE.match(text, start)
    return is_date or is_amount(text, start, end)


def _kind_of_masked(passage: Passage, match: re.Match[str]) -> str:
    if _MASKED_SSN.fullmatch(match[0]):
        return NATIONAL_ID
    cue = passage.cue(match.start())
    if cue.kind in _SHOWN_IN_PART and (cue.is_direct or len(match["mask"]) > 2):
        return cue.kind
    is_card = len(match[0]) > 14 or (_FOUR_SHOWN.fullmatch(match[0]) and cue.kind != OTHER)
    return CARD if is_card else ""


def _kind_ending(passage: Passage, end: re.Match[str]) -> str:
    """Return the kind of number that the digits are said to end, if any."""
    if not (lead := _ENDING.search(passage.text, max(0, end.start() - 56), end.start())):
        return ""
    # The number is named inside "last four of my card:", and before "card ending in".
    inside, before = passage.cue(end.start()), passage.cue(lead.start())
    if lead[0][0].isalpha() and (lead["verb"] or len(lead[0].split()) < 4):
        # "The one ending in 4471" is a card or an account, though neither is named.
        is_plain = (
            lead["ending"] and not before.kind and len(end[0]) == 4 and not YEAR.match(end[0])
        )
        named = (cue.kind for cue in (inside, before) if cue.kind in _SHOWN_IN_PART)
        return next(named, ACCOUNT if is_plain else "")
    return inside.kind if inside.is_direct and inside.kind in _SHOWN_IN_PART else ""


def is_valid(module: str, number: str) -> bool:
    """Ask a module of python-stdnum, which is imported only now because it is slow to load."""
    return not module or bool(import_module(f"stdnum.{module}").is_valid(number))


def until_valid(is_right: Callable[[str], bool], draft: Callable[[], str]) -> str:
    """Try each ending on a draft until its check digits come out right."""
    number = draft()
    for _ in range(_MOST_TRIES):
        last = digits if number[-1].isdecimal() else ascii_uppercase
        for ending in product(number[-2] + digits, last):
            if is_right(candidate := number[:-2] + "".join(ending)):
                return candidate
        number = draft()
    return number


def is_part(written: str) -> bool:
    """Tell whether only some digits are shown: "****4471", or the 4471 of "ending in 4471"."""
    is_ending = len(written) == 4 and written.isdecimal()
    return is_ending or bool(MASK.search(plain(written)) and count_digits(written))


def new_part(request: Request, written: str) -> str:
    return overwrite_digits(written, with_new_ending(request, digits_of(written)))


def new_ending(request: Request, old: str) -> str:
    """Draw the last four digits apart, so that "ending in 1234" follows the whole number."""
    random = request.random_for(f"ending:{old}")
    return next(new for _ in count() if (new := random.like(old)) != old)


def with_new_ending(request: Request, old: str) -> str:
    if len(old) < 4 or not old[-4:].isdecimal():
        return request.random.like(old)
    return request.random.like(old[:-4]) + new_ending(request, old[-4:])


def digits_of(written: str) -> str:
    return "".join(filter(str.isdecimal, plain(written)))


def overwrite_digits(written: str, new: str) -> str:
    """Leave the x's of a masked number."""
    remaining = iter(new)
    return "".join([next(remaining) if old.isdecimal() else old for old in written])
