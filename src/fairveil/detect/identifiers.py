"""Turn the models' scores into spans of identifiers, and tell the models what announces a text."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from operator import itemgetter

import numpy as np

from fairveil.detect.detectors import Thresholds
from fairveil.detect.entity_types import IDENTIFIER, IDENTIFIER_TYPES
from fairveil.detect.resolver import outside
from fairveil.detect.tagging import Scores, TaggedBatch
from fairveil.io.columns.label_words import label_words, meanings_of, terms_of
from fairveil.io.columns.labels import classify
from fairveil.io.columns.places import place_of, telling_keys
from fairveil.kinds.dates import UNIX_TIME, date_pattern
from fairveil.kinds.kind import DOUBTFUL
from fairveil.kinds.secret import is_key_under, may_be_secret, names_a_secret
from fairveil.kinds.username import is_someone
from fairveil.text import spans
from fairveil.text.code import Code, machine_tokens
from fairveil.text.document import OTHER, Segment
from fairveil.text.spans import ADDRESS, BIRTH_DATE, EMAIL, PHONE, SECRET, USERNAME, Span
from fairveil.text.words import Tokens, is_character

# An identifier has a token above the threshold, and goes on while they have this share of it.
_EDGE = 0.36
# For a key or a login in code and for a bare number; and for a code under an unlisted heading.
_SURE, _LONE = 0.9, 0.7
# A form that other numbers have too needs only this much.
_POSSIBLE = 0.05
_UNLABELLED = 0.6
_SURE_OF_KIND, _SURE_OF_WORDS = 0.5, 0.85
_LONGEST_CELL, _LONGEST_LEAD = 80, 120
_LATEST_QUESTION = 3
# What the models are told of a value whose label is known: all of it, and a short part.
_CALLED = {
    spans.ACCOUNT: ("account number", "last digits of the account"),
    spans.IBAN: ("IBAN", "last digits of the account"),
    spans.CARD: ("card number", "last digits of the card"),
    spans.NATIONAL_ID: ("national ID number", "last digits of the SSN"),
    ADDRESS: ("address", "postcode"),
    BIRTH_DATE: ("date of birth",),
    EMAIL: ("email address",),
    PHONE: ("phone number",),
    SECRET: ("password",),
    USERNAME: ("username",),
}
# The models know better than these what a value is.
_VAGUE = (spans.PERSON, spans.DATE, spans.AGE, spans.OTHER_ID)
_WORDS = (SECRET, USERNAME)
_CONNECTORS = frozenset("-_./")
_CLOSING = frozenset(".,;:?)]}>\"'`»”’。，")
_OPENING = frozenset("([{<\"'`«“‘:=：")
_FEWEST_CHARACTERS = 3
_LABEL_REACH = 40
# What only a program writes: a process with its number, parts of a second before an identifier, a
# Unix time among other fields, a memory address, a scope, a prompt before code, or a level.
_LOG = re.compile(
    r"\w\[\d+\]|\d:\d\d?:\d\d?[.,:]\d.*?(?:[=_|\[]|[a-z][A-Z][a-z]|[a-z]\.[a-z]+:)"
    r"|\b1[01567]\d{8} \d|\b0x[\da-f]{4}|\w::\w|>>> .*?(?:=|\w[(\[])"
    r"|(?<![a-z] )\b(?:INFO|WARN|ERROR|DEBUG|FATAL)\b"
)
# A log's line opens with its time and its process, and a value there is a word of its own.
_BEFORE_WORD = re.compile(r"(?<=[ \t('\"])")
_AFTER_WORD = re.compile(r"[.,;:!?)'\"]{0,3}(?!\S)")
_OPTION = re.compile(r" --?[A-Za-z][\w-]*[ =]\Z")
_NEXT_KEY = re.compile(r"(?:[,;]? |&)([A-Za-z][\w.-]{0,31})=")
_PLAIN_REST = re.compile(r" [a-z_./ -]{1,80}\Z")
_NEXT_COMMAND = re.compile(r" (?:&&|\|\|?|>>?)(?: [a-z_./ -]{1,80})?\Z")
_NEVER_SHORT = (PHONE, spans.DEVICE_ID)
_ONE_WORD = re.compile(r"\s*[!-~]+\s*")
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z]+(?:-[a-z]+)?|\S+(?: [a-z]+){1,2}")
# What is said of a password, such as "case-sensitive", "user-defined" or "read-only".
_ADJECTIVE = re.compile(
    r"(?<= is )[a-z]+(?:-[a-z]{3,}(?:ed|[ai]ble|less)|-only|[- ][a-z]{3,}[st]ive)(?![^\s.,;)])"
)
# What is worth taking beside a form: an extension or a key with its word, or another number.
_REST = re.compile(r"[^\W\d]+\W{0,2}\d|(?:\d\D?){5}|\d{4}")


def leads_of(record: Sequence[Segment]) -> Iterator[str]:
    """Yield for each segment the question or the heading that the models read before it."""
    for number, segment in enumerate(record):
        label, earlier = segment.label, record[max(0, number - _LATEST_QUESTION) : number]
        series = place_of(segment.column).series
        said = [each.text for each in earlier if place_of(each.column).series == series]
        if segment.role or label.is_whole:
            yield ""
        elif said and said[-1].rstrip().endswith(("?", "？")):
            question = said[-1][-_LONGEST_LEAD:].rstrip()
            # "How much shall I move to your account?" names an identifier, and asks for none.
            is_amount = not label.kinds and any("measure" in term for term in terms_of(question))
            yield "amount: " if is_amount else question + "\n"
        elif names := [_CALLED[kind][-label.is_partial] for kind in label.kinds if kind in _CALLED]:
            yield f"What is your {' and '.join(names)}?\n" if label.is_question else f"{names[0]}: "
        elif label.kind == spans.PERSON:
            yield "What is your name?\n" if label.is_question else ""
        else:
            yield _heading(segment.column) if len(segment.text) <= _LONGEST_CELL else ""


@lru_cache(maxsize=4096)
def _heading(column: str) -> str:
    [heading] = telling_keys(place_of(column).path.split("."))[-1:] or [""]
    words = label_words(heading)
    is_telling = words and not any(
        {"prose", "pair_value", "name"} & meanings_of(word) for word in words
    )
    return f"{heading[-_LONGEST_LEAD:]}: " if is_telling else ""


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
            is_other = _is_other_number(segment) or _is_technical(
                segment, code, span.start, span.end
            )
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


def _is_other_number(segment: Segment) -> bool:
    """Tell whether a cell holds one code, under a heading such as "order_id"."""
    return segment.label.kind == OTHER and " " not in segment.text.strip()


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
    is_open = tagged.is_prose | (scores[SECRET] + scores[USERNAME] > _SURE)
    is_inside = any_kind > _EDGE * threshold
    # A weaker word between two others does not cut a value in two.
    is_inside |= (batch.count_near(is_inside, 1) == 2) & batch.is_word & (any_kind > _POSSIBLE)
    judged: dict[int, int] = {}
    for start, stop in batch.runs(is_inside & is_open & ~tagged.is_settled):
        if any_kind[start:stop].max() <= threshold:
            continue
        number = batch.text_of(start)
        tokens, offset = tagged.texts[number], start - int(batch.bounds[number])
        label = segments[number].label
        kinds = np.column_stack([scores[kind][start:stop] for kind in IDENTIFIER_TYPES])
        for first, last in _values(tokens, offset, kinds):
            kind = IDENTIFIER_TYPES[int(kinds[first:last].sum(axis=0).argmax())]
            opens_cell = offset + first == 0 and tagged.is_prose[start]
            if label.is_identifier and opens_cell and kind not in label.kinds:
                kind = label.kind
            score = float(any_kind[start + first : start + last].max())
            needed = _needed(segments[number], kind, threshold, has_lead=number in tagged.leads)
            if score <= needed or tokens.ends[offset + last - 1] <= judged.get(number, 0):
                continue
            begin, end = _whole(tokens, offset + first, offset + last, kind)
            # The values inside a long one would each grow over it again, in square time.
            if end - begin > _LONGEST_LEAD:
                judged[number] = end
            if _is_possible(tokens.text, begin, end, kind):
                span = Span(begin, end, kind, round(score, 4))
                if score >= _floor(segments[number], tagged.code[number], span, thresholds):
                    yield number, span


def _is_technical(segment: Segment, code: Code, start: int, end: int) -> bool:
    """Tell whether a value stands in code or a log, without a label that we know before it."""
    text = segment.text
    line = bisect_right(code.lines, start, key=itemgetter(0)) - 1
    first = max(text.rfind("\n", 0, start) + 1, start - _LONGEST_LEAD)
    is_code = line >= 0 and start < code.lines[line][1]
    if not (is_code or _LOG.search(text[first : end + _LONGEST_CELL].partition("\n")[0])):
        return False
    return not _is_labelled(segment, first, start)


def _floor(segment: Segment, code: Code, value: Span, thresholds: Thresholds) -> float:
    """Return the score that a value needs where much else looks a little like it.

    Code and logs are full of codes, and the prose around them of odd words. Any date might be a
    birth date, and any word a login.
    """
    text, start, end, kind = segment.text, value.start, value.end, value.kind
    if _is_technical(segment, code, start, end):
        if kind in (ADDRESS, BIRTH_DATE):
            return _SURE
        is_apart = _BEFORE_WORD.match(text, start) and _AFTER_WORD.match(text, end)
        return thresholds.technical if is_apart else math.inf
    if kind not in (*_WORDS, BIRTH_DATE):
        return 0
    is_plain = kind in _WORDS and _PLAIN_WORDS.fullmatch(text, start, end)
    if _is_labelled(segment, 0, start):
        return thresholds.plain_words if is_plain else 0
    if kind in _WORDS and code.lines:
        return _SURE
    return _SURE_OF_WORDS if is_plain else _UNLABELLED


def _is_labelled(segment: Segment, first: int, start: int) -> bool:
    """Tell whether the heading is a label, or one of the last words in ``first:start``."""
    words = re.findall(r"[^\W\d_]+", segment.text[max(first, start - _LABEL_REACH) : start])[-4:]
    endings = (" ".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3))
    return segment.label.is_identifier or any(classify(each).is_identifier for each in endings)


def _needed(segment: Segment, kind: str, threshold: float, *, has_lead: bool) -> float:
    """A text of one word that no known label announces may be any key, heading or code."""
    if segment.label.is_identifier or not _ONE_WORD.fullmatch(segment.text):
        return threshold
    if _is_other_number(segment) or (kind in _WORDS and not has_lead):
        return 1
    return _SURE if segment.text.strip().isdecimal() else _LONE if has_lead else threshold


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
    if tokens.touches_previous(first) and forms[first - 1][0] == "=":
        start = tokens.starts[first - 1] + 1
    end = _argument_end(tokens.text, start, end)
    if kind == PHONE:
        is_open = tokens.text.count(")", start, end) > tokens.text.count("(", start, end)
        start -= is_open and tokens.text.endswith("(", 0, start)
        start -= tokens.text.endswith("+", 0, start)
    elif kind == BIRTH_DATE:
        for date in date_pattern().finditer(tokens.text, max(0, start - 16), end + 16):
            if date.start() < end and start < date.end():
                start, end = min(start, date.start()), max(end, date.end())
    return start, end


def _argument_end(text: str, start: int, end: int) -> int:
    """End a value where its command or list of pairs goes on, unless another value may follow."""
    rest = _NEXT_COMMAND.search(text, start, end)
    if not rest and _OPTION.search(text, max(0, start - _LABEL_REACH), start):
        rest = _PLAIN_REST.search(text, start, end)
    if not rest and text.endswith("=", 0, start):
        keys = [key for key in _NEXT_KEY.finditer(text, start, end + 1) if key.start() > start]
        rest = keys[0] if keys and not any(classify(key[1]).kinds for key in keys) else None
    return rest.start() if rest else end


def _is_possible(text: str, start: int, end: int, kind: str) -> bool:
    written = text[start:end]
    if sum(map(str.isalnum, written)) < _FEWEST_CHARACTERS + 2 * (kind in _NEVER_SHORT):
        return False
    if kind == PHONE and "_" in written:
        return False
    if kind == EMAIL:
        # An address with its @ has a syntax, so the rules know better.
        return "@" not in text[max(0, start - 1) : end + 1] and written.count(" ") > 1
    if kind in _WORDS and _ADJECTIVE.match(text, start):
        return False
    around = max(0, start - _LONGEST_CELL)
    tokens = machine_tokens(text[around : end + _LONGEST_CELL])
    is_token = any(first < end - around and start - around < stop for first, stop in tokens)
    if kind == SECRET:
        # A hash or a UUID is a secret only if it is called one.
        is_called = names_a_secret(text[around:start])
        return may_be_secret(written) and (is_called or not (is_token or "@" in written))
    if kind == USERNAME:
        # "@name" is a kind of its own.
        return not text.endswith("@", 0, start) and is_someone(written) and not is_token
    is_time = UNIX_TIME.fullmatch(text)
    return not is_time and re.search(r"\d|\S\s+\S|[^\0-\u2fff]|\w{12}", written) is not None
