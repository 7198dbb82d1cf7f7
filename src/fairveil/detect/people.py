"""Learn who the people of a whole input are, and find them where a model may not."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import regex

from fairveil.detect.cells import is_day_or_month
from fairveil.detect.tagged_text import listed
from fairveil.detect.tagger.lexicon import WordFrequencies
from fairveil.detect.tagger.tagger import Tagger
from fairveil.detect.tagging import score_values
from fairveil.io.columns.label_words import label_words
from fairveil.io.columns.labels import (
    column_content,
    hides_date_parts,
    is_date_part,
    is_name_word,
    names_people,
)
from fairveil.text.document import OTHER, Segment
from fairveil.text.spans import DATE, PERSON, PERSON_KEY, PHONE, PLACE, SECRET, USERNAME, Span
from fairveil.text.titles import SUFFIXES, TITLES
from fairveil.text.words import fold

MOST_PEOPLE = 100_000
"""Of each sort: in name cells, in addresses and in prose."""

# "AcmeOnline" is two words, and "McKay" one.
_WORD = regex.compile(r"(?:Ma?c|D[aeiu]|L[ae])?\p{Lu}\p{Ll}+|\p{L}+")
_CAPITALISED = r"\p{Lu}\p{Ll}+(?:\p{Lu}\p{Ll}+)?"
_IN_PROSE = regex.compile(rf"\b({_CAPITALISED}) (?:\p{{Lu}}\.? )?(?=({_CAPITALISED})\b)")
# These two are matched backwards from an @: "ann.weiss", and Lotus Notes' "Ann Weiss/NA/Acme".
_LOGIN = regex.compile(r"(?r)(?<![\w.])(\p{L}{2,})[._](?:\p{L}?\.)?(\p{L}{2,})")
_NOTES = regex.compile(
    rf"(?r)\b({_CAPITALISED})\s{{1,4}}(?:\p{{Lu}}\.?\s{{1,4}})?({_CAPITALISED})"
    r"((?:/[\w &-]+){0,4})"
)
_DOMAIN = regex.compile(r"@([\w-]+)((?:\.[\w-]+)*)")
_BETWEEN_NAMES = regex.compile(r"(?:,?\s{1,4}(?:\p{Lu}\.?\s{1,4})?|[._-])")
_DIRECTORY_KEY = regex.compile(r"(?i)/(?:OU?=[\w -]+|CN=(?:RECIPIENTS)?)")
_SURNAME_AND_INITIAL = regex.compile(r"\b(\p{Lu}\p{L}+)-(\p{Lu})\b")
# A short login may be a word of another language, unless it names a file.
_FILE_END = regex.compile(r"\d*\.\p{L}")
_DIGITS = re.compile(r"\d(?:[ -]?\d){3}")
_DOUBTFUL = listed("calendar") | listed("function_words") | TITLES | SUFFIXES
_LIKELY, _SURE = 0.5, 0.9
_SHORTEST = 4
# A shorter unknown word in lower case is too often another language's.
_SHORTEST_IN_LOWER_CASE = 7

# The strict syntax of mail and chat systems: what a text must hold (else four digits), the form,
# and the kind.
_FORMS = [
    (sign, regex.compile(form), kind)
    for sign, form, kind in [
        ("/cn=", r"(?i)/CN=RECIPIENTS/CN=\K[\w.-]+", USERNAME),
        ("imcea", r"\bIMCEA[A-Z]+-\K[\w+.-]+(?:=?\r?\n[\w.-]*\+[\w+.-]+)*", USERNAME),
        ("<@", r"<@!?\K(?:[UW][A-Z0-9]{6,}|\d{17,20})(?=[>|])", PERSON_KEY),
        (
            "message-id:",
            r"(?im)(?:^(?:Message-ID|In-Reply-To|References):|\G(?<=>))\s+\K<[^\s<>@]+@[^\s<>]+>",
            PERSON_KEY,
        ),
        ("ext", r"(?i)\bext(?:ension|n?\.?)(?: is)?[\s:#]{0,4}\K\d-?\d{2,4}\b(?![-.,]\d)", PHONE),
        (
            "x",
            r"(?<=[-.]\d{4},? ?)x ?\K\d{2,5}\b"
            r"|(?<![\w\\/.=-]|\d )(?:[xX] ?\K\d-\d{4}|x\K\d{4,5})\b",
            PHONE,
        ),
        (
            "",
            r"(?i)\b(?:host|participant|conference|meeting|attendee|leader|guest|bridge|conf|access)"
            r"(?:'?s)? (?:(?:pass|access )?code|id|pin)(?: is)?[\s:#-]{1,9}\K\d(?:[ -]?\d){3,13}\b",
            SECRET,
        ),
    ]
]
# A link to a person's record: "Patient/4821", "https://example.com/api/users/4821.json".
_LINK = regex.compile(r"(?:\S{0,300}/)?(\p{L}+)/((?=\D{0,63}\d)[\w-]{3,64})(?:\.json)?")
# The link to someone's picture holds her id, or the hash of her e-mail address.
_AVATAR = regex.compile(r"avatar|profile.?(?:image|photo|pic)")
_PATH = regex.compile(r"(?:://[^\s/]++/|\A(?=[\w/.-]++\Z))([^\s\"'<>]++)")
_CODE = regex.compile(
    r"(?a)(?<![^\W_]|%\w?)(?:\w{8}(?:-\w{4}){3}-\w{12}|(?=[^\W_]*\d)(?!\d+x\d+\b)[^\W_]{6,})"
)
_LONG_KEY = regex.compile(r"(?a)(?<![\w-])(?=[\d_-]*+[A-Za-z])(?=[A-Za-z_-]*+\d)[\w-]{9,}+")
_FORM_LINE = regex.compile(r"(?m)^[ |*-]*(\p{L}[\w ]{1,40})[ *]*[:|\t][ *]*(\w{1,10})[ |]*\r?$")


def find_forms(text: str, column: str, kinds: Container[str]) -> Iterator[Span]:
    """Yield the `_FORMS`, the keys of people in links, and under a policy a form's days."""
    lower = text.lower()
    if PERSON_KEY in kinds:
        yield from _keys_in_links(text, lower, column)
    for line in _FORM_LINE.finditer(text) if hides_date_parts(kinds) else ():
        if is_date_part(line[1], kinds) and is_day_or_month(line[2]):
            yield Span(*line.span(2), DATE)
    for sign, form, kind in _FORMS if len(text) > _SHORTEST else ():
        if sign in lower and kind in kinds and (sign or _DIGITS.search(text)):
            yield from (Span(*match.span(), kind) for match in form.finditer(text))


