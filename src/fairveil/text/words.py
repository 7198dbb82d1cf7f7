"""Split text into the tokens that detectors label."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, filterfalse

import regex

# Exports that lost their commas glue these to the word before: "FRANCOISEan accountant".
GLUED_WORDS = (
    "a an and are as at but by for from has have in is of on or said that the to was who with"
).split()

# Combining marks, soft hyphens and zero-width characters do not end a word.
_INSIDE = r"\p{M}\u00ad\u200b-\u200d\u2060"
# Chinese and Japanese put no blank between words. The marks after the scripts belong to kana.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\uff9e\uff9f"
_CHARACTER = regex.compile(f"[{_UNSPACED}]")


def _token_pattern(upper: str, lower: str, small: str, others: str) -> str:
    """``upper`` matches one capital, ``lower`` a run of small letters, and ``small`` one."""
    return rf"""(
        {lower}
      | NaN\b | Ma?c{upper}{{2,}}(?!{small})
      | (?:Ma?c|D[aeiu]|L[ae]|Fitz)?{upper}{lower}           # "McKay" is one word
      | {upper}{{2,}}+(?=(?:s|{"|".join(GLUED_WORDS)})\b)
      | {upper}+(?!{small})                                   # leaves "The" of "JONESThe"
      | \d+
      | =(?:[0-9][0-9A-F]|[A-F][0-9])                         # quoted-printable,
        (?:(?<!\w...)|(?<==20|=09)(?=[ ])|(?![-./]?[0-9]|[ ]))  # unlike "zip=30318"
      | &[a-z]{{2,6}};                                        # an HTML code
      | \n\s*+
      | {others}
    )"""


_TOKEN = regex.compile(
    _token_pattern(
        rf"(?:[\p{{Lu}}\p{{Lt}}][{_INSIDE}]*+)",
        rf"(?:\p{{Ll}}[\p{{Ll}}{_INSIDE}]*+)",
        r"\p{Ll}",
        rf"""[{_UNSPACED}][\p{{M}}\uff9e\uff9f]*+
          | \p{{L}}[[\p{{Lo}}\p{{Lm}}{_INSIDE}]--[{_UNSPACED}]]*+ | [^\s\p{{Cs}}]""",
    ),
    regex.VERBOSE | regex.V1,
)
# The same tokens, in half the time.
_ASCII_TOKEN = re.compile(_token_pattern("[A-Z]", "[a-z]++", "[a-z]", r"\S"), re.VERBOSE | re.ASCII)
_LONGEST_CACHED = 24
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060"))


@dataclass(frozen=True, slots=True)
class Tokens:
    """The words, numbers, marks and line breaks of ``text``.

    Glued words come apart where the case changes: "contactMarisa" is two tokens. Each Han or kana
    character is a token.
    """

    text: str
    forms: list[str]
    starts: list[int]
    ends: list[int]

    def __len__(self) -> int:
        return len(self.forms)

    def touches_previous(self, index: int) -> bool:
        """Tell whether nothing stands between this token and the one before it."""
        return 0 < index < len(self.forms) and self.starts[index] == self.ends[index - 1]

    def between(self, first: int, last: int) -> str:
        """Return the text from token ``first`` to token ``last``, both included."""
        return self.text[self.starts[first] : self.ends[last]]

    def passage(self, forms: Sequence[str], first: int = 0) -> list[str]:
        """Spell out the tokens from ``first`` on as ``forms``, each with the space before it.

        Joined, they are the text that a transformer reads: glued words are set apart.
        """
        spelled = []
        for index, form in enumerate(forms, first):
            previous = self.forms[index - 1]
            is_glued = form[0].isalpha() and previous[-1].isalpha()
            is_joined = self.touches_previous(index) and (
                not is_glued or (is_character(form) and is_character(previous))
            )
            spelled.append(("" if is_joined else " ") + normalise(form))
        return spelled


def tokenize(text: str) -> Tokens:
    """Split ``text`` into tokens. Only blanks and lone surrogates fall between them."""
    # Releasing the GIL at each token is slow.
    pieces = _ASCII_TOKEN.split(text) if text.isascii() else _TOKEN.split(text, concurrent=False)
    bounds = list(accumulate(map(len, pieces)))
    return Tokens(text, pieces[1::2], bounds[:-1:2], bounds[1::2])


def is_character(form: str) -> bool:
    """Tell whether a token is one character of a script that is written without blanks."""
    return form >= "\u2e80" and _CHARACTER.match(form) is not None


def normalise(form: str) -> str:
    """Return the plain spelling of a token, in which models and lexicons know it."""
    if form[0] == "\n":
        return "\n"
    if form.isascii():
        return form
    return unicodedata.normalize("NFKC", form.translate(_INVISIBLE)).replace("’", "'") or form


def fold(word: str) -> str:
    """Return ``word`` without case or accents, so that "ZOE" equals "Zoé"."""
    if word.isascii():
        return word.lower()
    return _fold_short(word) if len(word) <= _LONGEST_CACHED else _fold(word)


def _fold(word: str) -> str:
    decomposed = unicodedata.normalize("NFKD", word.translate(_INVISIBLE).casefold())
    return "".join(filterfalse(unicodedata.combining, decomposed)).replace("’", "'") or word


_fold_short = lru_cache(maxsize=1 << 15)(_fold)
