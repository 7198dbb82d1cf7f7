"""The strategies that write a placeholder such as ENTNAME, stars, or nothing."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from fairveil.keys import Key
from fairveil.kinds import KINDS, normalize, placeholder
from fairveil.languages import Language
from fairveil.replace.mentions import read_mentions
from fairveil.replace.people import Person, link
from fairveil.replace.record import History, Marked, Rewritten
from fairveil.text.spans import PERSON, Edit, Span

# Fifteen digits: among a million names, the odds that any two share a number are 1 in 1,800.
_LONG_NUMBERS = range(10**14, 10**15)
# A mask shows its tail only while so many other characters stay hidden.
_FEWEST_HIDDEN = 8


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


def mask(record: Sequence[Marked]) -> Rewritten:
    """Put stars in the place of each identifier's characters."""
    return Rewritten([[_masked(field, span) for span in field.spans] for field in record])


def _masked(field: Marked, span: Span) -> Edit:
    written = field.text[span.start : span.end]
    shown = KINDS[span.kind].shown_tail if span.kind in KINDS else 0
    if not shown:
        return Edit(span.start, span.end, re.sub(r"\S", "*", written))
    hidden = len(re.findall(r"[^\W_]", written)) - shown
    masked = re.sub(r"[^\W_]", "*", written, count=hidden if hidden >= _FEWEST_HIDDEN else 0)
    return Edit(span.start, span.end, masked)


def linked(
    record: Sequence[Marked],
    kind: str,
    *,
    dataset_key: Key | None,
    languages: Sequence[Language],
    regions: tuple[str, ...],
    as_published: bool,
    history: History | None,
) -> Rewritten:
    """Number the people or values: from 1, or by ``dataset_key`` if it is given."""
    spans = [(index, span) for index, field in enumerate(record) for span in field.spans]
    written = [record[index].text[span.start : span.end] for index, span in spans]
    bearers: list[Person | str]
    endings = [""] * len(spans)
    if kind == PERSON and not as_published:
        mentions = read_mentions(record, languages)
        bearers = [reference.person for reference in link(record, mentions)]
        endings = [text[-1] * m.has_s for text, m in zip(written, mentions, strict=True)]
        labels = [
            " ".join([*[part.key for part in m.name.parts], m.name.suffix, m.salutation.gender])
            for m in mentions
        ]
    else:
        labels = written if kind == PERSON else [normalize(kind, w, regions) for w in written]
        bearers = list(labels)

    earlier = history.numbers.setdefault(kind, {}) if history else {}
    numbers: dict[Person | str, str] = {}
    # Someone keeps the number of the fullest name that she had in an earlier message.
    for at in sorted(range(len(labels) if earlier else 0), key=lambda at: -labels[at].count(" ")):
        if (number := earlier.get(labels[at])) and number not in numbers.values():
            numbers.setdefault(bearers[at], number)
    held = _held_numbers(record, kind) | {*earlier.values()}
    free = _free_numbers(held, 1)
    clashes = 0
    edits: list[list[Edit]] = [[] for _ in record]
    for (index, span), bearer, ending, label in zip(spans, bearers, endings, labels, strict=True):
        if bearer not in numbers and dataset_key is None:
            numbers[bearer] = next(free)
        elif bearer not in numbers and dataset_key is not None:
            numbers[bearer], is_redrawn = _claim_long_number(dataset_key, bearer, held)
            clashes += is_redrawn
        # A number must stay on record even if its bearer's label is someone else's.
        earlier.setdefault(label, numbers[bearer])
        earlier[f"#{numbers[bearer]}"] = numbers[bearer]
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
