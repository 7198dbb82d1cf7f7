"""Hide from the models the signs that would make them take a name for a handle or for code."""

import regex

from fairveil.detect.tagger.lexicon import Familiarity, Lexicon
from fairveil.text.words import fold

# As in Slack or Teams. A handle with a digit is a login, and no name.
_MENTION = regex.compile(r"(?<![\w@./])@(?![\w.]{0,40}\d)(?=(\p{L}\p{Ll}+)( \p{Lu}\p{Ll})?)")
_LINE_TO_WRITE_ON = regex.compile("_{3,}")
_EMPHASIS = regex.compile(r"(?<!\w)(__?)(?=[^_\n]{0,200}?\p{Lu}\p{Ll})[^_\n]{2,200}+(?<! )\1(?!\w)")
# No program assigns two words without quotes: "CN=John Smith".
_ASSIGNED = regex.compile(r"(?<=\w)=(?=\p{Lu}\p{Ll}+,? \p{Lu}(?:\p{Ll}++(?![=(])|\. ))")


def without_markup(text: str, lexicon: Lexicon) -> str:
    """Return ``text`` with blanks for such signs, and of the same length."""

    def at_sign(mention: regex.Match[str]) -> str:
        is_full_name = mention[2] and mention[1].istitle()
        is_given_name = Familiarity.of([fold(mention[1])], lexicon).is_given_name[0]
        return " " if is_full_name or is_given_name else "@"

    if "@" in text:
        text = _MENTION.sub(at_sign, text)
    if "_" in text:
        text = _LINE_TO_WRITE_ON.sub(lambda line: ";".ljust(len(line[0])), text)
        text = _EMPHASIS.sub(lambda stressed: stressed[0].replace("_", " "), text)
    return _ASSIGNED.sub(" ", text) if "=" in text else text
