"""Label by pattern what a corpus of names leaves out, or mark it as not known."""

import re
from dataclasses import replace

from recipes.samples import (
    ADDRESS,
    ANY_AGE,
    ANY_DATE,
    ANY_YEAR,
    HANDLE,
    NUMBER,
    ORGANISATION,
    PLACE,
    Entity,
    Sample,
)
from recipes.values import MONTHS

_MONTH = "|".join(
    {*" ".join(names for code, names in MONTHS.items() if code != "zh").split()}
    | {rf"{name[:3]}\.?" for name in MONTHS["en"].split()}
)
_DAY = r"[0-3]?\d(?:st|nd|rd|th|er|\.|º)?"
_YEAR = r"(?:1[0-9]|20)\d\d"
_DATE = re.compile(
    rf"""(?<![^\W一-鿿])(?:
        {_DAY}\ (?:of\ |de\ )?(?i:{_MONTH})(?:,?\ (?:del?\ )?{_YEAR})?
      | (?:{_MONTH})\ {_DAY}(?<!\.)(?:\ ?,?\ {_YEAR})?
      | (?i:{_MONTH})\ (?:of\ |del?\ )?{_YEAR}
      | [0-3]?\d([./-])[0-3]?\d\1(?:{_YEAR}|\d\d) | {_YEAR}-\d\d-\d\d
    )(?!\w) | (?:{_YEAR}年)?\d\d?月(?:\d\d?[日号])?""",
    re.VERBOSE,
)
_BORN = r"(?i:\b(?:born|née?|geboren|geb|naci[óod]\w*|nat[oa]|nacque|nasc\w+|родил\w+)\b|生于)"
_JUST_BORN = re.compile(rf"{_BORN}\.?(?: (?:on|in|le|en|am|el|il|nel|op|em|a|в))? ?$")
_MAYBE_BORN = re.compile(rf"{_BORN}|(?i:birth|naissance|geburt)|[(（][^)]*{_YEAR}|出生|рожд")
_HOSPITAL = re.compile(
    r"(?i)h[oô]s?pita|[ck]lini|medical cent|krankenh|ospedal|ziekenh|больниц|医院"
)
_PATTERNS = (
    (re.compile(r"(?<!\w)@ ?\w+"), HANDLE),
    (
        re.compile(rf"(?!{_YEAR} ?[-/] ?\d+\b(?!-))\+?\(?\d[\d ()/-]{{4,}}\d|\bx\d+|\d{{5,}}"),
        NUMBER,
    ),
    (re.compile(rf"\b(?i:{_MONTH})\b(?<![Mm]ay)(?<!mar)|\b\d\d?/\d\d?\b"), ANY_YEAR),
    (re.compile(r"(?<![\d.,:$])\d\d?(?=[,)岁歲]|.?(?i:y|an|añ|ja|jä|лет|год))"), ANY_AGE),
)


def with_weak_labels(sample: Sample, *, doubts_numbers: bool = True) -> Sample:
    """Without ``doubts_numbers``, a long number that has no label is known to be harmless."""
    sample, text = _doubt_addresses(sample), sample.text
    entities = [
        Entity(start, end, "hospital")
        if label == ORGANISATION and _HOSPITAL.search(text, start, end)
        else Entity(start, end, label)
        for start, end, label in sample.entities
    ]

    def add(start: int, end: int, label: str) -> None:
        touched = [each for each in entities if each.start < end and start < each.end]
        if label == HANDLE or not touched:
            entities[:] = [each for each in entities if each not in touched]
            entities.append(Entity(start, end, label))

    is_biography = _MAYBE_BORN.search(text)
    has_digit = re.search(r"\d", text)
    for match in _DATE.finditer(text) if has_digit else ():
        label = ANY_DATE if is_biography else "date"
        add(*match.span(), "birth_date" if _JUST_BORN.search(text, 0, match.start()) else label)
    for match in re.finditer(_YEAR, text) if is_biography else ():
        add(*match.span(), "birth_date" if _JUST_BORN.search(text, 0, match.start()) else ANY_YEAR)
    for pattern, label in _PATTERNS:
        for match in pattern.finditer(text) if doubts_numbers or label != NUMBER else ():
            add(*match.span(), label)
    # These may be house numbers, or parts of a date in a language whose months are not listed.
    if has_digit and (ADDRESS not in sample.known or sample.language not in MONTHS):
        for match in re.finditer(r"\d+", text):
            add(*match.span(), NUMBER)
    return replace(sample, entities=tuple(sorted(entities)))


def _doubt_addresses(sample: Sample) -> Sample:
    """A place beside a number may be an address that the corpus does not label as one."""
    near = (sample.text[max(0, a - 3) : b + 3] for a, b, kind in sample.entities if kind == PLACE)
    if any(re.search(r"\d", text) for text in near):
        return replace(sample, known=tuple(kind for kind in sample.known if kind != ADDRESS))
    return sample
