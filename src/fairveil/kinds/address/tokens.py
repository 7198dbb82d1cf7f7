"""The words and numbers around a possible address, and what each of them could be."""

from bisect import bisect_right
from functools import cache
from typing import NamedTuple

from fairveil.kinds.common.codes import YEAR
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.vocabulary import LETTER, by_language, pattern, spellings
from fairveil.kinds.dates import month_numbers

BRITISH = r"[A-PR-UWYZ][A-HK-Y]?[0-9][0-9A-Z]? {0,2}[0-9][ABD-HJLNP-UW-Z]{2}(?![a-z0-9])"
CANADIAN = r"[A-Z][0-9][A-Z] ?[0-9][A-Z][0-9]\b"
_POSTCODES = (
    rf"(?i:{CANADIAN})",
    r"[AC-FHKNPRTV-Y][0-9]{2} ?[AC-FHKNPRTV-Y][0-9AC-FHKNPRTV-Y]{3}\b",  # Ireland
    r"[0-9]{5}-[0-9]{3,4}|[0-9]{4}-[0-9]{3}|[A-Z]{1,2} ?- ?[0-9]{4,5}",
    r"(?!19|20)[0-9]{4} ?(?!I[EU])[A-Z]{2}(?=,? {1,2}[A-Z']|[.,\n]|\Z)",  # the Netherlands
    rf"(?:[0-9]{{2}}[ -][0-9]{{3}}|[0-9]{{3}} [0-9]{{2}})(?=,? [A-Z]{LETTER}|\n|\Z)",
)
# A word also ends at a change of case, since exports run lines together: "StreetLondon".
_WORD = (
    rf"{LETTER}(?:[a-z]++|(?<![a-z])[A-Z](?![a-z])|(?![A-Z]){LETTER}|['-]{LETTER}|(?<=\bMc)[A-Z])*+"
)
_TOKEN = pattern(
    rf"(?P<postcode>(?=[0-9]{{2}}|\w\w?[0-9]|[A-Z]{{1,2}} ?-)(?<![\w/#-])(?:(?i:{BRITISH})"
    rf"|(?:{'|'.join(_POSTCODES)})(?![0-9])))"
    # A word with a colon is the label of whatever comes next.
    rf"|(?P<word>[sS]/[nN°]\b|\b{LETTER}\.[a-z]{{2,3}}(?= [A-Z])|{_WORD})"
    r"(?P<label>(?= ?:|\w*@|_|(?<=-[Nn]r)))?"
    # Sums, times, dates and long numbers.
    r"|(?P<other>[$€£] ?[0-9][0-9.,]*+|[0-9]++(?:(?:[.:][0-9]++|,[0-9]{2,3}\b)++| ?[%€$£])"
    r"|[0-9]{1,4}/[0-9]{1,2}/[0-9]{2,4}|[0-9]{7,}+)"
    r"|(?P<number>[0-9]{1,6}+(?:[-/][0-9]{1,4}\b){0,2}(?:(?i:st|nd|rd|th| ?(?:er|eme|ere))\b"
    rf"|\.?°(?:[A-Za-z]\b)?|\.[oa]\b|-?(?:[A-Z]{{2}}|{LETTER}|bis|hs)\b)?)"
)
_GAPS = {
    "space": pattern(r"[ °#№/'\"]{0,3}"),
    "comma": pattern(r"\)? ?[,(-] {0,2}[#№]?|\) "),
    "line": pattern(r"[ ,)\r-]{0,4}\n[ ,>?*|]{0,12}"),
    "dot": pattern(r"\. ?"),
}
_BEFORE, _AFTER = 100, 200


class Token(NamedTuple):
    """``shape`` is "capital", "lower", "number", "postcode" or "other".

    ``gap`` parts it from the token before: "space", "comma", "line", "dot" or "break".
    """

    start: int
    end: int
    word: str
    shape: str
    gap: str


_NO_TOKEN = Token(0, 0, "", "other", "break")


class Lists:
    """The address lists of all languages."""

    def __init__(self) -> None:
        def listed(names: str) -> frozenset[str]:
            return frozenset(spellings(*[f"address.{name}" for name in names.split()]))

        self.sure_last, self.sure_first = listed("streets_last"), listed("streets_first")
        self.streets_last = self.sure_last | listed("doubtful_last rare_last")
        self.streets_first = self.sure_first | listed("doubtful_first rare_first")
        self.likely, self.likely_last = listed("likely"), listed("likely_last")
        self.faint, self.adjectives = listed("faint"), listed("adjectives")
        self.endings, self.no_streets = tuple(listed("endings")), listed("no_streets")
        self.buildings_last = listed("buildings_last rare_buildings")
        self.buildings_first = listed("buildings_first areas_first")
        self.units, self.sides = listed("units more_units"), listed("sides")
        self.floors, self.levels = listed("floors"), listed("levels")
        self.compass, self.articles = listed("compass more_compass"), listed("articles")
        self.particles = listed("particles more_particles")
        self.joiners = self.particles | listed("joiners")
        self.inside = self.joiners | self.units | self.sides | self.compass | self.articles
        self.states, self.state_names = listed("states more_states"), listed("state_names")
        self.no_towns = listed("no_towns") | {name for name in month_numbers() if len(name) > 3}
        short = {word for word in self.streets_first | self.streets_last if len(word) < 5}
        self.abbreviations = (
            listed("abbreviations") | self.sides | self.units | self.compass | short
        )
        self.before_street, self.no_number = listed("before_street"), listed("no_number")
        self.number = frozenset(spellings("links.number", "address.houses"))
        self.amounts = frozenset(spellings("amounts.units"))


