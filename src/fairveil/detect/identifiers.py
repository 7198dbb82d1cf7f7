"""Turn the models' scores into spans of identifiers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from operator import itemgetter

import numpy as np

from fairveil.detect.detectors import Thresholds
from fairveil.detect.entity_types import IDENTIFIER, IDENTIFIER_TYPES
from fairveil.detect.identifier_checks import (
    SURE,
    WORD_KINDS,
    is_other_number,
    is_possible,
    is_technical,
    needed_alone,
    needed_in_context,
)
from fairveil.detect.resolver import outside
from fairveil.detect.tagging import Scores, TaggedBatch
from fairveil.io.columns.labels import classify
from fairveil.kinds.dates import date_pattern
from fairveil.kinds.kind import DOUBTFUL
from fairveil.kinds.secret import is_key_under
from fairveil.text import spans
from fairveil.text.document import Segment
from fairveil.text.spans import ADDRESS, BIRTH_DATE, PHONE, SECRET, USERNAME, Span
from fairveil.text.words import Tokens, is_character

# An identifier has a token above the threshold, and goes on while they have this share of it.
_EDGE = 0.36
# A form that other numbers have too needs only this much.
_POSSIBLE = 0.05
_SURE_OF_KIND = 0.5
_LONG_VALUE, _LONGEST_OPTION = 120, 40
# The models know better than these what a value is.
_VAGUE = (spans.PERSON, spans.DATE, spans.AGE, spans.OTHER_ID)
_CONNECTORS = frozenset("-_./")
_CLOSING = frozenset(".,;:?)]}>\"'`»”’。，")
_OPENING = frozenset("([{<\"'`«“‘:=：")
_OPTION = re.compile(r" --?[A-Za-z][\w-]*[ =]\Z")
_NEXT_KEY = re.compile(r"(?:[,;]? |&)([A-Za-z][\w.-]{0,31})=")
_CODED_WORD = re.compile(r"(?=\S*\d)\S+?(?=[,;]? |&\w{1,32}(?:=|\Z))")
_PLAIN_REST = re.compile(r" [a-z_./ &|>-]{1,80}")
_NEXT_COMMAND = re.compile(r" (?:&&|\|\|?|>>?)(?: [a-z_./ -]{1,80})?")
# What is worth taking beside a form: an extension or a key with its word, or another number.
_REST = re.compile(r"[^\W\d]+\W{0,2}\d|(?:\d\D?){5}|\d{4}")


def add_identifiers(
    tagged: TaggedBatch,
    scores: Scores,
    segments: Sequence[Segment],
    proposed: list[list[Span]],
    kinds: Container[str],
    thresholds: Thresholds,
) -> None:
    """Add the models' spans of ``kinds`` to ``proposed``, and drop the forms that they rule out."""
    for number, own in enumerate(proposed):
        starts, shift = tagged.texts[number].starts, tagged.batch.bounds[number]
        for span in [
            span for span in own if span.score == DOUBTFUL and span.kind in IDENTIFIER_TYPES
        ]:
            first, stop = bisect_right(starts, span.start) - 1, bisect_left(starts, span.end)
            score = scores[IDENTIFIER][shift + max(first, 0) : shift + stop].max(initial=0)
            segment, code = segments[number], tagged.code[number]
            is_other = is_other_number(segment) or is_technical(segment, code, span.start, span.end)
            if score < _POSSIBLE or is_other:
                own.remove(span)
    for number, lead in tagged.leads.items() if SECRET in kinds else ():
        if is_key_under(lead.text.removesuffix(": "), text := segments[number].text):
            proposed[number].append(Span(0, len(text), SECRET, 0.9))
    for number, found in groupby(_find(tagged, scores, segments, thresholds), key=itemgetter(0)):
        text = segments[number].text
        by_form = sorted(span for span in proposed[number] if span.kind not in _VAGUE)
        ends = list(accumulate((span.end for span in by_form), max))
        for span in (span for _, span in found if span.kind in kinds):
            proposed[number] += _beyond_forms(text, span, by_form, ends)


def _beyond_forms(text: str, span: Span, by_form: list[Span], ends: list[int]) -> Iterator[Span]:
    """A form knows its kind and its ends better, so it leaves the model what lies outside it."""
    for part in outside(text, span, by_form, ends):
        is_substantial = re.search(r"\d|\w\W+\w", text[part.start : part.end])
        if part is span or (span.kind in (ADDRESS, SECRET) and is_substantial):
            yield part
        elif span.kind != BIRTH_DATE and (rest := _REST.search(text, part.start, part.end)):
            yield replace(part, start=rest.start())


