"""The strategies that put a placeholder such as ENTNAME, or nothing, in an identifier's place."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from fairveil.detect.patterns.kinds import placeholder
from fairveil.detect.patterns.values import value_of
from fairveil.keys import Key
from fairveil.rewrite.mentions import read_mentions
from fairveil.rewrite.people import Person, link
from fairveil.rewrite.record import Marked, Rewritten
from fairveil.text.spans import PERSON, Edit, Span

# Fifteen digits: among a million names, the odds that any two share a number are 1 in 1,800.
_LONG_NUMBERS = range(10**14, 10**15)


def remove(record: Sequence[Marked]) -> Rewritten:
    """Delete each identifier and nothing around it."""
    return Rewritten([[Edit(span.start, span.end, "") for span in field.spans] for field in record])


def token(record: Sequence[Marked], kind: str) -> Rewritten:
    """Give all spans one placeholder. It takes a number only if the record holds the bare one."""
    held = _held_numbers(record, kind)
    number = next(_free_numbers(held, 0)) if "" in held else ""
    return Rewritten([[_edit(field, span, number) for span in field.spans] for field in record])


def numbered(record: Sequence[Marked], kind: str) -> Rewritten:
    """Number the mentions, starting anew in each field."""
    held = _held_numbers(record, kind)
    edits = []
    for field in record:
        numbers = _free_numbers(held, 1)
        edits.append([_edit(field, span, next(numbers)) for span in field.spans])
    return Rewritten(edits)


def linked(
    record: Sequence[Marked],
    kind: str,
    *,
    dataset_key: Key | None,
    locale: str,
    regions: tuple[str, ...],
    as_published: bool,
) -> Rewritten:
    """Number the people or values: from 1, or by ``dataset_key`` if it is given."""
    spans = [(index, span) for index, field in enumerate(record) for span in field.spans]
    bearers: list[tuple[Person | str, bool]]
    written = [record[index].text[span.start : span.end] for index, span in spans]
    if kind != PERSON:
        bearers = [(value_of(kind, text, regions), False) for text in written]
    elif as_published:
        bearers = [(text, False) for text in written]
    else:
        mentions = read_mentions(record, locale)
        references = link(record, mentions, locale)
        bearers = [(r.person, m.has_s) for r, m in zip(references, mentions, strict=True)]

    held = _held_numbers(record, kind)
    free = _free_numbers(held, 1)
    numbers: dict[Person | str, str] = {}
    clashes = 0
    edits: list[list[Edit]] = [[] for _ in record]
    for (index, span), (bearer, has_s) in zip(spans, bearers, strict=True):
        if bearer not in numbers and dataset_key is None:
            numbers[bearer] = next(free)
        elif bearer not in numbers and dataset_key is not None:
            numbers[bearer], is_redrawn = _claim_long_number(dataset_key, bearer, held)
            clashes += is_redrawn
        ending = record[index].text[span.end - 1] if has_s else ""
        edits[index].append(_edit(record[index], span, numbers[bearer] + ending))
    return Rewritten(edits, clashes)


def _claim_long_number(key: Key, bearer: Person | str, held: set[str]) -> tuple[str, bool]:
    name = bearer if isinstance(bearer, str) else _plain_name(bearer)
    attempt = 0
    while True:
        number = str(_LONG_NUMBERS[key.draw(f"number:{attempt}:{name}") % len(_LONG_NUMBERS)])
        if number not in held:
            held.add(number)
            return number, attempt > 0
        attempt += 1


def _plain_name(person: Person) -> str:
    """Spell "Okafor, Maria" and "Maria J. Okafor" alike."""
    words = [part.key for part in person.parts if not part.is_initial]
    return " ".join(sorted(words if len(words) > 1 else [part.key for part in person.parts]))


def _held_numbers(record: Sequence[Marked], kind: str) -> set[str]:
    word = placeholder(kind)
    # "CLIENTNAME" is no placeholder, but "MRENTNAME2" holds one.
    held = re.compile(rf"{word}(?:(\d+)|(?<![A-Z]{word}))")
    return {number for field in record for number in held.findall(field.text)}


def _free_numbers(held: set[str], first: int) -> Iterator[str]:
    return (number for number in map(str, count(first)) if number not in held)


def _edit(field: Marked, span: Span, number: str) -> Edit:
    # Without a guard, "Ada2" would read as the twelfth person.
    guard = "_" if field.text[span.end : span.end + 1].isdecimal() else ""
    return Edit(span.start, span.end, placeholder(span.kind) + number + guard)
