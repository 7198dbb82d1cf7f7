"""Hand-written cues for and against a name: form labels, logins, file names and source code."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from fairveil.detect.tagged_text import Link, TaggedText, Usage, Word
from fairveil.io.columns.labels import is_name_word, name_role
from fairveil.kinds.online import ROLES
from fairveil.text.code import Code
from fairveil.text.titles import PARTICLES, PLAIN_TITLES, TITLES
from fairveil.text.words import is_character

_COLON = re.compile(r"[:：](?<=[^\d:].)(?![/:])")
# Matched backwards from the colon.
_LABEL = regex.compile(r"(?r)((?:\p{L}{1,30}[ ]){0,3}([\p{L}\p{M}]{2,30}))(?:\(s\))?\s?")
_LONGEST_NAME = 5
_LABELLED_SCORE = 0.6

# A package's version, as in "vuex@3.1.2", is no host.
_VERSION = r"v?\d++(?:\.[\dx]++){1,2}+(?!\.?\w)"
_AT = re.compile(rf"@(?<=\w@)(?!{_VERSION})(?=[^\W\d]|[\w-]++\.\w)|[\[(](?:at|AT)[\])]")
_LOGIN_CHARACTER = re.compile(r"[\w.+'-]")
_PATH = re.compile(r"/(?:(?<=\.[a-z]{2}/)|(?<=\.[a-z]{3}/))\S{1,200}")
# Documents and pictures are named after people. Programs' files are not.
_EXTENSION = re.compile(
    r"\.(?i:pdf|docx?|odt|rtf|txt|xlsx?|csv|pptx?|eml|msg|vcf|jpe?g|png|heic|tiff?|mp[34]|wav|zip)\b"
)
_MOST_TOKENS = 16
# A name that so many people bear is taken on the lexicon's word alone.
_MANY_BEARERS = 9
_SHORTEST_PIECE = 4
_LOGIN_SCORE = 0.7

# What touches a word only in a program: "f()", "a::b", "$x", "--all", "<T>".
_BEFORE = re.compile(r"(?<=::)|(?=[a-z])(?:(?<=[$`])|(?<=[ -]-))")
_AFTER = re.compile(r"\(\)|::|(?<=[a-z])`|(?<=<[A-Z])>")
# These join the parts of an identifier, but also those of a login or a folder.
_JOINED_BEFORE = re.compile(r"(?<=\w[_.]|.[/\\]|->)|(?<=\w-)(?=[a-z])")
_JOINED_AFTER = re.compile(r"[_./\\-][a-z_]|_\w|[\d(\[=]|: *+[\d\n]")
# Shorter names are abbreviations too: "len", "val", "conn".
_SHORTEST_IN_IDENTIFIER = 5
_LIKELY, _SURE = 0.5, 0.9


class NameLabel(NamedTuple):
    """A bare "Name:" is not ``is_sure``, since a product has one too."""

    last_word: int
    colon: int
    is_sure: bool


def find_name_labels(text: str) -> list[NameLabel]:
    labels = []
    for colon in _COLON.finditer(text) if ":" in text or "：" in text else ():
        label = _LABEL.match(text, max(0, colon.start() - 100), colon.start())
        if label and ((role := name_role(label[1])) or is_name_word(label[1])):
            labels.append(NameLabel(label.start(2), colon.start(), role is not None))
    return labels


def mark_labelled(doc: TaggedText, labels: list[NameLabel]) -> None:
    """Take what follows a form's label, such as "Nom :" or "Last name:", for a name."""
    forms = doc.tokens.forms
    for label in labels:
        first, colon = (bisect_left(doc.tokens.starts, at) for at in label[:2])
        if not is_character(forms[first]):
            doc.spared.update(range(first, colon))
        # Keys in lower case are a program's.
        is_form = label.is_sure or not forms[first].islower()
        for at in _value(doc, colon + 1):
            if doc.folded[at] in PLAIN_TITLES:
                continue
            if not _fits(doc, at, is_sure=label.is_sure, is_form=is_form):
                break
            doc.add(at, _LABELLED_SCORE)


def _value(doc: TaggedText, at: int) -> list[int]:
    """Return the words from ``at`` to the end of the line, a mark or the next label."""
    words: list[int] = []
    while at < len(doc.folded) and doc.folded[at].isalpha() and len(words) < _LONGEST_NAME:
        if doc.folded[at + 1 : at + 2] == [":"]:
            break
        words.append(at)
        found = doc.neighbour(at, 1)
        # A blank parts Han words from each other, and its lack parts others from the next line.
        end = Link.SPACE if is_character(doc.folded[at]) else Link.GLUE
        if not found or found[1] in (Link.LINE_BREAK, end):
            return words
        at = found[0]
    return [] if words and is_character(doc.folded[words[0]]) else words


def _fits(doc: TaggedText, at: int, *, is_sure: bool, is_form: bool) -> bool:
    word, usage = doc.folded[at], doc.usage[at]
    if len(word) == 1:
        return is_character(word)
    if not doc.tokens.forms[at][0].isupper():
        return is_form and usage < Usage.ORDINARY
    if is_form and doc.word(at).is_usual_name:
        return is_sure or usage < Usage.FREQUENT
    return usage < (Usage.FREQUENT if is_sure else Usage.ORDINARY)


def has_logins(text: str) -> bool:
    has_at = "@" in text or (("(" in text or "[" in text) and _AT.search(text))
    return bool(has_at or ("/" in text and _PATH.search(text)) or _EXTENSION.search(text))