def _keys_in_links(text: str, lower: str, column: str) -> Iterator[Span]:
    if (link := _LINK.fullmatch(text)) and names_people(link[1].lower()):
        yield Span(*link.span(2), PERSON_KEY)
    is_picture = " " not in text and _AVATAR.search(column.lower())
    for link in _PATH.finditer(text) if is_picture or _AVATAR.search(lower) else ():
        if is_picture or _AVATAR.search(link[0].lower()):
            codes = _CODE.finditer(text, *link.span(1))
            yield from (Span(*code.span(), PERSON_KEY) for code in codes)


@dataclass(frozen=True)
class People:
    """Folded words. ``names`` need a capital, and ``logins`` and ``lower_names`` do not.

    ``pairs`` has given names or initials with their surnames. ``units`` are the firms and offices
    in their addresses, and ``firms`` those that are no name anywhere else either. Their ``keys``
    are as written, and too long to be anything else.
    """

    names: frozenset[str] = frozenset()
    lower_names: frozenset[str] = frozenset()
    logins: frozenset[str] = frozenset()
    pairs: frozenset[tuple[str, str]] = frozenset()
    units: frozenset[str] = frozenset()
    firms: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()

    def find_keys(self, text: str) -> Iterator[Span]:
        codes = _LONG_KEY.finditer(text) if self.keys else ()
        return (Span(*code.span(), PERSON_KEY) for code in codes if code[0] in self.keys)

    @cached_property
    def _words(self) -> frozenset[str]:
        surnames = (family for _, family in self.pairs)
        return self.names.union(self.lower_names, self.logins, self.units, self.firms, surnames)

    def hints(self, text: str) -> Iterator[Span]:
        """Yield the words of a `PERSON`, and as `OTHER` those that are nobody's name.

        The `Resolver` weighs a hint against the model, unless its score is 1.
        """
        for match in _DIRECTORY_KEY.finditer(text) if "=" in text else ():
            yield Span(*match.span(), OTHER)
        if not (self.pairs or self.units):
            return
        last, before = None, ""
        is_mentioned = not self._words.isdisjoint(map(fold, _WORD.findall(text, concurrent=False)))
        for match in _WORD.finditer(text, concurrent=False) if is_mentioned else ():
            if len(word := fold(form := match[0])) == 1:
                continue
            if word in (self.units if text[match.start() - 1] in "/@" else self.firms):
                yield Span(*match.span(), OTHER)
            elif word in self.logins and (word[5:] or _FILE_END.match(text, match.end())):
                yield Span(*match.span())
            elif word in (self.names if form[0].isupper() else self.lower_names):
                yield Span(*match.span(), score=_LIKELY)
            if last and ((before, word) in self.pairs or (word, before) in self.pairs):
                gap = text[last.end() : match.start()]
                is_cased = gap in "._" or (form[0].isupper() and last[0][0].isupper())
                if is_cased and _BETWEEN_NAMES.fullmatch(gap):
                    yield from (Span(*last.span()), Span(*match.span()))
            last, before = match, word
        for match in _SURNAME_AND_INITIAL.finditer(text) if "-" in text else ():
            if (fold(match[2]), fold(match[1])) in self.pairs:
                yield Span(*match.span())