def _find(
    tagged: TaggedBatch, scores: Scores, segments: Sequence[Segment], thresholds: Thresholds
) -> Iterator[tuple[int, Span]]:
    """Yield the spans of all `IDENTIFIER_TYPES`, each with the number of its text."""
    batch, any_kind, threshold = tagged.batch, scores[IDENTIFIER], thresholds.usual
    is_open = tagged.is_prose | (scores[SECRET] + scores[USERNAME] > SURE)
    is_inside = any_kind > _EDGE * threshold
    # A weaker word between two others does not cut a value in two.
    is_inside |= (batch.count_near(is_inside, 1) == 2) & batch.is_word & (any_kind > _POSSIBLE)
    judged: dict[int, int] = {}
    for start, stop in batch.runs(is_inside & is_open & ~tagged.is_settled):
        if any_kind[start:stop].max() <= threshold:
            continue
        number = batch.text_of(start)
        tokens, offset = tagged.texts[number], start - int(batch.bounds[number])
        segment, code = segments[number], tagged.code[number]
        label = segment.label
        kinds = np.column_stack([scores[kind][start:stop] for kind in IDENTIFIER_TYPES])
        for first, last in _values(tokens, offset, kinds):
            kind = IDENTIFIER_TYPES[int(kinds[first:last].sum(axis=0).argmax())]
            opens_cell = offset + first == 0 and tagged.is_prose[start]
            if label.is_identifier and opens_cell and kind not in label.kinds:
                kind = label.kind
            score = float(any_kind[start + first : start + last].max())
            needed = needed_alone(segment, kind, threshold, has_lead=number in tagged.leads)
            if score <= needed or tokens.ends[offset + last - 1] <= judged.get(number, 0):
                continue
            begin, end = _whole(tokens, offset + first, offset + last, kind)
            # The values inside a long one would each grow over it again, in square time.
            if end - begin > _LONG_VALUE:
                judged[number] = end
            if is_possible(tokens.text, begin, end, kind):
                span = Span(begin, end, kind, round(score, 4))
                if score >= needed_in_context(segment, code, span, thresholds):
                    yield number, span


def _values(tokens: Tokens, offset: int, kinds: np.ndarray) -> Iterator[tuple[int, int]]:
    """Part a run where the kind surely changes after a blank, and at line ends."""
    best, is_sure = kinds.argmax(axis=1).tolist(), (kinds.max(axis=1) > _SURE_OF_KIND).tolist()
    cuts, current = [0], None
    for at, kind in enumerate(best):
        is_new_line = tokens.forms[offset + at][0] == "\n" and current != 0
        has_changed = is_sure[at] and current not in (None, kind)
        is_one_number = "".join(tokens.forms[offset + at - 1 : offset + at + 1]).isdecimal()
        is_apart = not (is_one_number or tokens.touches_previous(offset + at))
        if at and (is_new_line or (has_changed and is_apart)):
            cuts.append(at)
            current = None
        if is_sure[at] and current is None:
            current = kind
    return pairwise([*cuts, len(best)])


def _whole(tokens: Tokens, first: int, stop: int, kind: str) -> tuple[int, int]:
    """Return the offsets of a value without the marks around it, and with all of its words."""
    forms = tokens.forms

    def is_word(at: int) -> bool:
        return 0 <= at < len(forms) and forms[at][0].isalnum() and not is_character(forms[at])

    def is_part(at: int, step: int) -> bool:
        """Whether token ``at`` goes on with the word beside it, as "-B7" does with "A12"."""
        if not tokens.touches_previous(max(at, at - step)) or not is_word(at - step):
            return False
        leads_on = tokens.touches_previous(max(at, at + step)) and is_word(at + step)
        return is_word(at) or (
            forms[at] in _CONNECTORS and leads_on and forms[at + step].isdecimal()
        )

    def is_edge(form: str, marks: frozenset[str]) -> bool:
        return form[0] == "\n" or form in marks if kind == SECRET else not form[0].isalnum()

    while first < stop and is_edge(forms[first], _OPENING):
        first += 1
    while first < stop and is_edge(forms[stop - 1], _CLOSING):
        stop -= 1
    if first == stop:
        return 0, 0
    # A label may be glued to its value, but a word is seldom glued to its end.
    while (
        first and is_part(first - 1, -1) and not (forms[first - 1][2:].isalpha() and kind != SECRET)
    ):
        first -= 1 if is_word(first - 1) else 2
    while stop < len(forms) and is_part(stop, 1) and not forms[stop][1:].istitle():
        stop += 1 if is_word(stop) else 2
    start, end = tokens.starts[first], tokens.ends[stop - 1]
    # In "pin=A1xyz", the value's start was read as a code of quoted-printable.
    if tokens.touches_previous(first) and forms[first - 1][0] == "=" and is_word(first - 2):
        start = tokens.starts[first - 1] + 1
    end = _argument_end(tokens.text, start, end, kind)
    if kind == PHONE:
        is_open = tokens.text.count(")", start, end) > tokens.text.count("(", start, end)
        start -= is_open and tokens.text.endswith("(", 0, start)
        start -= tokens.text.endswith("+", 0, start)
    elif kind == BIRTH_DATE:
        for date in date_pattern().finditer(tokens.text, max(0, start - 16), end + 16):
            if date.start() < end and start < date.end():
                start, end = min(start, date.start()), max(end, date.end())
    return start, end


def _argument_end(text: str, start: int, end: int, kind: str) -> int:
    """End a value of one word where its command or list of pairs goes on, with no other value."""
    if not (word := _CODED_WORD.match(text, start, end)):
        return end
    is_option = _OPTION.search(text, max(0, start - _LONGEST_OPTION), start)
    rest = _PLAIN_REST if is_option else _NEXT_COMMAND
    if kind in WORD_KINDS and rest.fullmatch(text, word.end(), end):
        return word.end()
    is_assigned = text.endswith("=", 0, start) and _NEXT_KEY.match(text, word.end(), end + 1)
    keys = _NEXT_KEY.findall(text, word.end(), end + 1)
    return word.end() if is_assigned and not any(classify(key).kinds for key in keys) else end
