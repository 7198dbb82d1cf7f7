"""The strategies that write a placeholder such as ENTNAME, stars, or nothing."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from fairveil.kinds import KINDS, normalize, placeholder
from fairveil.replace.generalizing import generalize
from fairveil.replace.mentions import read_mentions
from fairveil.replace.people import Person, link
from fairveil.replace.record import Marked, RewriteContext
from fairveil.text.spans import PERSON, Span

# Fifteen digits: among a million names, the odds that any two share a number are 1 in 1,800.
_LONG_NUMBERS = range(10**14, 10**15)
# A mask shows its tail only while so many other characters stay hidden.
_FEWEST_HIDDEN = 8


def _remove(context: RewriteContext, kind: str) -> None:
    for index, span, _ in context.spans([kind]):
        context.replace(index, span, "")


def _token(context: RewriteContext, kind: str) -> None:
    """Give all spans one placeholder. It takes a number only if the record holds the bare one."""
    held = _held_numbers(context.record, kind)
    number = next(_free_numbers(held, 0)) if "" in held else ""
    for index, span, _ in context.spans([kind]):
        _write(context, index, span, number)


def _numbered(context: RewriteContext, kind: str) -> None:
    """Number the mentions, starting anew in each segment."""
    held = _held_numbers(context.record, kind)
    numbers = [_free_numbers(held, 1) for _ in context.record]
    for index, span, _ in context.spans([kind]):
        _write(context, index, span, next(numbers[index]))


def _mask(context: RewriteContext, kind: str) -> None:
    shown = KINDS[kind].shown_tail if kind in KINDS else 0
    for index, span, written in context.spans([kind]):
        hidden = len(re.findall(r"[^\W_]", written)) - shown
        stars = hidden if shown and hidden >= _FEWEST_HIDDEN else 0
        masked = re.sub(r"[^\W_]" if shown else r"\S", "*", written, count=stars)
        context.replace(index, span, masked)


def _linked(context: RewriteContext, kind: str) -> None:
    """Number the people or values: from 1, or by the key if other records must agree."""
    spans = list(context.spans([kind]))
    written = [text for _, _, text in spans]
    bearers: list[Person | str]
    endings = [""] * len(spans)
    if kind == PERSON and not context.options.as_published:
        mentions = read_mentions(context.record, context.languages)
        bearers = [reference.person for reference in link(context.record, mentions)]
        endings = [text[-1] * m.has_s for text, m in zip(written, mentions, strict=True)]
        labels = [
            " ".join([*[part.key for part in m.name.parts], m.name.suffix, m.salutation.gender])
            for m in mentions
        ]
    else:
        labels = [
            w if kind == PERSON else normalize(kind, w, context.options.regions) for w in written
        ]
        bearers = list(labels)

    earlier = context.history.numbers.setdefault(kind, {}) if context.history else {}
    numbers: dict[Person | str, str] = {}
    # Someone keeps the number of the fullest name that she had in an earlier message.
    for at in sorted(range(len(labels) if earlier else 0), key=lambda at: -labels[at].count(" ")):
        if (number := earlier.get(labels[at])) and number not in numbers.values():
            numbers.setdefault(bearers[at], number)
    held = _held_numbers(context.record, kind) | {*earlier.values()}
    free = _free_numbers(held, 1)
    for at, (index, span, _) in enumerate(spans):
        bearer, label = bearers[at], labels[at]
        if bearer not in numbers and context.is_shared:
            numbers[bearer] = _keyed_number(context, kind, bearer, held)
        elif bearer not in numbers:
            numbers[bearer] = next(free)
        # A number must stay on record even if its bearer's label is someone else's.
        earlier.setdefault(label, numbers[bearer])
        earlier[f"#{numbers[bearer]}"] = numbers[bearer]
        _write(context, index, span, numbers[bearer] + endings[at])


def _keyed_number(context: RewriteContext, kind: str, bearer: Person | str, held: set[str]) -> str:
    """Draw a number that is not ``held``, and add it to those."""
    key = context.key("person") if kind == PERSON else context.key("identifiers", kind)
    name = bearer if isinstance(bearer, str) else _plain_name(bearer)
    for attempt in count():
        number = str(_LONG_NUMBERS[key.draw(f"number:{attempt}:{name}") % len(_LONG_NUMBERS)])
        if number not in held:
            break
    held.add(number)
    context.result.clashes += attempt > 0
    return number


def _plain_name(person: Person) -> str:
    """Spell "Okafor, Maria" and "Maria J. Okafor" alike."""
    words = [part.key for part in person.parts if not part.is_initial]
    return " ".join(sorted(words if len(words) > 1 else [part.key for part in person.parts]))


def _held_numbers(record: Sequence[Marked], kind: str) -> set[str]:
    word = placeholder(kind)
    # "CLIENTNAME" is no placeholder, but "MRENTNAME2" holds one.
    held = re.compile(rf"{word}(?:(\d+)|(?<![A-Z]{word}))")
    return {number for segment in record for number in held.findall(segment.text)}


def _free_numbers(held: set[str], first: int) -> Iterator[str]:
    return (number for number in map(str, count(first)) if number not in held)


def _write(context: RewriteContext, index: int, span: Span, number: str) -> None:
    # Without a guard, "Ada2" would read as the twelfth person.
    guard = "_" if context.record[index].text[span.end : span.end + 1].isdecimal() else ""
    context.replace(index, span, placeholder(span.kind) + number + guard)


PLACEHOLDERS = {
    "token": _token,
    "numbered": _numbered,
    "linked": _linked,
    "remove": _remove,
    "mask": _mask,
    "generalize": generalize,
}
