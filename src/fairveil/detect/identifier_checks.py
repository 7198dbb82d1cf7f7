"""Judge a value that the models propose, by its form and by the text that it stands in."""

import math
import re
from bisect import bisect_right
from operator import itemgetter

from fairveil.detect.detectors import Thresholds
from fairveil.io.columns.labels import classify
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.dates import UNIX_TIME
from fairveil.kinds.secret import may_be_secret, names_a_secret
from fairveil.kinds.username import is_someone
from fairveil.text import spans
from fairveil.text.code import Code, machine_tokens
from fairveil.text.document import OTHER, Segment
from fairveil.text.spans import ADDRESS, BIRTH_DATE, EMAIL, PHONE, SECRET, USERNAME, Span

WORD_KINDS = (SECRET, USERNAME)
"""The kinds whose values may be any word."""
SURE = 0.9
"""The score for a key or a login in code, and for a bare number."""
# The scores for a code under an unlisted heading, and without a label for a value or plain words.
_LONE, _UNLABELLED, _SURE_OF_WORDS = 0.7, 0.6, 0.85
# How many characters of a value's line are read before and after it.
_BEFORE, _AROUND = 120, 80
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
_NEVER_SHORT = (PHONE, spans.DEVICE_ID)
_ONE_WORD = re.compile(r"\s*[!-~]+\s*")
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z]+(?:-[a-z]+)?|\S+(?: [a-z]+){1,2}")
# What is said of a password, such as "case-sensitive" or "auto-generated".
_QUALITY = pattern(r"(?<= is )[a-z]+[- ]<<values.qualities>>")


def is_other_number(segment: Segment) -> bool:
    """Tell whether a cell holds one code, under a heading such as "order_id"."""
    return segment.label.kind == OTHER and " " not in segment.text.strip()


def is_technical(segment: Segment, code: Code, start: int, end: int) -> bool:
    """Tell whether a value stands in code or a log, without a label that we know before it."""
    text = segment.text
    line = bisect_right(code.lines, start, key=itemgetter(0)) - 1
    first = max(text.rfind("\n", 0, start) + 1, start - _BEFORE)
    is_code = line >= 0 and start < code.lines[line][1]
    if not (is_code or _LOG.search(text[first : end + _AROUND].partition("\n")[0])):
        return False
    return not _is_labelled(segment, first, start)


def needed_in_context(segment: Segment, code: Code, value: Span, thresholds: Thresholds) -> float:
    """Return the score that a value needs where much else looks a little like it.

    Code and logs are full of codes. Any date might be a birth date, and any word a login.
    """
    text, start, end, kind = segment.text, value.start, value.end, value.kind
    if is_technical(segment, code, start, end):
        if kind in (ADDRESS, BIRTH_DATE):
            return SURE
        is_apart = _BEFORE_WORD.match(text, start) and _AFTER_WORD.match(text, end)
        return thresholds.technical if is_apart else math.inf
    # A PIN is no word.
    if kind not in (*WORD_KINDS, BIRTH_DATE) or (kind == SECRET and text[start:end].isdecimal()):
        return 0
    is_plain = kind in WORD_KINDS and _PLAIN_WORDS.fullmatch(text, start, end)
    # Unless it is called a login, "@name" is a kind of its own.
    is_handle = kind == USERNAME and text.endswith("@", 0, start)
    if _is_labelled(segment, 0, start):
        return thresholds.plain_words if is_plain or is_handle else 0
    if is_handle:
        return math.inf
    return _SURE_OF_WORDS if is_plain else _UNLABELLED


def _is_labelled(segment: Segment, first: int, start: int) -> bool:
    """Tell whether the heading is a label, or one of the last words in ``first:start``."""
    words = re.findall(r"[^\W\d_]+", segment.text[max(first, start - _LABEL_REACH) : start])[-4:]
    endings = (" ".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3))
    return segment.label.is_identifier or any(classify(each).is_identifier for each in endings)


def needed_alone(segment: Segment, kind: str, threshold: float, *, has_lead: bool) -> float:
    """A text of one word that no known label announces may be any key, heading or code."""
    if segment.label.is_identifier or not _ONE_WORD.fullmatch(segment.text):
        return threshold
    if is_other_number(segment) or (kind in WORD_KINDS and not has_lead):
        return 1
    return SURE if segment.text.strip().isdecimal() else _LONE if has_lead else threshold


def is_possible(text: str, start: int, end: int, kind: str) -> bool:
    written = text[start:end]
    if sum(map(str.isalnum, written)) < _FEWEST_CHARACTERS + 2 * (kind in _NEVER_SHORT):
        return False
    if kind == PHONE and "_" in written:
        return False
    if kind == EMAIL:
        # An address with its @ has a syntax, so the rules know better.
        return "@" not in text[max(0, start - 1) : end + 1] and written.count(" ") > 1
    if kind in WORD_KINDS and _QUALITY.match(text, start):
        return False
    around = max(0, start - _AROUND)
    tokens = machine_tokens(text[around : end + _AROUND])
    is_token = any(first < end - around and start - around < stop for first, stop in tokens)
    if kind == SECRET:
        # A hash or a UUID is a secret only if it is called one.
        is_called = names_a_secret(text[around:start])
        return may_be_secret(written) and (is_called or not (is_token or "@" in written))
    if kind == USERNAME:
        return is_someone(written) and not is_token
    is_time = UNIX_TIME.fullmatch(text)
    return not is_time and re.search(r"\d|\S\s+\S|[^\0-\u2fff]|\w{12}", written) is not None
