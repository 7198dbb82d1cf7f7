"""Social security, tax, passport, licence and identity numbers."""

import re
from collections.abc import Iterator
from functools import partial
from string import digits
from typing import NamedTuple

from fairveil.kinds.common import codes
from fairveil.kinds.common.passage import GAP, Passage
from fairveil.kinds.common.spelling import compact, overwrite, plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import DOUBTFUL, Kind, Request, Search
from fairveil.text.spans import NATIONAL_ID, Span


class _Scheme(NamedTuple):
    """``module`` is the one in python-stdnum that checks it, if there is one.

    ``template`` describes a stand-in, one character for each of the compact number's: "=" is
    kept, "#" is any of the same class, "+" a digit above 0, and others stand for themselves.
    It serves the compact numbers that match ``form``, or without one, those that match ``written``.
    A number that matches ``written`` is found anywhere if it passes the check, and one that matches
    ``unmistakable`` does not need that either. In these three, "d" is a digit.
    """

    module: str
    template: str
    form: str = ""
    written: str = ""
    unmistakable: str = ""


_ANY_GAP = f"{GAP}?"
_NIR = ("[1278]", "dd", "dd", "(?:dd|2[AB])", "ddd", "ddd")
_NINO = ("[A-CEGHJ-TW-Z][A-CEGHJ-NPQ-TW-Z]", "dd", "dd", "dd", "[A-D]")
# No US number begins with 9 and has these middle digits; no UK number begins with QQ.
_NEVER_ISSUED_SSN = "9##0+###+"
_SCHEMES = (
    _Scheme(
        "fr.nir",
        "=##0++10#+##+##",
        "[1-478]d{5}[0-9AB]d{8}",
        _ANY_GAP.join([*_NIR, "(?:[/|] ?|cle ?)?dd"]),
        GAP.join(_NIR) + rf"(?:(?:{GAP}| ?(?:[/|]|cle) ?)dd)?",
    ),
    _Scheme("", "=##0++10#+##+", "[12]dd[01]dd[0-9AB]d{6}"),
    _Scheme("", "QQ######=", "[A-Z]{2}d{6}[A-D]", unmistakable=_ANY_GAP.join(_NINO)),
    _Scheme("ch.ssn", "756##########", "756d{10}", _ANY_GAP.join(["756", "dddd", "dddd", "dd"])),
    _Scheme("be.nn", "+#0+1+##+##", "d{11}", r"dd\.dd\.dd-ddd\.dd"),
    _Scheme("es.dni", "#########", "d{8}[A-Z]", r"dd\.?ddd\.?ddd-?[A-Z]"),
    _Scheme("es.nie", "=########", "[XYZ]d{7}[A-Z]", "[XYZ]-?d{7}-?[A-Z]"),
    _Scheme(
        "it.codicefiscale",
        "########A1+#####",
        "[A-Z]{6}dd[A-Z]dd[A-Z]ddd[A-Z]",
        "[A-Z]{3} ?[A-Z]{3} ?dd[A-Z]dd ?[A-Z]ddd[A-Z]",
    ),
    _Scheme("fr.nif", "=#########0##", "[0-3]d{12}"),
    _Scheme("de.idnr", "+##########", "d{11}"),
    _Scheme("gb.nhs", "999#######", "d{10}"),
    _Scheme("ca.sin", _NEVER_ISSUED_SSN, "d{9}"),
    _Scheme("nl.bsn", _NEVER_ISSUED_SSN, "d{9}"),
    _Scheme(
        "", _NEVER_ISSUED_SSN, "d{9}", unmistakable=r"ddd(?:[ .-]|-?\r?\n)dd(?:[ .-]|-?\r?\n)dddd"
    ),
    _Scheme("br.cpf", "###########", unmistakable=r"ddd\.ddd\.ddd-dd"),
    _Scheme("cn.ric", "11010119##0+1+####", written="[1-8]d{5}(?:19|20)dd[01]d[0-3]d{4}[0-9X]"),
    _Scheme("se.personnummer", "+#0+1+####", written="dd[01]d[0-3]d-dddd"),
    _Scheme("fi.hetu", "1+0++#+###", written="[0-3]d[01]ddd-ddd[0-9A-Y]"),
    _Scheme("fi.hetu", "1+0+1#=+###", written="[0-3]d[01]ddd[A-FU-Y]ddd[0-9A-Y]"),
    _Scheme("kr.rrn", "+#0+1+1######", written="dd[01]d[0-3]d-[1-4]d{6}"),
    _Scheme("cl.rut", "#########", written=r"dd\.?ddd\.?ddd-[0-9K]"),
    _Scheme("cl.rut", "########", written=r"d\.ddd\.ddd-[0-9K]"),
    _Scheme("ar.cuit", "==#########", written="2[0347]-d{8}-d"),
    _Scheme("mx.curp", "#X####0+1+=NEXXX##", written="[A-Z]{4}d{6}[HM][A-Z]{5}[0-9A-Z]d"),
    _Scheme("pt.cc", "#########==#", written="d{8} ?d ?[A-Z]{2}d"),
    # A Russian SNILS, and a German pension insurance number.
    _Scheme("", "", unmistakable="ddd-ddd-ddd[ -]dd|dd ?[0-3]d[01]ddd ?[A-Z] ?ddd"),
)


