"""Spare the famous people of Pantheon 1.0, whose list scripts/build_famous_people.py makes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from fairveil.languages import CODES, DEFAULT, language
from fairveil.replace.mentions import Mention, read_mentions
from fairveil.replace.people import Person, link
from fairveil.replace.record import Marked
from fairveil.text.spans import BIRTH_DATE, PERSON, Span
from fairveil.text.words import fold

_DATE_REACH = 200
_SENTENCE_REACH = 40


def name_key(name: str) -> str:
    """Return ``name`` as the list spells it."""
    return " ".join(re.findall(r"[^\W_]+", fold(name)))


def spare_famous(record: Sequence[Marked]) -> list[Marked]:
    """Drop the spans of famous people's full names, later mentions and birth dates.

    A cell of a name column is never spared, and nor is any other mention of its person.
    """
    written = [f.text[s.start : s.end] for f in record for s in f.spans if s.kind == PERSON]
    years = [_birth_years().get(name_key(name), "") for name in written]
    if not any(years):
        return list(record)
    mentions = read_mentions(record, [language(DEFAULT)])
    persons = [reference.person for reference in link(record, mentions)]
    listed = {p for p, m in zip(persons, mentions, strict=True) if record[m.segment].role}

    famous: dict[Person, str] = {}
    private_words: set[str] = set()
    for at, (mention, person) in enumerate(zip(mentions, persons, strict=True)):
        # "Abraham Lincoln" may be short for Abraham Lincoln Okafor.
        is_whole = len(mention.name.parts) == len(person.parts)
        if years[at] and is_whole and mention.name.suffix == person.suffix and person not in listed:
            famous[person] = years[at]
        elif person not in famous:
            years[at] = ""
            private_words.update(part.key for part in mention.name.parts)

    spared: list[list[tuple[Mention, str]]] = [[] for _ in record]
    for mention, person, year in zip(mentions, persons, years, strict=True):
        # A short form that could be someone else's is treated as hers.
        is_own = private_words.isdisjoint(part.key for part in mention.name.parts)
        spared[mention.segment].append((mention, year or famous.get(person, "") * is_own))
    return list(map(_without, record, spared))


def _without(segment: Marked, mentions: list[tuple[Mention, str]]) -> Marked:
    """Each mention comes with its birth years, which are empty unless it is spared."""
    ends = {mention.end for mention, years in mentions if years}
    spans = [
        span
        for span in segment.spans
        if not (span.kind == PERSON and span.end in ends)
        and not (span.kind == BIRTH_DATE and _is_their_birth(segment.text, span, mentions))
    ]
    return Marked(segment.text, spans, segment.role)


def _is_their_birth(text: str, date: Span, mentions: list[tuple[Mention, str]]) -> bool:
    """The date has the listed year, and neither another person nor an "I" comes between."""
    after = bisect_left(mentions, date.start, key=lambda pair: pair[0].start)
    for mention, years in mentions[max(0, after - 1) : after + 1]:
        if mention.end <= date.start:
            between = text[mention.end : date.start]
        else:
            between = text[max(0, date.start - _SENTENCE_REACH) : mention.start]
        has_year = not {*years.split()}.isdisjoint(re.findall(r"\d+", text[date.start : date.end]))
        if has_year and len(between) <= _DATE_REACH:
            words = {*name_key(between).split()}
            return all(words.isdisjoint(language(c).first_and_second_person) for c in CODES)
        if not years:
            break
    return False


@cache
def _birth_years() -> dict[str, str]:
    lines = Path(__file__).with_name("famous_people.tsv").read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines)