lists = cache(Lists)


class AddressTokens:
    """The tokens around the character ``at``. Methods take and return positions among them."""

    def __init__(self, passage: Passage, at: int, floor: int) -> None:
        self.passage, self.text, self.lists = passage, passage.text, lists()
        # "Dove" is a street's name in English and "where" in Italian.
        codes = (next(iter(by_language())), *passage.languages)
        self._stop_words = spellings("address.stop_words", codes=codes)
        self._lower_stop_words = spellings("address.stop_words", codes=codes * (len(codes) > 1))
        self._tokens = [_NO_TOKEN]
        for match in _TOKEN.finditer(self.text, max(floor, at - _BEFORE), at + _AFTER):
            written, shape = match[0], match.lastgroup or ""
            if shape == "word":
                is_capital = written[0].isupper() or written.partition("'")[2][:1].isupper()
                shape = "capital" if is_capital else "lower"
            elif shape == "label":
                shape = "other"
            gap = self._gap(self._tokens[-1], match.start())
            # The lists spell a contraction such as "C.so" as a phrase.
            word = written.lower().replace(".", "_" if match["word"] else ".")
            self._tokens.append(Token(match.start(), match.end(), word, shape, gap))

    def __getitem__(self, at: int) -> Token:
        return self._tokens[at] if 0 <= at < len(self._tokens) else _NO_TOKEN

    def _gap(self, previous: Token, start: int) -> str:
        # The first token has all of the text before it, which is too long to copy.
        if not (word := previous.word):
            return "break"
        if (gap := self.text[previous.end : start]) == " ":
            return "space"
        if (
            (len(word) == 1 and word.isalpha())
            or word in self.lists.abbreviations
            or word.endswith("str")
        ):
            gap = gap.replace(".", "", gap.startswith((".", "/.")))
        return next((name for name, form in _GAPS.items() if form.fullmatch(gap)), "break")

    def index(self, character: int) -> int:
        """Return the last token that starts at or before ``character``."""
        return bisect_right(self._tokens, character, key=lambda token: token.start) - 1

    def written(self, first: int, stop: int = 0) -> str:
        return self.text[self[first].start : self[max(first, stop - 1)].end]

    def follows(self, at: int) -> bool:
        """Tell whether only a blank parts the token from the one before."""
        return self[at].gap == "space"

    def is_word(self, at: int) -> bool:
        """Tell whether the token could be part of a street's name."""
        token = self[at]
        if token.shape == "capital":
            is_initial = len(token.word) == 1 and self[at - 1].shape == "number"
            return is_initial or token.word not in self._stop_words
        return token.shape == "lower" and token.word not in self._lower_stop_words

    def is_capital(self, at: int) -> bool:
        return self[at].shape == "capital" and self.is_word(at)

    def is_town(self, at: int) -> bool:
        token = self[at]
        is_letter = token.shape == "lower" and len(token.word) == 1
        return self.is_word(at) and not is_letter and token.word not in self.lists.no_towns

    def is_house(self, at: int) -> bool:
        is_number = self[at].shape != "other" and self[at].word[:1].isdecimal()
        return is_number and not (self.follows(at + 1) and self[at + 1].word in self.lists.amounts)

    def is_ordinal(self, at: int) -> bool:
        endings = ("st", "nd", "rd", "th", "er", "e", "°", "o")
        return self[at].shape == "number" and self[at].word.endswith(endings)

    def is_year(self, at: int) -> bool:
        return YEAR.fullmatch(self[at].word) is not None

    def is_postcode(self, at: int) -> bool:
        token = self[at]
        if not token.word.isdecimal() or not self.is_house(at):
            return token.shape == "postcode"
        if len(token.word) != 4:
            return len(token.word) > 4
        has_town = self.follows(at + 1) and self.is_town(at + 1)
        if self.is_year(at):
            return has_town and self.is_capital(at + 1)
        return has_town or self.ends_phrase(at)

    def has_prose(self, first: int, stop: int) -> bool:
        """Tell whether a word in lower case that is no part of addresses stands among these."""
        tokens = self._tokens[first:stop]
        return any(t.shape == "lower" and t.word not in self.lists.inside for t in tokens)

    def ends_phrase(self, at: int) -> bool:
        """Tell whether punctuation, or a word that no address has, follows the token."""
        is_word = self[at + 1].word[:1].isalpha() and self[at + 1].shape != "postcode"
        return not self.follows(at + 1) or (is_word and not self.is_town(at + 1))
