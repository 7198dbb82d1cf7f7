"""The words on either side of a word."""

import regex

# An opening quotation mark or bracket may stand between "her" and her noun, so it is passed over.
_AHEAD = regex.compile(
    r"""\]?(?:\s+["“‘'(\[*_$£€#.]+(?=\w)|\s*)(\w+(?:(?:[-'’]|\ @-@\ |(?<=\d)[.,](?=\d))\w+)*|\S)"""
)
_BEHIND = regex.compile(r"(?r)(\w+(?:['’]\w+)*|\S|\n)[^\S\n]*")
_PARAGRAPH_END = regex.compile(r"[^\S\n]*\n\s*\n")
_REACH = 200


def words_after(text: str, end: int, count: int) -> list[str]:
    """Return the next ``count`` words or marks. Those past the paragraph's end are empty."""
    words: list[str] = []
    stop = end + _REACH
    while len(words) < count and not _PARAGRAPH_END.match(text, end, stop):
        if not (match := _AHEAD.match(text, end, stop)):
            break
        words.append(match[1])
        end = match.end()
    return words + [""] * (count - len(words))


def word_before(text: str, start: int) -> tuple[str, int]:
    """Return the word, mark or line break before ``start``, if any, and where it begins."""
    match = _BEHIND.match(text, max(0, start - _REACH), start)
    return (match[1], match.start()) if match else ("", start)


def opens_sentence(text: str, start: int) -> bool:
    before, _ = word_before(text, start)
    return not (before[:1].isalnum() or before in (",", "-", "&"))
