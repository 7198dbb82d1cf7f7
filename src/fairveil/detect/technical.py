"""Ask for more evidence of a name in code, logs, paths and identifiers."""

import re
from bisect import bisect_right

from fairveil.detect.marks import Link, Marks
from fairveil.detect.tagger.lexicon import Familiarity, Lexicon
from fairveil.text.segments import Code

# What touches a word of an identifier, a path or an option, but none of a sentence.
_BEFORE = re.compile(r"(?<=\w_|::|->)|(?=[a-z])(?:(?<=[/\\$`])|(?<=[a-z]\.|[ -]-))")
_AFTER = re.compile(r"_[^\W_]|\.[a-z_]\w|\(\)|::|`|(?<=[a-z])(?:[/\\][a-z]|\d)")
_SURE = 0.9


def drop_technical_words(marks: Marks, code: Code, lexicon: Lexicon) -> None:
    """Unmark such words, unless many people bear them. They may still repeat a name."""
    tokens = marks.tokens
    identifiers = {tokens.text[start:end] for start, end in code.syntax} if marks.names else ()
    doubtful = []
    for at in marks.names:
        start, end, form = tokens.starts[at], tokens.ends[at], tokens.forms[at]
        if _BEFORE.match(tokens.text, start) or _AFTER.match(tokens.text, end):
            doubtful.append(at)
        elif _is_in(code, start):
            is_plain = not marks.is_glued(at) and form not in identifiers
            if not (
                is_plain and (form.istitle() or marks.scores[at] > _SURE or form[0] > "\u036f")
            ):
                doubtful.append(at)
    if not doubtful:
        return
    known = Familiarity.of([marks.folded[at] for at in doubtful], lexicon)
    is_name = (known.is_usual_name & ~known.is_ordinary).tolist()
    dropped = {at for at, keep in zip(doubtful, is_name, strict=True) if not keep}
    marks.names -= dropped
    for at in dropped:
        beside = filter(None, (marks.neighbour(at, -1), marks.neighbour(at, 1)))
        # The other half of a name vouches for this one, and `complete_names` will add it.
        if not any(other in marks.names and link is Link.SPACE for other, link in beside):
            marks.scores[at] = 0.0


def _is_in(code: Code, offset: int) -> bool:
    line = bisect_right(code.lines, offset, key=lambda stretch: stretch[0]) - 1
    return line >= 0 and offset < code.lines[line][1]
