"""Ask for more evidence of a name in code, logs, paths and identifiers."""

import re
from bisect import bisect_right

from fairveil.detect.marks import Marks
from fairveil.detect.vocabulary import Vocabulary, Word
from fairveil.text.code import Code

# What touches a word only in a program: "f()", "a::b", "$x", "--all", "<T>".
_BEFORE = re.compile(r"(?<=::)|(?=[a-z])(?:(?<=[$`])|(?<=[ -]-))")
_AFTER = re.compile(r"\(\)|::|(?<=[a-z])`|(?<=<[A-Z])>")
# These join the parts of an identifier, but also those of a login or a folder.
_JOINED_BEFORE = re.compile(r"(?<=\w[_.]|.[/\\]|->)|(?<=\w-)(?=[a-z])")
_JOINED_AFTER = re.compile(r"[_./\\-][a-z_]|_\w|[\d(\[=]|: *+[\d\n]")
# Shorter names are abbreviations too: "len", "val", "conn".
_SHORTEST_IN_IDENTIFIER = 5
_LIKELY, _SURE = 0.5, 0.9


def drop_technical_words(marks: Marks, code: Code, known: Vocabulary) -> None:
    """Unmark the words that only the model speaks for. They may still repeat a name."""
    text = marks.tokens.text
    identifiers = {text[start:end] for start, end in code.syntax} if marks.names else set()
    seeds = marks.names - marks.spared
    doubtful = {at for at in seeds if _is_doubtful(marks, at, code, identifiers, known)}
    seeds -= doubtful
    for at in doubtful:
        # The other half of a name vouches for this one.
        beside = [other for other in (at - 2, at - 1, at + 1, at + 2) if other in seeds]
        if not any(
            abs(other - at) == 1 or marks.folded[(other + at) // 2] in "_.-" for other in beside
        ):
            marks.names.remove(at)
            marks.scores[at] = 0.0


def _is_doubtful(
    marks: Marks, at: int, code: Code, identifiers: set[str], known: Vocabulary
) -> bool:
    text, start, end = marks.tokens.text, marks.tokens.starts[at], marks.tokens.ends[at]
    form, score = marks.tokens.forms[at], marks.scores[at]
    if form >= "\u0370":  # Programs are written in Latin letters.
        return False
    if _BEFORE.match(text, start) or _AFTER.match(text, end):
        return not _fits_identifier(marks, at, known)
    is_joined = _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end)
    if _is_in(code, start):
        if is_joined or marks.is_glued(at):
            return not _fits_identifier(marks, at, known)
        word = known[marks.folded[at]]
        return not _fits_comment(form, score, word) or (
            form in identifiers and not word.is_usual_name
        )
    if is_joined or marks.is_glued(at):
        word = known[marks.folded[at]]
        return word.is_ordinary and not word.is_usual_name and score <= _LIKELY
    return False


def _fits_identifier(marks: Marks, at: int, known: Vocabulary) -> bool:
    if not known[marks.folded[at]].is_only_a_name:
        return False
    beside = marks.names.intersection((at - 2, at - 1, at + 1, at + 2))
    is_paired = any(known[marks.folded[other]].is_usual_name for other in beside)
    return is_paired or len(marks.folded[at]) >= _SHORTEST_IN_IDENTIFIER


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
