"""Learn names from the e-mail addresses, links and file names that are built from them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fairveil.detect.marks import Marks, Usage
from fairveil.detect.tagger.lexicon import Familiarity, Lexicon
from fairveil.kinds.common.online import ROLES
from fairveil.text.titles import PARTICLES, TITLES

_AT = re.compile(r"@(?<=\w@)(?=[^\W\d]|[\w-]++\.[^\W\d])|[\[(](?:at|AT)[\])]")
_LOGIN_CHARACTER = re.compile(r"[\w.+'-]")
_PATH = re.compile(r"/(?:(?<=\.[a-z]{2}/)|(?<=\.[a-z]{3}/))\S{1,200}")
# Documents and pictures are named after people. Programs' files are not.
_EXTENSION = re.compile(
    r"\.(?i:pdf|docx?|odt|rtf|txt|xlsx?|csv|pptx?|eml|msg|vcf|jpe?g|png|heic|tiff?|mp[34]|wav|zip)\b"
)
_MOST_TOKENS = 16
# A name that so many people bear is taken on the lexicon's word alone.
_USUAL_NAME_DOUBLINGS = 9
_SHORTEST = 4
_SCORE = 0.7


def has_logins(text: str) -> bool:
    return bool(_AT.search(text) or ("/" in text and _PATH.search(text)) or _EXTENSION.search(text))


def mark_logins(record: Sequence[Marks], lexicon: Lexicon) -> None:
    """Mark the names inside addresses and links, and the words that "mokafor@" is made of."""
    runs: set[str] = set()
    for marks in record:
        for words in _words_before(marks, _AT):
            folded = [marks.folded[at] for at in words]
            if ROLES.isdisjoint(folded):
                runs.update(folded)
                _mark(marks, _names_among(marks, words, lexicon, is_login=True))
        for words in _path_segments(marks):
            _mark(marks, _names_among(marks, words, lexicon, is_login=False))
        for words in _words_before(marks, _EXTENSION):
            _mark(marks, _names_in_file_name(marks, words, lexicon))
    pieces = {piece for run in runs for piece in _pieces(run)} - ROLES
    for marks in record if pieces else ():
        forms = marks.tokens.forms
        bare = [
            at
            for at, word in enumerate(marks.folded)
            if word in pieces and marks.usage[at] < Usage.ORDINARY and forms[at][0].isupper()
        ]
        _mark(marks, [at for at in bare if marks.folded[at - 1] != "@"])


def _words_before(marks: Marks, signs: re.Pattern[str]) -> Iterator[list[int]]:
    tokens = marks.tokens
    for sign in signs.finditer(tokens.text):
        first = last = bisect_left(tokens.starts, sign.start()) - 1
        while last - first < _MOST_TOKENS and tokens.touches_previous(first):
            if not _LOGIN_CHARACTER.match(tokens.forms[first - 1]):
                break
            first -= 1
        yield list(marks.words(max(first, 0), last))


def _path_segments(marks: Marks) -> Iterator[list[int]]:
    for path in _PATH.finditer(marks.tokens.text):
        for segment in re.finditer(r"[\w.+-]+", path[0]):
            first, stop = (
                bisect_left(marks.tokens.starts, path.start() + at) for at in segment.span()
            )
            yield list(marks.words(first, stop - 1))


def _names_among(marks: Marks, words: list[int], lexicon: Lexicon, *, is_login: bool) -> list[int]:
    words = [at for at in words if marks.folded[at] not in TITLES | PARTICLES]
    words = [at for at in words if len(marks.folded[at]) > 2]
    if not (is_login or len(words) > 1) or not 0 < len(words) <= 4:
        return []
    given, surname, *_ = Familiarity.of([marks.folded[at] for at in words], lexicon).doublings.T
    is_given, is_surname = given >= _USUAL_NAME_DOUBLINGS, surname >= _USUAL_NAME_DOUBLINGS
    is_unusual = [marks.usage[at] < Usage.ORDINARY for at in words]
    fits = is_given | is_surname | is_unusual
    is_frequent = [marks.usage[at] == Usage.FREQUENT for at in words]
    if len(words) > 1 and is_login and (is_given[0] or any(is_unusual)):
        return [
            at for at, fit, usual in zip(words, fits, is_frequent, strict=True) if fit or not usual
        ]
    if len(words) > 1 and is_given[0] and fits[1] and not any(is_frequent[:2]):
        return words[:2]
    sure = (is_given | is_surname) & is_unusual & is_login
    return [at for at, is_sure in zip(words, sure, strict=True) if is_sure]


def _names_in_file_name(marks: Marks, words: list[int], lexicon: Lexicon) -> list[int]:
    """Take a usual given name with the surname beside it, or a capitalised usual name alone."""
    words = [at for at in words if len(marks.folded[at]) > 2 and marks.folded[at] not in TITLES]
    known = Familiarity.of([marks.folded[at] for at in words], lexicon)
    is_given, is_surname = (known.doublings[:, :2] >= _USUAL_NAME_DOUBLINGS).T
    is_sure = known.is_usual_name & ~known.is_ordinary
    names = [
        at
        for at, sure in zip(words, is_sure, strict=True)
        if sure and marks.tokens.forms[at].istitle()
    ]
    for left, right in pairwise(range(len(words))):
        for one, other in (left, right), (right, left):
            fits = is_surname[other] or (one == left and not known.is_ordinary[other])
            is_plain = (
                known.is_frequent[[one, other]].any()
                and not marks.tokens.forms[words[other]].istitle()
            )
            if is_given[one] and fits and (is_sure[one] or is_sure[other]) and not is_plain:
                names += [words[left], words[right]]
    return names


def _pieces(run: str) -> Iterator[str]:
    """Yield the run, and what is left of it without initials or without another name."""
    for cut in range(min(len(run), 24) - _SHORTEST + 1):
        yield from (run[cut:], run[: len(run) - cut])


def _mark(marks: Marks, words: list[int]) -> None:
    for at in words:
        marks.add(at, _SCORE)