def _expanded(shape: str) -> str:
    return "(?i:" + shape.replace("d", "[0-9]") + ")"


_SHAPES = [(pattern(_expanded(s.written)), s.module) for s in _SCHEMES if s.written]
_SHAPES += [(pattern(_expanded(s.unmistakable)), "") for s in _SCHEMES if s.unmistakable]
# A word may be glued to a number, but more digits may not, nor letters to its letters.
_ANY_SHAPE = pattern(
    r"(?<![0-9+])(?<![0-9][.,/-])(?:(?<![A-Za-z])|(?=[0-9]))"
    + _expanded("|".join(filter(None, [shape for s in _SCHEMES for shape in s[3:]])))
    + r"(?:(?<=[0-9])|(?![A-Za-z]))(?![.,/-]?[0-9])"
)
_ITALIAN_END = pattern(r"[0-9](?<=[A-Za-z].)[0-9]{2}[A-Za-z]\b")
# "at 10 30 45 a" has the form of a National Insurance number.
_SHORT_WORD = pattern(r"(?i)(?:at|on|to|by|is|as|be|or|no|en|et|le|la|ou|an) ")


def _find(passage: Passage) -> Iterator[Span]:
    for match in [*passage.matches(_ANY_SHAPE, 6, 4), *_italian(passage)]:
        start, end = match.span()
        is_word = _SHORT_WORD.match(match[0]) and not match[0].isupper()
        number = compact(re.sub("(?i)cle", "", match[0]))
        for shape, module in () if is_word else _SHAPES:
            if shape.fullmatch(match[0]) and _is_valid(module, number):
                is_sure = not match[0].isdecimal() or (
                    module and not passage.is_machine_number(start, end)
                )
                yield Span(start, end, NATIONAL_ID, 0.95 if is_sure else DOUBTFUL)
                break


def _italian(passage: Passage) -> Iterator[re.Match[str]]:
    """A codice fiscale is mostly letters, so no long number leads to it."""
    for end in _ITALIAN_END.finditer(passage.whole):
        yield from _ANY_SHAPE.finditer(passage.text, max(0, end.start() - 16), end.end() + 1)


def _stand_in(request: Request) -> str:
    written = request.written
    if codes.is_part(written):
        return codes.new_part(request, written)
    # The word before the key of a French number is no part of it.
    body, word, key = [*re.split(r"(?i)(cl[eé]\u0301?)(?= ?\d\d\Z)", written), "", ""][:3]
    old = compact(body + key)
    new = request.random.like(old)
    if scheme := _scheme_of(old, plain(written)):
        draft = partial(_fill, request, scheme.template, old)
        new = (
            codes.until_valid(partial(_is_valid, scheme.module), draft)
            if scheme.module
            else draft()
        )
    cut = len(compact(body))
    return overwrite(body, new[:cut]) + word + overwrite(key, new[cut:])


def _is_valid(module: str, number: str) -> bool:
    # The dash of a Finnish number gives the century, but a compact number has lost it.
    is_dashed = module == "fi.hetu" and number[6].isdecimal()
    return codes.is_valid(module, f"{number[:6]}-{number[6:]}" if is_dashed else number)


def _scheme_of(number: str, written: str) -> _Scheme | None:
    """A number may pass another country's check by chance, so its layout counts first."""
    layouts = [(s, s.written or s.unmistakable, written) for s in _SCHEMES if s.module]
    for scheme, shape, text in [*layouts, *[(s, s.form, number) for s in _SCHEMES]]:
        fits = re.fullmatch(_expanded(shape), text) and len(scheme.template) == len(number)
        if fits and _is_valid(scheme.module, number):
            return scheme
    # A mistyped French number gets a valid one.
    return _SCHEMES[0] if re.fullmatch(r"[12][0-9]{5}[0-9AB][0-9]{8}", number) else None


def _fill(request: Request, template: str, number: str) -> str:
    random = request.random
    return "".join(
        random.choice(digits[1:]) if mark == "+" else {"=": old, "#": new}.get(mark, mark)
        for mark, old, new in zip(template, number, random.like(number), strict=True)
    )


KIND = Kind(
    name=NATIONAL_ID,
    summary="Social security, tax, passport, licence and identity numbers",
    priority=55,
    is_reserved=True,
    searches=(codes.masked_search(NATIONAL_ID), Search(_find, digits=3)),
    repeats=partial(codes.repeats, kind=NATIONAL_ID),
    normalize=lambda written, regions: compact(written).replace("CLE", ""),
    stand_in=_stand_in,
    is_number=True,
)