def mark_logins(record: Sequence[TaggedText]) -> None:
    """Mark the names inside addresses and links, and the words that "mokafor@" is made of."""
    runs: set[str] = set()
    for doc in record:
        names: list[int] = []
        for words in _words_before(doc, _AT):
            folded = [doc.folded[at] for at in words]
            if ROLES.isdisjoint(folded):
                runs.update(folded)
                names += _names_among(doc, words, is_login=True)
        for words in _path_segments(doc):
            names += _names_among(doc, words, is_login=False)
        for words in _words_before(doc, _EXTENSION):
            names += _names_in_file_name(doc, words)
        for at in names:
            doc.add(at, _LOGIN_SCORE)
    pieces = {piece for run in runs for piece in _pieces(run)} - ROLES
    for doc in record if pieces else ():
        for at in (at for at, word in enumerate(doc.folded) if word in pieces):
            is_proper = doc.usage[at] < Usage.ORDINARY and doc.tokens.forms[at][0].isupper()
            if is_proper and doc.folded[at - 1] != "@":
                doc.add(at, _LOGIN_SCORE)


def _words_before(doc: TaggedText, signs: re.Pattern[str]) -> Iterator[list[int]]:
    tokens = doc.tokens
    for sign in signs.finditer(tokens.text):
        first = last = bisect_left(tokens.starts, sign.start()) - 1
        while last - first < _MOST_TOKENS and tokens.touches_previous(first):
            if not _LOGIN_CHARACTER.match(tokens.forms[first - 1]):
                break
            first -= 1
        yield list(doc.words(max(first, 0), last))


def _path_segments(doc: TaggedText) -> Iterator[list[int]]:
    for path in _PATH.finditer(doc.tokens.text):
        for segment in re.finditer(r"[\w.+-]+", path[0]):
            first, stop = (
                bisect_left(doc.tokens.starts, path.start() + at) for at in segment.span()
            )
            yield list(doc.words(first, stop - 1))


def _names_among(doc: TaggedText, words: list[int], *, is_login: bool) -> list[int]:
    words = [at for at in words if doc.folded[at] not in TITLES | PARTICLES]
    words = [at for at in words if len(doc.folded[at]) > 2]
    if not (is_login or len(words) > 1) or not 0 < len(words) <= 4:
        return []
    facts = [doc.word(at) for at in words]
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


def _names_in_file_name(doc: TaggedText, words: list[int]) -> list[int]:
    """Take a usual given name with the surname beside it, or a capitalised usual name alone."""
    folded, forms = doc.folded, doc.tokens.forms
    facts = {at: doc.word(at) for at in words if folded[at][2:] and folded[at] not in TITLES}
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
    for cut in range(min(len(run), 24) - _SHORTEST_PIECE + 1):
        yield from (run[cut:], run[: len(run) - cut])


def drop_technical_words(doc: TaggedText, code: Code) -> None:
    """In code, logs and paths, drop the model's predictions that no rule confirms."""
    text = doc.tokens.text
    identifiers = {text[start:end] for start, end in code.syntax} if doc.names else set()
    seeds = doc.names - doc.spared
    doubtful = {at for at in seeds if _is_doubtful(doc, at, code, identifiers)}
    seeds -= doubtful
    for at in doubtful:
        # The other half of a name vouches for this one.
        beside = [other for other in (at - 2, at - 1, at + 1, at + 2) if other in seeds]
        if not any(
            abs(other - at) == 1 or doc.folded[(other + at) // 2] in "_.-" for other in beside
        ):
            doc.names.remove(at)
            doc.scores[at] = 0.0


def _is_doubtful(doc: TaggedText, at: int, code: Code, identifiers: set[str]) -> bool:
    text, start, end = doc.tokens.text, doc.tokens.starts[at], doc.tokens.ends[at]
    form, score = doc.tokens.forms[at], doc.scores[at]
    if form >= "\u0370":  # Programs are written in Latin letters.
        return False
    if _BEFORE.match(text, start) or _AFTER.match(text, end):
        return not _fits_identifier(doc, at)
    is_joined = _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end)
    if _is_in(code, start):
        if is_joined or doc.is_glued(at):
            return not _fits_identifier(doc, at)
        word = doc.word(at)
        return not _fits_comment(form, score, word) or (
            form in identifiers and not word.is_usual_name
        )
    if is_joined or doc.is_glued(at):
        word = doc.word(at)
        return word.is_ordinary and not word.is_usual_name and score <= _LIKELY
    return False


def _fits_identifier(doc: TaggedText, at: int) -> bool:
    if not doc.word(at).is_only_a_name:
        return False
    beside = doc.names.intersection((at - 2, at - 1, at + 1, at + 2))
    is_paired = any(doc.word(other).is_usual_name for other in beside)
    return is_paired or len(doc.folded[at]) >= _SHORTEST_IN_IDENTIFIER


def _fits_comment(form: str, score: float, word: Word) -> bool:
    if word.is_usual_name:
        return not word.is_ordinary or (not form.islower() and score > _LIKELY)
    if word.is_ordinary or len(form) == 1:
        return False
    if form.istitle():
        return score > _LIKELY
    return score > _SURE and len(form) >= _SHORTEST_IN_IDENTIFIER


def _is_in(code: Code, offset: int) -> bool:
    line = bisect_right(code.lines, offset, key=lambda stretch: stretch[0]) - 1
    return line >= 0 and offset < code.lines[line][1]
