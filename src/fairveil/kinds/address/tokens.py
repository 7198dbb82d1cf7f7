"""The words and numbers around a possible address, and how far its parts reach among them."""

from bisect import bisect_right
from functools import cache
from typing import Literal, NamedTuple

from fairveil.kinds.common.codes import YEAR
from fairveil.kinds.common.dates import month_numbers
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.vocabulary import LETTER, by_language, pattern, spellings

BRITISH = r"[A-PR-UWYZ][A-HK-Y]?[0-9][0-9A-Z]? {0,2}[0-9][ABD-HJLNP-UW-Z]{2}(?![a-z0-9])"
CANADIAN = r"[A-Z][0-9][A-Z] ?[0-9][A-Z][0-9]\b"
_IRISH = r"[AC-FHKNPRTV-Y][0-9]{2} ?[AC-FHKNPRTV-Y][0-9AC-FHKNPRTV-Y]{3}\b"
# A word also ends at a change of case, since exports run lines together: "StreetLondon".
_WORD = rf"{LETTER}(?:(?<![a-z])[A-Z](?![a-z])|(?![A-Z]){LETTER}|['-]{LETTER}|(?<=\bMc)[A-Z])*+"
_TOKEN = pattern(
    rf"""(?x)(?P<postcode>(?<![\w/\#-])(?:(?i:{BRITISH.replace(" ", "[ ]")})|(?:
        (?i:{CANADIAN.replace(" ", "[ ]")}) | {_IRISH.replace(" ", "[ ]")}
      | [0-9]{{5}}-[0-9]{{3,4}} | [0-9]{{4}}-[0-9]{{3}} | [A-Z]{{1,2}}[ ]?-[ ]?[0-9]{{4,5}}
      | (?!19|20)[0-9]{{4}}[ ]?[A-Z]{{2}}(?=,?[ ]{{1,2}}[A-Z']|[.,\n]|\Z)
      | (?:[0-9]{{2}}[ -][0-9]{{3}}|[0-9]{{3}}[ ][0-9]{{2}})(?=,?[ ][A-Z]{LETTER}|\n|\Z)
    )(?![0-9])))
    |(?P<other>[$€£][ ]?[0-9][0-9.,]*+ | [0-9]++(?:(?:[.:][0-9]++|,[0-9]{{2,3}}\b)++|[ ]?[%€$£])
      | [0-9]{{1,4}}/[0-9]{{1,2}}/[0-9]{{2,4}} | [0-9]{{7,}}+ | {_WORD}(?=[ ]?:|\w*@|_))
    |(?P<number>[0-9]{{1,6}}+(?:[-/][0-9]{{1,4}}\b){{0,2}}
      (?:[ ]?(?i:st|nd|rd|th|er|eme|ere)\b(?<![0-9][ ][SsRr][TtDd])
        |\.?°|\.[oa]\b|-?(?:[A-Z]{{1,2}}|{LETTER}|bis|hs)\b)?)
    |(?P<word>[sS]/[nN°]\b|{_WORD})"""
)
_SPACE = pattern(r"[ °#№/'\"]{0,3}")
_COMMA = pattern(r"\)? ?[,(-] {0,2}[#№]?|\) ")
_LINE = pattern(r"[ ,)\r-]{0,4}\n[ >?*|]{0,12}")
_BEFORE, _AFTER = 130, 260
_MOST_PENDING, _LONGEST_TAIL = 7, 30

Gap = Literal["space", "comma", "line", "dot", "break"]


class Token(NamedTuple):
    """``gap`` is what parts it from the token before."""

    start: int
    end: int
    word: str
    shape: Literal["capital", "lower", "number", "postcode", "other"]
    gap: Gap


