"""Ask for more evidence of a name in code, logs, paths and identifiers."""

import re
from bisect import bisect_right

from fairveil.detect.marks import Link, Marks, Usage
from fairveil.detect.vocabulary import Vocabulary
from fairveil.text.segments import Code

# What touches a word of an identifier, a path or an option, but none of a sentence.
_BEFORE = re.compile(r"(?<=\w_|::|->)|(?=[a-z])(?:(?<=[/\\$`])|(?<=[a-z]\.|[ -]-))")
_AFTER = re.compile(r"_[^\W_]|\.[a-z_]\w|\(\)|::|`|(?<=[a-z])(?:[/\\][a-z]|\d)|(?<=<[A-Z])>")
# In code and logs, these do too.
_BEFORE_IN_CODE = re.compile(r"(?<=[-.$])")
_AFTER_IN_CODE = re.compile(r"[(\[=]|-[a-z]|: *+[\d\n]")
# Shorter names are abbreviations too: "len", "val", "conn".
_SHORTEST_IN_IDENTIFIER = 5
_LIKELY, _SURE = 0.5, 0.9


def drop_technical_words(marks: Marks, code: Code, known: Vocabulary) -> None:
    """Unmark the words that only the model speaks for. They may still repeat a name."""
    text, starts, ends = marks.tokens.text, marks.tokens.starts, marks.tokens.ends
    is_part: dict[int, bool] = {}
    for at in marks.names - marks.spared:
        if _BEFORE.match(text, starts[at]) or _AFTER.match(text, ends[at]):
            is_part[at] = True
        elif code.lines and marks.folded[at] < "\u0370" and _is_in(code, starts[at]):
            touches = _BEFORE_IN_CODE.match(text, starts[at]) or _AFTER_IN_CODE.match(
                text, ends[at]
            )
            is_part[at] = bool(touches) or marks.is_glued(at)
        elif marks.usage[at] >= Usage.ORDINARY and marks.is_glued(at):
            is_part[at] = False
    if not is_part:
        return
    identifiers = {text[start:end] for start, end in code.syntax}
    usual = {at for at in is_part if known[marks.folded[at]].is_usual_name}
    dropped = set()
    for at in is_part:
        if is_part[at]:
            is_kept = at in usual and _is_name_in_identifier(marks, at, usual)
        elif at in usual:
            is_kept = marks.usage[at] < Usage.ORDINARY or _is_capitalised_name(marks, at)
        else:
            is_kept = marks.tokens.forms[at] not in identifiers and _is_rare_name(marks, at)
        if not is_kept:
            dropped.add(at)
    marks.names -= dropped
    for at in dropped:
        beside = filter(None, (marks.neighbour(at, -1), marks.neighbour(at, 1)))
        # The other half of a name vouches for this one, and `complete_names` will add it.
        if not any(other in marks.names and link is not Link.GLUE for other, link in beside):
            marks.scores[at] = 0.0


def _is_name_in_identifier(marks: Marks, at: int, usual: set[int]) -> bool:
    if marks.usage[at] >= Usage.ORDINARY:
        return False
    is_paired = not usual.isdisjoint((at - 2, at - 1, at + 1, at + 2))
    return is_paired or len(marks.folded[at]) >= _SHORTEST_IN_IDENTIFIER


def _is_capitalised_name(marks: Marks, at: int) -> bool:
    return not marks.tokens.forms[at].islower() and marks.scores[at] > _LIKELY


def _is_rare_name(marks: Marks, at: int) -> bool:
    form, score = marks.tokens.forms[at], marks.scores[at]
    if marks.usage[at] >= Usage.ORDINARY or len(form) == 1:
        return False
    if form.istitle():
        return score > _LIKELY
    return score > _SURE and len(form) >= _SHORTEST_IN_IDENTIFIER


def _is_in(code: Code, offset: int) -> bool:
    line = bisect_right(code.lines, offset, key=lambda stretch: stretch[0]) - 1
    return line >= 0 and offset < code.lines[line][1]
