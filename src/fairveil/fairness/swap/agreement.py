"""Keep the article before a changed word, and the apostrophe after it, in agreement."""

import re

from fairveil.fairness.swap.context import opens_sentence
from fairveil.fairness.swap.vocabulary import vocabulary
from fairveil.replace.grammar import needs_final_s
from fairveil.text.inflection import article
from fairveil.text.spans import Edit

_ARTICLE = re.compile(r"""(?<![\w'’-])(an?)\s+["“‘']?\Z""", re.IGNORECASE)
_OPEN_QUOTE = re.compile(r"(?<!\w)['‘]\w(?:[^'’\n]|(?<=\w)['’](?=\w))*\Z")
_ARTICLE_REACH = 12
_QUOTE_REACH = 200


def agree(text: str, edit: Edit) -> list[Edit]:
    """Return ``edit`` with those that it calls for, in order."""
    return [*_mend_article(text, edit), edit, *_mend_possessive(text, edit)]


def _mend_article(text: str, edit: Edit) -> list[Edit]:
    match = _ARTICLE.search(text, max(0, edit.start - _ARTICLE_REACH), edit.start)
    if not match:
        return []
    old, new = match[1], article(edit.replacement.lower())
    if new == article(text[edit.start : edit.end].lower()):
        return []
    if edit.replacement.isupper() and old.isupper():
        new = new.upper()
    elif old[0].isupper():
        if old == "A" and not opens_sentence(text, match.start()):
            return []  # a letter, as in "plan A"
        new = new.title()
    return [Edit(*match.span(1), new)]


def _mend_possessive(text: str, edit: Edit) -> list[Edit]:
    """Turn "ladies'" into "gentlemen's", and back."""
    new, after = edit.replacement.lower(), edit.end + 1
    if not new.endswith("s"):
        is_bare = needs_final_s(text, edit.end)
        if is_bare and not _OPEN_QUOTE.search(text, max(0, edit.start - _QUOTE_REACH), edit.end):
            return [Edit(after, after, "S" if edit.replacement.isupper() else "s")]
    elif new in vocabulary().plurals and text[edit.end : after + 1].lower() in ("'s", "’s"):
        return [Edit(after, after + 1, "")]
    return []