class Words:
    """The address lists of all languages, as sets."""

    def __init__(self) -> None:
        def listed(*names: str) -> frozenset[str]:
            return frozenset(spellings(*[f"address.{name}" for name in names]))

        self.sure_last = listed("streets_last")
        self.streets_last = self.sure_last | listed("doubtful_last", "rare_last")
        self.sure_first = listed("streets_first")
        self.streets_first = self.sure_first | listed("doubtful_first", "rare_first")
        self.likely = listed("likely")
        self.endings = tuple(listed("endings"))
        self.no_streets = listed("no_streets")
        self.buildings_last = listed("buildings_last", "rare_buildings")
        self.buildings_first = listed("buildings_first", "areas_first")
        self.units = listed("units", "more_units")
        self.floors, self.levels = listed("floors"), listed("levels")
        self.sides, self.compass = listed("sides"), listed("compass", "more_compass")
        self.particles = listed("particles", "more_particles")
        self.joiners = self.particles | listed("joiners")
        self.articles = listed("articles")
        self.states, self.state_names = listed("states", "more_states"), listed("state_names")
        self.no_towns = listed("no_towns") | {name for name in month_numbers() if len(name) > 3}
        self.abbreviations = listed("abbreviations") | self.sides | self.units | self.compass
        self.abbreviations |= {w for w in self.streets_first | self.streets_last if len(w) < 5}
        self.number = frozenset(spellings("links.number"))
        self.amounts = frozenset(spellings("amounts.units"))


words = cache(Words)