class PeopleCollector:
    """Gathers given names and surnames from name cells, addresses and, if asked, prose."""

    def __init__(self) -> None:
        self._in_cells: set[tuple[str, str]] = set()
        self._in_addresses: set[tuple[str, str]] = set()
        self._in_prose: set[tuple[str, str]] = set()
        self._surnames_at: dict[str, set[str]] = defaultdict(set)
        self._towns: set[str] = set()
        self._keys: set[str] = set()

    def add(self, segments: Iterable[Segment]) -> None:
        parts: dict[str, str] = {}
        for segment in segments:
            text = segment.text
            if segment.role:
                words = [w for w in _WORD.findall(text[:100]) if w[1:] and fold(w) not in _DOUBTFUL]
                if segment.role != "full" and words:
                    parts[segment.role] = words[-1]
                elif 1 < len(words) <= 4:
                    _keep(
                        self._in_cells,
                        [(words[-1], words[0]) if "," in text else (words[0], words[-1])],
                    )
            elif PERSON_KEY in (content := column_content(segment.column), segment.label.kind):
                _keep(self._keys, [text] if _LONG_KEY.fullmatch(text) else [])
            elif content:
                _keep(self._towns, [fold(text)] if content == PLACE else [])
            elif not (segment.is_label or segment.label.is_whole):
                _keep(self._in_prose, _IN_PROSE.findall(text))
                self._add_addresses(text)
                # A bare "name" may be a product's, so the tagger must confirm it.
                is_named = segment.label.kind == PERSON
                if is_named or any(map(is_name_word, label_words(segment.column)[-1:])):
                    _keep(self._in_addresses, _IN_PROSE.findall(text[:100])[:1])
            if len(parts) == 2:
                _keep(self._in_cells, [(parts.pop("given"), parts.pop("family"))])

    def _add_addresses(self, text: str) -> None:
        for at in _DOMAIN.finditer(text) if "@" in text else ():
            form = _LOGIN if at[2] else _NOTES
            if name := form.match(text, max(0, at.start() - 100), at.start()):
                _keep(self._in_addresses, [(name[1].capitalize(), name[2].capitalize())])
                units = _WORD.findall(f"{at[1]} {'' if at[2] else name[3]}")
                for unit in units if len(self._surnames_at) < MOST_PEOPLE else ():
                    if len(surnames := self._surnames_at[fold(unit)]) < 2:
                        surnames.add(fold(name[2]))
                        # One "Ann Weiss/NA/Acme@Acme" is proof enough.
                        surnames.update(units if len(units) > 2 else ())

    def people(self, tagger: Tagger, allow: Iterable[str], *, trusts_prose: bool) -> People:
        """Keep the names that ``tagger`` confirms, without the words of the ``allow`` list."""

        def frequencies(words: Iterable[str]) -> WordFrequencies:
            return WordFrequencies.of(list(words), tagger.lexicon)

        def confirmed(pairs: Iterable[tuple[str, str]], least: float) -> list[tuple[str, str]]:
            scores = score_values([" ".join(pair) for pair in pairs], tagger)[PERSON]
            return list(compress(pairs, scores > least))

        prose = sorted(self._in_prose) if trusts_prose else []
        prose = list(compress(prose, frequencies(fold(given) for given, _ in prose).is_given_name))
        addressed = sorted(self._in_addresses)
        is_usual = frequencies(fold(word) for pair in addressed for word in pair).is_usual_name
        usual = compress(addressed, is_usual[::2] & is_usual[1::2])
        sure = [*self._in_cells, *usual, *confirmed(addressed, _LIKELY)]
        allowed = {word for phrase in allow for word in _WORD.findall(fold(phrase))}
        pairs = {(fold(given), fold(family)) for given, family in [*sure, *confirmed(prose, _SURE)]}
        # People of different families have addresses at a firm, and not at a family's domain.
        firms = {unit for unit, surnames in self._surnames_at.items() if len(surnames) > 1}
        pairs = {pair for pair in pairs if not allowed.issuperset(pair) and pair[0] not in firms}
        # A model needs no help with usual given names, and many of those are towns too.
        givens = sorted({fold(given) for given, _ in sure})
        words = {family for _, family in pairs}
        words.update(compress(givens, ~frequencies(givens).is_usual_name))
        words -= {*firms, *allowed, *self._towns, *_DOUBTFUL}
        names = sorted(word for word in words if len(word) >= _SHORTEST)
        names = list(compress(names, ~frequencies(names).is_ordinary))
        scores = score_values(list(map(str.title, names)), tagger)
        names = list(compress(names, frequencies(names).is_unknown | (scores[PERSON] > _LIKELY)))
        is_long = np.array([len(name) >= _SHORTEST_IN_LOWER_CASE for name in names], bool)
        # Old systems cut a login short: "jlindqv".
        logins = sorted({a[0] + b[:size] for a, b in pairs for size in (5, 6, 7, len(b)) if b[2:]})
        return People(
            frozenset(names),
            frozenset(compress(names, frequencies(names).is_usual_name | is_long)),
            frozenset(compress(logins, frequencies(logins).is_unknown)),
            frozenset(pairs | {(given[0], family) for given, family in pairs}),
            frozenset(firms),
            frozenset(compress(firms, ~frequencies(firms).is_usual_name)),
            frozenset(self._keys),
        )


def _keep(kept: set[Any], values: Iterable[Any]) -> None:
    if len(kept) < MOST_PEOPLE:
        kept.update(values)
