"""Find a conversation's stand-ins in a text, in whatever form, and give their originals."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

import regex

from fairveil.kinds import KINDS
from fairveil.kinds.common.spelling import overwrite
from fairveil.kinds.dates import date_pattern, month_numbers, read_date, rewrite_date
from fairveil.languages import CODES, language, language_of
from fairveil.text.spans import BIRTH_DATE, DATE, IBAN, PERSON, SECRET, Edit, Span
from fairveil.text.words import fold

# A phrase never begins or ends inside a word, a hash or a decimal, but "Freya85" has two parts.
# In Chinese, each character is one.
_LETTER = r"[^\W_\p{Han}]"
_TOKEN = regex.compile(
    rf"(?s)[^\W\d_\p{{Han}}]++(?=\d{{1,4}}(?!{_LETTER}))|(?:{_LETTER}|(?<=\d)\.(?=\d))+|\s+|."
)
_UNFINISHED = regex.compile(rf"(?sr)(?:{_LETTER}*\.|{_LETTER}+|.)\Z")
# A year or a house number, by itself, could be any.
_SHORTEST_PART = 5
_NUMBER = regex.compile(rf"(?<!{_LETTER})\d++(?:[\p{{Zs}}.()/–-]{{1,2}}\d++)*(?!{_LETTER})")
_SHORTEST_NUMBER = 7
# No date or number is longer, so a stream need not hold back more for one.
_LONGEST_FORM = 40


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    kind: str = ""


class StandInTable:
    """Maps stand-ins to their originals, in the forms that a reply may give them.

    Phrases match in any casing, with or without accents, the longest first. Dates and long numbers
    match in any layout. Only a whole value or a name has a kind.
    """

    def __init__(self) -> None:
        self._root = _Node()
        self.entries: dict[str, tuple[str, str]] = {}
        """Each phrase with its replacement and its kind."""
        self._dates: dict[frozenset[tuple[str, int]], dict[str, int]] = {}
        """For a date's day, month and year, how much each must move."""
        self._numbers: dict[int, dict[str, str]] = {}
        """By their count, the last digits of a stand-in and those of its original."""

    def add(self, phrase: str, replacement: str, kind: str) -> None:
        if not (phrase := phrase.strip()):
            return
        node = self._root
        for token in _TOKEN.findall(phrase):
            node = node.following.setdefault(_key(token), _Node())
        node.spellings[phrase], node.kind = replacement, kind
        self.entries[phrase] = replacement, kind
        if kind in (DATE, BIRTH_DATE):
            self._add_date(phrase, replacement)
        elif kind in KINDS and KINDS[kind].is_number:
            self._add_number(phrase, replacement)

    def begins_phrase(self, word: str) -> bool:
        return _key(word) in self._root.following

    def find(self, text: str) -> list[Span]:
        """Return the phrases in ``text`` that have a kind."""
        return [Span(start, end, n.kind) for start, end, n in self._matches(text) if n and n.kind]

    def edits(self, text: str, *, is_final: bool) -> tuple[list[Edit], int]:
        """Return the edits, and the offset from which only more text can settle them."""
        found, settled = [], len(text)
        for start, end, node in self._matches(text, is_final=is_final):
            if node:
                found.append(Edit(start, end, _replacement(text[start:end], node)))
            else:
                settled = start
        if not is_final and (self._dates or self._numbers):
            tokens = (t for t in _TOKEN.finditer(text) if t.end() > len(text) - _LONGEST_FORM)
            months = month_numbers()
            starts = (t.start() for t in tokens if t[0][0].isdigit() or fold(t[0]) in months)
            settled = min(settled, next(starts, settled))
        edits: list[Edit] = []
        found += [*self._date_edits(text), *self._number_edits(text)]
        for edit in sorted(found, key=lambda edit: (edit.start, -edit.end)):
            if edit.end > settled:
                settled = min(settled, edit.start)
            elif not edits or edit.start >= edits[-1].end:
                edits.append(edit)
        return [edit for edit in edits if edit.end <= settled], settled

    def _add_date(self, new: str, old: str) -> None:
        """A reply may take 03/04 either way round, and may leave out the year or the day."""
        for is_month_first in (False, True):
            news, olds = (read_date(text, is_month_first=is_month_first) for text in (new, old))
            if news.keys() != olds.keys():
                continue
            moves = {name: (olds[name].value - news[name].value + 50) % 100 - 50 for name in news}
            for left_out in ("", "year", "day"):
                key = frozenset((n, part.value % 100) for n, part in news.items() if n != left_out)
                if len(key) > 1:
                    self._dates.setdefault(key, moves)

    def _date_edits(self, text: str) -> Iterator[Edit]:
        for match in date_pattern().finditer(text) if self._dates else ():
            for is_month_first in (False, True):
                parts = read_date(match[0], is_month_first=is_month_first)
                key = frozenset((name, part.value % 100) for name, part in parts.items())
                if moves := self._dates.get(key):
                    values = {part: part.value + moves[name] for name, part in parts.items()}
                    yield Edit(*match.span(), rewrite_date(match[0], values))
                    break

    def _add_number(self, new: str, old: str) -> None:
        """What both begin with is left out, since a reply may add or drop a country's code."""
        new, old = (regex.sub("[^0-9]", "", text) for text in (new, old))
        if len(new) == len(old) >= _SHORTEST_NUMBER:
            count = next(n for n in range(_SHORTEST_NUMBER, len(new) + 1) if new[:-n] == old[:-n])
            self._numbers.setdefault(count, {})[new[-count:]] = old[-count:]

    def _number_edits(self, text: str) -> Iterator[Edit]:
        for number in _NUMBER.finditer(text) if self._numbers else ():
            offsets = [at for at in range(*number.span()) if text[at].isdigit()]
            digits = "".join([text[at] for at in offsets])
            for stop, (count, known) in product(range(1, len(digits) + 1), self._numbers.items()):
                end = offsets[stop - 1] + 1
                if not text[end : end + 1].isdigit() and digits[stop - count : stop] in known:
                    start, old = offsets[stop - count], known[digits[stop - count : stop]]
                    yield Edit(start, end, overwrite(text[start:end], old))

    def _matches(
        self, text: str, *, is_final: bool = True
    ) -> Iterator[tuple[int, int, _Node | None]]:
        """Unless ``is_final``, the last match has no node, and covers what is undecided."""
        tokens = list(_TOKEN.finditer(text))
        keys = [_key(token[0]) for token in tokens]
        # The last word may yet grow, and so may "12" before a final stop.
        tail = None if is_final else _UNFINISHED.search(text)
        whole = sum(not tail or token.end() <= tail.start() for token in tokens)
        at = 0
        while at < len(tokens):
            node, stop, longest = self._root, at, None
            while stop < whole and keys[stop] in node.following:
                node, stop = node.following[keys[stop]], stop + 1
                longest = (stop, node) if node.spellings else longest
            if stop == whole and not is_final and (stop == at or node.following):
                yield tokens[at].start(), len(text), None
                return
            if longest:
                yield tokens[at].start(), tokens[longest[0] - 1].end(), longest[1]
            at = longest[0] if longest else at + 1

    def add_name_word(self, new: str, old: str) -> None:
        own = language_of(new, [language(code) for code in CODES])
        if len(new) == 1:
            # By itself, a Chinese surname is an ordinary character.
            for prefix in own.surname_prefixes:
                self.add(prefix + new, prefix + old, PERSON)
            for title in own.titles:
                self.add(new + title, old + title, PERSON)
            return
        if not (own.declensions or own.is_unspaced):
            self.add(new + "s", old + ("'" if old.endswith("s") else "s"), PERSON)
        self.add(new, old, PERSON)

    def add_name(self, new: str, old: str) -> None:
        """Add a whole mention, and from "Freya Novak" also "F. Novak" and "FreyaNovak"."""
        news, olds = new.split(), old.split()
        if len(news) > 1 < len(olds) and news[0].isalpha() and olds[0].isalpha():
            for form in "{0[0]}. {1}", "{0[0]}.{1}", "{0}{1}":
                self._add_part(form.format(news[0], news[-1]), form.format(olds[0], olds[-1]))
        # Lone initials are too often something else.
        if regex.search(r"\w\w", new):
            self.add(new, old, PERSON)

    def add_value(self, new: str, old: str, kind: str) -> None:
        """Add a value, its lines, its bare characters and, as for a card, its last four."""
        news, olds = (regex.split(r",\s*|\n", text) for text in (new, old))
        parts = list(zip(news, olds, strict=True)) if len(news) == len(olds) else []
        bare_new, bare_old = (regex.sub(r"[\W_]", "", text) for text in (new, old))
        for new_part, old_part in *parts, (bare_new, bare_old):
            if len(new_part) >= _SHORTEST_PART:
                self._add_part(new_part, old_part)
        if kind == IBAN:
            self._add_part(*(" ".join(regex.findall("..?.?.?", t)) for t in (bare_new, bare_old)))
        if kind in KINDS and (tail := KINDS[kind].shown_tail):
            self._add_part(bare_new[-tail:], bare_old[-tail:])
        # JSON inside a JSON string is read once, and so still has one layer of escapes.
        self._add_part(*(regex.sub(r'["\\]', r"\\\g<0>", text) for text in (new, old)))
        self.add(new, old, kind)

    def add_placeholder(self, new: str, old: str) -> None:
        """A placeholder stands for the fullest of its originals."""
        new = new.removesuffix("_")
        self.add(new, max(self.entries.get(new, ("",))[0], old, key=len), "")

    def _add_part(self, new: str, old: str) -> None:
        if new != old and new not in self.entries:
            self.add(new, old, "")


def _key(token: str) -> str:
    return " " if token.isspace() else fold(token)


def _replacement(written: str, node: _Node) -> str:
    if written in node.spellings:
        return node.spellings[written]
    phrase = max(node.spellings, key=str.istitle)
    new = node.spellings[phrase]
    # A name that was wrapped over two lines stays so.
    gaps = regex.findall(r"\s+", written)
    if node.kind != SECRET and len(gaps) == len(new.split()) - 1:
        new = "".join([word + gap for word, gap in zip(new.split(), [*gaps, ""], strict=True)])
    for recase in () if node.kind == SECRET else (str.upper, str.lower, str.title):
        if written == recase(written) and phrase != recase(phrase):
            return recase(new)
    return new