class Tokens:
    """The tokens around the character ``at``. Methods take and return positions among them."""

    def __init__(self, passage: Passage, at: int, floor: int) -> None:
        self.text, self.words = passage.text, words()
        first = next(iter(by_language()))
        # "Dove" is a street's name in English and "where" in Italian.
        self._stop_words = spellings("address.stop_words", codes=(first, *passage.languages))
        self._lower_stop_words = (
            self._stop_words if passage.languages else spellings("address.stop_words")
        )
        self._tokens = [Token(0, 0, "", "other", "break")]
        for match in _TOKEN.finditer(self.text, max(floor, at - _BEFORE), at + _AFTER):
            written, shape = match[0], match.lastgroup
            if shape == "word":
                is_capital = written[0].isupper() or (
                    written[1:2] == "'" and written[2:3].isupper()
                )
                shape = "capital" if is_capital else "lower"
            gap = self._gap(self._tokens[-1], match.start())
            self._tokens.append(Token(*match.span(), written.lower(), shape, gap))  # type: ignore[arg-type]
        self._starts = [token.start for token in self._tokens]

    def __getitem__(self, at: int) -> Token:
        return self._tokens[at if 0 <= at < len(self._tokens) else 0]

    def index(self, character: int) -> int:
        """Return the last token that starts at or before ``character``."""
        return bisect_right(self._starts, character) - 1

    def _gap(self, previous: Token, start: int) -> Gap:
        if not previous.word:
            return "break"
        gap, word = self.text[previous.end : start], previous.word
        is_short = previous.shape in ("capital", "lower") and len(word) == 1
        if is_short or word in self.words.abbreviations or word.endswith("str"):
            gap = gap.replace(".", "", 1) if gap.startswith((".", "/.")) else gap
        if _SPACE.fullmatch(gap):
            return "space"
        if _COMMA.fullmatch(gap):
            return "comma"
        return "line" if _LINE.fullmatch(gap) else "dot" if gap in (". ", ".") else "break"

    def is_word(self, at: int) -> bool:
        """Tell whether the token could be part of a street's name."""
        token = self[at]
        if token.shape == "capital":
            return token.word not in self._stop_words or (
                len(token.word) == 1 < self[at].start and self[at - 1].shape == "number"
            )
        return token.shape == "lower" and token.word not in self._lower_stop_words

    def is_capital(self, at: int) -> bool:
        return self[at].shape == "capital" and self.is_word(at)

    def is_town(self, at: int) -> bool:
        return self.is_word(at) and self[at].word not in self.words.no_towns

    def is_house(self, at: int) -> bool:
        token = self[at]
        return (
            token.shape == "number" or (token.shape == "postcode" and token.word[0].isdecimal())
        ) and not self._is_amount(at)

    def is_ordinal(self, at: int) -> bool:
        return self[at].shape == "number" and self[at].word.endswith(
            ("st", "nd", "rd", "th", "er", "e", "°", "o")
        )

    def is_year(self, at: int) -> bool:
        return YEAR.fullmatch(self[at].word) is not None

    def is_postcode(self, at: int) -> bool:
        token = self[at]
        if token.shape != "number" or not token.word.isdecimal() or self._is_amount(at):
            return token.shape == "postcode"
        if len(token.word) != 4:
            return len(token.word) > 4
        has_town = self[at + 1].gap == "space" and self.is_town(at + 1)
        return (
            self.is_capital(at + 1) and has_town
            if self.is_year(at)
            else has_town or self.ends_phrase(at)
        )

    def ends_phrase(self, at: int) -> bool:
        """Tell whether punctuation, or a word that no address has, follows the token."""
        following = self[at + 1]
        is_stop = following.shape in ("lower", "capital") and not self.is_town(at + 1)
        return (
            following.gap != "space"
            or is_stop
            or (following.word.isalpha() and following.shape == "other")
        )

    def _is_amount(self, at: int) -> bool:
        return self[at + 1].gap == "space" and self[at + 1].word in self.words.amounts

    def name_after(self, at: int, *, most_lower: int = 2) -> int:
        """Return where the name that begins at ``at`` stops: "de la Paix", "victor hugo"."""
        stop = position = at
        has_capital, lower = False, 0
        while position - at < 8 and (position == at or self[position].gap == "space"):
            if self[position].word in self.words.particles and not self.is_capital(position):
                pass
            elif self.is_capital(position) and not (
                position > at and self.part(position, is_sure=True)
            ):
                stop, has_capital = position + 1, True
            elif self.is_word(position) and not has_capital and lower < most_lower:
                stop, lower = position + 1, lower + 1
            else:
                break
            position += 1
        return stop

    def capitals_before(self, stop: int, most: int = 3) -> int:
        """Return where the capitalised name begins that ends before ``stop``."""
        first = position = stop
        while most and (position == stop or self[position].gap == "space"):
            position -= 1
            if self.is_capital(position) and self.is_town(position):
                first, most = position, most - 1
            elif self[position].word not in self.words.particles or first - position > 2:
                break
        return first

    def part(self, at: int, *, is_sure: bool = False) -> int:
        """Return where the flat, floor or building that begins at ``at`` stops, or else 0."""
        token, lists, following = self[at], self.words, self[at + 1]
        is_joined = following.gap in ("space", "dot")
        if token.word in lists.units and is_joined:
            value = at + 1 + (following.word in lists.number and self.is_house(at + 2))
            is_letter = len(self[value].word) == 1 and self[value].word.isalpha()
            if self.is_house(value) or (
                is_letter
                and (
                    self[value].shape == "capital"
                    or self.ends_phrase(value)
                    or self[value].word > "a"
                )
            ):
                is_lettered = (
                    self[value + 1].shape == "number" and self[value + 1].start == self[value].end
                )
                return value + 1 + is_lettered
        if (
            (token.shape == "number" or token.word in lists.levels)
            and is_joined
            and following.word in lists.floors
        ):
            is_flat = (
                self[at + 2].word in lists.units
                and self[at + 2].gap == "space"
                and not self.part(at + 2)
            )
            if token.word in lists.levels or self.is_ordinal(at) or following.gap == "dot":
                return at + 2 + is_flat
        if token.shape == "number" and self.text[token.start - 1] in "#№":
            return at + 1
        if is_sure:
            return 0
        if token.word in lists.buildings_first and following.gap == "space":
            stop = self.name_after(at + 1, most_lower=2 * (following.word in lists.particles))
            return stop if stop > at + 1 else 0
        first = at + (self.is_house(at) and len(token.word) < 4)
        first += self[first].word in lists.articles and self[first].shape == "capital"
        stop = self.name_after(first, most_lower=0)
        is_joined = all(self[each].gap == "space" for each in range(at + 1, stop))
        is_named = self[stop - 1].word in lists.buildings_last and stop - first > 1
        return (
            stop
            if is_joined and stop > first and (is_named or (token.word == "the" and first > at))
            else 0
        )

    def head(self, first: int) -> int:
        """Return where the address begins whose street begins at ``first``."""
        is_number = (
            self.is_house(first - 1) and self[first].gap == "space" and not self.is_year(first - 1)
        )
        for _ in range(5):
            if self[first].gap in ("break", "dot"):
                break
            starts = [at for at in range(first - 6, first) if at > 0 and self.part(at) == first]
            is_flat = "/" in self[first - 1].word and self.is_house(first - 1)
            if starts or is_flat or is_number:
                first, is_number = starts[0] if starts else first - 1, False
            elif self[first].word in self.words.buildings_first and self.is_postcode(first - 1):
                first -= 1
        return first

    def tail(self, at: int, *, is_lower: bool = False) -> tuple[int, bool]:
        """Return where the flat and town from ``at`` on stop, and if they hold a postcode.

        A word is pending until a postcode after it, or its own place in the phrase, vouches for it.
        """
        lists, stop, position, postcode, has_town = self.words, at, at, 0, False
        while position - stop < _MOST_PENDING and position - at < _LONGEST_TAIL:
            token, pending = self[position], range(stop, position)
            is_postcode = not postcode and self.is_postcode(position)
            is_sure = is_postcode and self.is_capital(position + 1)
            if token.gap == "break" or (
                token.gap == "dot" and not (is_sure or self.part(position, is_sure=True))
            ):
                break
            if postcode and has_town and token.gap == "line":
                break
            is_tidy = all(
                self[each].shape == "capital" or self[each].word in lists.joiners
                for each in pending
            )
            if (end := self.part(position, is_sure=bool(postcode))) and (is_tidy or is_lower):
                stop = position = end
                continue
            if is_postcode and (is_tidy or is_lower or len(token.word) > 4):
                has_town = any(self[each].word not in lists.joiners for each in pending) or has_town
                postcode, stop = position, position + 1
            elif not pending and token.gap != "line" and self._is_detail(position):
                stop = position + 1
            elif token.word in lists.states and (
                self.is_postcode(position + 1) or self.text[token.start : token.end].isupper()
            ):
                if is_tidy and has_town and self.ends_phrase(position):
                    stop = position + 1
            elif token.word in lists.joiners and not self.is_capital(position):
                pass
            elif not self.is_town(position):
                break
            elif self._is_vouched_for(
                stop, position, postcode, is_lower=is_lower, is_tidy=is_tidy, has_town=has_town
            ):
                stop, has_town = position + 1, True
            position += 1
        return stop, bool(postcode)

    def _is_detail(self, at: int) -> bool:
        """Tell "2 A", "bis", "izq" and "NW" from what the sentence goes on with."""
        token, lists = self[at], self.words
        if token.word in lists.sides or (
            token.word == self.text[token.start : token.end].lower()
            and len(token.word) == 1
            and token.shape == "capital"
            and self.ends_phrase(at)
            and token.word != "i"
        ):
            return True
        if token.shape == "number" and token.start == self[at - 1].end:
            return True
        if token.word in lists.compass:
            return (
                self.ends_phrase(at)
                or (token.shape == "capital" and not self.is_capital(at + 1))
                or bool(self.part(at + 1, is_sure=True))
            )
        following = self[at + 1]
        is_closed = (
            following.gap != "space"
            or following.word in lists.sides
            or (len(following.word) == 1 and following.shape == "capital")
        )
        is_short = self.is_house(at) and sum(map(str.isdecimal, token.word)) < 4
        return is_short and (
            is_closed or self.is_postcode(at + 1) or bool(self.part(at + 1, is_sure=True))
        )

    def _is_vouched_for(
        self, stop: int, at: int, postcode: int, *, is_lower: bool, is_tidy: bool, has_town: bool
    ) -> bool:
        """Tell whether the words from ``stop`` to ``at`` are a town by their place alone."""
        gaps = {self[each].gap for each in range(stop, at + 1)}
        is_capital = self[at].shape == "capital"
        if postcode:
            is_next = all(self[each].gap == "space" for each in range(postcode + 2, at + 1))
            if not has_town:
                return at == stop or (is_capital and is_tidy)
            if at == postcode + 1 and self[postcode - 1].word not in self.words.states:
                is_next = self[postcode].shape == "number" and self[at].gap == "space"
                return is_next and (is_capital or self.ends_phrase(at))
            if is_next and stop > postcode + 1:
                return (
                    is_tidy
                    if is_capital
                    else is_lower and self[stop - 1].shape == "lower" and self.ends_phrase(at)
                )
            return (
                is_capital
                and at == stop
                and self[at + 1].gap in ("dot", "break", "line")
                and at - postcode < 7
            )
        if "line" in gaps:
            return is_capital and is_tidy and self[at + 1].gap != "space"
        if not is_capital:
            return is_lower and at - stop < 3 and self.ends_phrase(at)
        is_led = self[stop].gap == "comma" or self[stop].word in self.words.joiners
        return is_tidy and (
            self.ends_phrase(at) or (has_town and gaps == {"space"}) or (is_led and not has_town)
        )
