"""What the kinds of number share: masked parts, repeats, check digits and stand-ins."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from itertools import count, product
from string import ascii_uppercase, digits

from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import compact, count_digits, plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import DOUBTFUL, Find, Request, Search, Values
from fairveil.text.spans import CARD, NATIONAL_ID, Span

FEWEST_TO_REPEAT = 5

_CODE = pattern(r"(?<![A-Za-z0-9])[A-Za-z0-9]++(?:[./-][A-Za-z0-9]++)*+")
MASK = pattern(r"\*|[Xx]{3}|\A[Xx]{1,2}[ -]?[0-9]{4}\Z|\.\.\.|…")
BESIDE_MASK = pattern(r"[*Xx.…](?:(?<=\.\.\.)|(?<!\.))(?:[ -]?[0-9]|(?<=[0-9] .)[*Xx])")
_MASKED = pattern(
    r"(?<![\w*])(?:[0-9]{4}[ -]?(?:[0-9]{2,4}[ -]?)?)?(?:[*xX]{1,24}+[ -]?){1,7}"
    r"(?:[0-9]{3,6}|(?<=[*xX ]{7})[0-9]{2})(?![0-9*])"
)
_MASKED_SSN = pattern(r"[*xX]{3}-[*xX]{2}-[0-9]{4}")
_FOUR_SHOWN = pattern(r"[*xX -]{4,}(?!19|20)[0-9]{4}")
_IN_ROW = pattern(r"(?<= [0-9]{4} )(?:[0-9*]{4} ){4}[0-9]{4}\b")
MASKS = ("*", "xx", "XX", " x", " X", "...", "…")
_MOST_TRIES = 2000


def masked_search(kind: str) -> Search:
    """Return the search for what is left of a masked number: "**** 4471"."""
    return Search(partial(_find_masked, kind=kind), 3, literals=MASKS)


def _find_masked(passage: Passage, kind: str) -> Iterator[Span]:
    for match in passage.matches(_MASKED, 3, 32) if BESIDE_MASK.search(passage.text) else ():
        if kind == (NATIONAL_ID if _MASKED_SSN.fullmatch(match[0]) else CARD):
            # One "x" is an extension's, or a product's.
            is_long = len(match[0]) > 14 and len(re.findall("[*xX]", match[0])) > 1
            is_sure = kind == NATIONAL_ID or is_long or _FOUR_SHOWN.fullmatch(match[0])
            # A row of readings may have a gap too.
            score = DOUBTFUL if _IN_ROW.match(passage.text, match.start()) else 0.8
            yield from [Span(*match.span(), kind, score)] if is_sure else []


def known(passage: Passage, kinds: Mapping[str, str]) -> Iterator[Span]:
    """Yield each code whose `compact` spelling is a key of ``kinds``, however it is spaced."""
    for match in [*passage.matches(_CODE, 3, 24), *passage.numbers]:
        if kind := kinds.get(compact(match[0])):
            yield Span(*match.span(), kind, 0.8)
            continue
        for run in re.finditer("[0-9]{5,}", match[0]):
            if kind := kinds.get(run[0]):
                yield Span(match.start() + run.start(), match.start() + run.end(), kind, 0.8)


def repeats(values: Values, kind: str) -> Find | None:
    """What is found once is an identifier wherever else it stands in the record."""
    long = [value for value in values.get(kind, ()) if count_digits(value) >= FEWEST_TO_REPEAT]
    return partial(known, kinds=dict.fromkeys(map(compact, long), kind)) if long else None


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
