"""Postal addresses. A stand-in has other numbers and names, among the same common words."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fairveil.kinds.common.passage import BLANK, Passage
from fairveil.kinds.common.spelling import compact, overwrite, plain
from fairveil.kinds.common.vocabulary import UNSPACED, by_language, pattern, spellings
from fairveil.kinds.dates import month_numbers
from fairveil.kinds.kind import KeyedRandom, Kind, Request, Search, same_layout
from fairveil.text.casing import casing_of, recase
from fairveil.text.spans import ADDRESS, Span
from fairveil.text.words import fold

_BRITISH = r"[A-PR-UWYZ][A-HK-Y]?[0-9][0-9A-Z]? {0,2}[0-9][ABD-HJLNP-UW-Z]{2}(?![a-z0-9])"
_CANADIAN = r"[A-Z][0-9][A-Z] ?[0-9][A-Z][0-9]\b"
_UNSPACED_COMMON = "<<address.unspaced_areas address.unspaced_streets address.unspaced_units>>"
_PIECE = pattern(
    rf"(?P<postcode>\b(?i:{_BRITISH}|{_CANADIAN}))"
    r"|(?P<number>\d+)(?P<ordinal>(?i:st|nd|rd|th|er|[eè]re|[eè]me|e)\b)?"
    rf"|(?P<common>(?=[{UNSPACED}]){_UNSPACED_COMMON})"
    rf"|(?P<elision>\b[dlDL]['’](?=\w))?(?P<word>(?:[^\W\d_{UNSPACED}][\u0300-\u036f]*)+"
    rf"|(?:(?!{_UNSPACED_COMMON})[{UNSPACED}])+)"
)
_DATE_NAME = pattern(r"(?i)(?<=\bdu )[0-9]{1,2}(?:er)? (\w+)(?: 1[89][0-9]{2})?\b")
_ENDING = pattern(
    r"(?i)(?<=...)(?:stra(?:ss|ß)e|str|weg|platz|straat|laan|allee|gracht|plein|kade)\Z"
)
# These may stand in any place of a British or Canadian postcode.
_POSTCODE_LETTERS = "ABEGHNPRST"
_DUTCH_LETTERS = pattern(r"(?<=, [0-9]{4} |.\n[0-9]{4} )[A-Z]{2} +[A-Z'][a-z-]")
_BEFORE_NAME = pattern(r"(?:(the)|([a-z-]+)\.?(?: (?:de|du|des|la|le|les|aux)){0,2}) \Z")
_BEFORE_POSTCODE = pattern(r"\)?[ ,]{1,3}(?:[0-9]{5}(?! \w)|[A-Z][0-9][A-Z] ?[0-9][A-Z][0-9])")
_CELL_PIECE = pattern(rf"[^\W_](?:[^{BLANK}]*[^\W_])?")
_LONGEST_CELL = 240
# A postcode that was spelled aloud: "l s 6 2 q t".
_SPELLED = pattern(r"(?<!\S)[A-Za-z],? [A-Za-z](?![^ ,])")
_LAST = ("address.streets_last", "address.doubtful_last", "address.buildings_last")
_FIRST = ("address.streets_first", "address.doubtful_first", "address.buildings_first")
# The order matters where two lists expand one abbreviation.
_STRUCTURE = (
    _LAST[0],
    _FIRST[0],
    _LAST[1],
    _FIRST[1],
    _LAST[2],
    _FIRST[2],
    "address.units",
    "address.kept",
)
_LOCAL = [f"address.{key}" for key in "particles sides floors endings areas_first boxes".split()]


class _Common(NamedTuple):
    """The words that every address keeps: those of the languages marked ``is_always_kept``."""

    structure: dict[str, str]
    kept: frozenset[str]
    last: frozenset[str]
    first: frozenset[str]
    only_first: frozenset[str]


def _find_in_cell(passage: Passage) -> Iterator[Span]:
    text = passage.text
    if passage.label.is_question or len(text) > _LONGEST_CELL or "@" in passage.source:
        return
    if compact(text).lower() not in {word.replace("_", "") for word in spellings("values.missing")}:
        yield from (Span(*piece.span(), ADDRESS, 0.9) for piece in _CELL_PIECE.finditer(text))


def _normalize(written: str, regions: tuple[str, ...]) -> str:
    structure = _common().structure
    return "".join(
        [structure.get(word, word) for word in re.findall(r"[^\W\d_]+|\d+", fold(written))]
    )


def _stand_in(request: Request) -> str:
    """Each piece is drawn apart, so that a street reads the same with and without its town."""
    if _SPELLED.search(request.written) and not re.search(r"[A-Z][a-z]{2}", request.written):
        return same_layout(request)
    # Other numbers would make no date of "place du 8 Mai 1945", so it is named like any street.
    written = _DATE_NAME.sub(lambda date: date[fold(date[1]) in month_numbers()], request.written)
    pieces = list(_PIECE.finditer(written))
    words = [fold(piece["word"]) for piece in pieces if piece["word"]]
    named = {piece.start(): fold(piece["word"]) for piece in _own_names(pieces)}
    street = next(iter(named.values()), "".join(words[:1]))

    def replace(piece: re.Match[str]) -> str:
        old = piece[0]
        if piece["postcode"]:
            code = "".join(old.split()).upper()
            random = request.random_for(f"postcode:{code}")
            drawn = [
                random.choice("123456789" if c.isdecimal() else _POSTCODE_LETTERS) for c in code
            ]
            return overwrite(old, "".join(drawn))
        if number := piece["number"]:
            label = number if len(number) > 3 else f"{street}:{number}"
            new = _other_number(number, request.random_for(label))
            return _ordinal(new, piece) if piece["ordinal"] else new
        if piece.start() not in named:
            return old
        if _DUTCH_LETTERS.match(written, piece.start()):
            return request.random_for(f"postcode:{written[piece.start() - 5 : piece.end()]}").like(
                old
            )
        name = recase(request.aliases.place(named[piece.start()]), casing_of(piece["word"]))
        if ending := _ENDING.search(old):
            name += ending[0]
        if elision := piece["elision"]:
            vowel = "e" if elision[0] in "dD" else "a"
            elision = elision if fold(name[0]) in "aeiou" else f"{elision[0]}{vowel} "
        return (elision or "") + name

    return _PIECE.sub(replace, written)


def _own_names(pieces: list[re.Match[str]]) -> list[re.Match[str]]:
    """Return the words that name a place: "Park" does in "Park Lane", and "IL" does not."""
    common, named = _common(), []
    local = _local_words([plain(piece[0]).lower() for piece in pieces])
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        word = fold(piece["word"] or "")
        before = piece.string[max(0, piece.start() - 32) : piece.start()]
        is_state = (
            word in spellings("address.states")
            and (piece[0].isupper() or (following and not following["word"]))
        ) or (
            word in spellings("address.state_names")
            and _BEFORE_POSTCODE.match(piece.string, piece.end())
        )
        opens_street = following and word in common.last and fold(following[0]) in common.last
        is_name = word not in common.kept or opens_street or _follows_type(word, fold(before))
        is_long = len(word) > 1 or word >= UNSPACED[0]
        if is_long and is_name and not is_state and plain(piece[0]).lower() not in local:
            named.append(piece)
    return named


def _local_words(words: list[str]) -> set[str]:
    """Return the common words of the languages whose types of street are among ``words``."""
    local: set[str] = set()
    if spellings(_LAST[0]).keys() & words or "rue" in words:
        return local
    for code, language in by_language().items():
        types = spellings(*_FIRST[:2], "address.boxes", codes=(code,))
        endings = tuple(spellings("address.endings", codes=(code,)))
        is_local = any(word in types or word.endswith(endings) for word in words)
        if is_local and not language["address"].get("is_always_kept"):
            local.update(spellings(*_STRUCTURE, *_LOCAL, codes=(code,)))
    return local


def _follows_type(word: str, before: str) -> bool:
    """Tell whether a common word is the name, as in "rue du Moulin" and "The Green"."""
    common, lead = _common(), _BEFORE_NAME.search(before)
    is_noun = word in common.last or word in common.first or word in ("france", "porte")
    return bool(lead and is_noun and (lead[1] or lead[2] in common.only_first))


def _ordinal(new: str, piece: re.Match[str]) -> str:
    """End in a digit whose suffix is the regular one."""
    old = piece["ordinal"]
    suffix = "th" if old.lower() in ("st", "nd", "rd", "th") else "e" if "r" in old.lower() else old
    digit = "5" if piece["number"][-1] == "4" else "4"
    return new[:-1] + digit + (suffix.upper() if old.isupper() else suffix)


def _other_number(old: str, random: KeyedRandom) -> str:
    while True:
        new = random.like(old)
        # No French department has these numbers.
        if new != old and new.strip("0") and not (len(old) == 5 and not "01" <= new[:2] <= "95"):
            return new


@cache
def _common() -> _Common:
    codes = tuple(
        code for code, each in by_language().items() if each["address"].get("is_always_kept")
    )
    structure = spellings(*_STRUCTURE, codes=codes)
    last, first = (frozenset(spellings(*keys, codes=codes)) for keys in (_LAST, _FIRST))
    kept = frozenset(
        [*structure, *spellings("address.particles", "address.compass", codes=codes), "dit"]
    )
    return _Common(
        structure,
        kept,
        last,
        first,
        (first - last) | {"avenue", "av", "boulevard", "place", "square"},
    )


KIND = Kind(
    name=ADDRESS,
    summary="Postal addresses, from the flat and street to the postcode and town",
    priority=35,
    searches=(Search(_find_in_cell, words=(ADDRESS,)),),
    normalize=_normalize,
    stand_in=_stand_in,
    is_number=True,
)
