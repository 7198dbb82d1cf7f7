"""Learn names from the e-mail addresses, links and file names that are built from them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fairveil.detect.marks import Marks, Usage
from fairveil.detect.vocabulary import Vocabulary, Word
from fairveil.kinds.common.online import ROLES
from fairveil.text.titles import PARTICLES, TITLES

_AT = re.compile(r"@(?<=\w@)(?=[^\W\d]|[\w-]++\.\w)|[\[(](?:at|AT)[\])]")
_LOGIN_CHARACTER = re.compile(r"[\w.+'-]")
_PATH = re.compile(r"/(?:(?<=\.[a-z]{2}/)|(?<=\.[a-z]{3}/))\S{1,200}")
# Documents and pictures are named after people. Programs' files are not.
_EXTENSION = re.compile(
    r"\.(?i:pdf|docx?|odt|rtf|txt|xlsx?|csv|pptx?|eml|msg|vcf|jpe?g|png|heic|tiff?|mp[34]|wav|zip)\b"
)
_MOST_TOKENS = 16
# A name that so many people bear is taken on the lexicon's word alone.
_MANY_BEARERS = 9
_SHORTEST = 4
_SCORE = 0.7


def has_logins(text: str) -> bool:
    has_at = "@" in text or (("(" in text or "[" in text) and _AT.search(text))
    return bool(has_at or ("/" in text and _PATH.search(text)) or _EXTENSION.search(text))


def mark_logins(record: Sequence[Marks], known: Vocabulary) -> None:
    """Mark the names inside addresses and links, and the words that "mokafor@" is made of."""
    runs: set[str] = set()
    for marks in record:
        for words in _words_before(marks, _AT):
            folded = [marks.folded[at] for at in words]
            if ROLES.isdisjoint(folded):
                runs.update(folded)
                _mark(marks, _names_among(marks, words, known, is_login=True))
        for words in _path_segments(marks):
            _mark(marks, _names_among(marks, words, known, is_login=False))
        for words in _words_before(marks, _EXTENSION):
            _mark(marks, _names_in_file_name(marks, words, known))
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


def _names_among(marks: Marks, words: list[int], known: Vocabulary, *, is_login: bool) -> list[int]:
    words = [at for at in words if marks.folded[at] not in TITLES | PARTICLES]
    words = [at for at in words if len(marks.folded[at]) > 2]
    if not (is_login or len(words) > 1) or not 0 < len(words) <= 4:
        return []
    facts = [known[marks.folded[at]] for at in words]
    fits = [_is_borne(word) or not word.is_ordinary for word in facts]
    opens_with_given = facts[0].given >= _MANY_BEARERS
    if len(words) > 1 and is_login and (opens_with_given or not all(w.is_ordinary for w in facts)):
        return [
            at for at, w, fit in zip(words, facts, fits, strict=True) if fit or not w.is_frequent
        ]
    if (
        len(words) > 1
        and opens_with_given
        and fits[1]
        and not any(w.is_frequent for w in facts[:2])
    ):
        return words[:2]
    pairs = zip(words, facts, strict=True)
    return [at for at, word in pairs if is_login and _is_borne(word) and not word.is_ordinary]


def _is_borne(word: Word) -> bool:
    return max(word.given, word.surname) >= _MANY_BEARERS


def _names_in_file_name(marks: Marks, words: list[int], known: Vocabulary) -> list[int]:
    """Take a usual given name with the surname beside it, or a capitalised usual name alone."""
    folded, forms = marks.folded, marks.tokens.forms
    facts = {at: known[folded[at]] for at in words if folded[at][2:] and folded[at] not in TITLES}
    names = [at for at, word in facts.items() if word.is_only_a_name and forms[at].istitle()]
    for left, right in pairwise(facts):
        if not (facts[left].is_only_a_name or facts[right].is_only_a_name):
            continue
        for first, last in (left, right), (right, left):
            given, surname = facts[first], facts[last]
            fits = surname.surname >= _MANY_BEARERS or (first == left and not surname.is_ordinary)
            is_plain = (given.is_frequent or surname.is_frequent) and not forms[last].istitle()
            if given.given >= _MANY_BEARERS and fits and not is_plain:
                names += [left, right]
    return names


def _pieces(run: str) -> Iterator[str]:
    """Yield the run, and what is left of it without initials or without another name."""
    for cut in range(min(len(run), 24) - _SHORTEST + 1):
        yield from (run[cut:], run[: len(run) - cut])


def _mark(marks: Marks, words: list[int]) -> None:
    for at in words:
        marks.add(at, _SCORE)
