"""The spellings in which a name comes again, for the `Resolver`. "will" is no "Will"."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import regex

from fairveil.detect.mentions import gather
from fairveil.detect.recognizers import ORDINARY_WORDS, PhraseList
from fairveil.detect.tagged_text import TaggedText, Usage, listed
from fairveil.text.titles import PARTICLES, SUFFIXES
from fairveil.text.words import GLUED_WORDS, is_character

_CALENDAR = listed("calendar")
_DOUBTFUL = _CALENDAR | PARTICLES | listed("function_words")
_CASE_ENDINGS = listed("case_endings")
# What an ordinary word must score by itself to count as a repeat.
_ORDINARY_FLOOR = 0.02
_FREQUENT_FLOOR = 0.15
_SHORTEST_GLUED = 4
_LONGEST_GLUED = 40
_CHINESE_NAME = regex.compile(r"\p{Han}{3}")


def mark_repeats(record: Sequence[TaggedText]) -> None:
    """Add to each text's ``names`` the other occurrences of the names in any of them."""
    _repeat_characters(record)
    found = _NameWords(record)
    for doc in record:
        for at, word in enumerate(doc.folded):
            if word in found.scores and at not in doc.names:
                if found.repeats(doc, at):
                    doc.add(at, found.scores[word])
            elif word in found.variants and doc.usage[at] < Usage.ORDINARY:
                doc.add(at, found.variants[word])
            elif word in found.declined and not doc.tokens.forms[at].islower():
                doc.add(at, found.declined[word])
            elif doc.usage[at] == Usage.UNKNOWN and _SHORTEST_GLUED < len(word) <= _LONGEST_GLUED:
                _mark_glued(doc, at, found)


def _repeat_characters(record: Sequence[TaggedText]) -> None:
    """Seek a name in Han or kana whole, or by its parts: one character alone proves nothing."""
    unspaced = [doc for doc in record if not doc.tokens.text.isascii()]
    scores: dict[str, float] = {}
    for doc in unspaced:
        for first, last in gather(doc) if doc.names else ():
            if is_character(doc.folded[first]):
                for part in regex.findall(r"\w{2,8}", doc.tokens.between(first, last)):
                    # A Chinese name of three characters ends in a given name of two.
                    for name in (part, part[1:]) if _CHINESE_NAME.fullmatch(part) else (part,):
                        scores[name] = doc.scores[first]
    if not scores:
        return
    names = PhraseList(scores)
    for doc in unspaced:
        for first, last, name in names.among(doc.folded):
            for at in doc.words(first, last):
                doc.add(at, scores[name])


class _NameWords:
    """The name words of a record with their best scores, and other ways of writing them."""

    def __init__(self, record: Sequence[TaggedText]) -> None:
        self.scores: dict[str, float] = {}
        self.variants: dict[str, float] = {}
        self.declined: dict[str, float] = {}
        self.distinctive: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        for doc in record:
            previous_at, previous = -3, ""
            for at in sorted(doc.names):
                word, score = doc.folded[at], doc.scores[at]
                if len(word) == 1 or word in SUFFIXES or is_character(word):
                    previous_at = at if at - previous_at <= 2 else previous_at
                    continue
                self.scores[word] = max(score, self.scores.get(word, 0))
                if len(word) > 3:
                    self.variants[word + "s"] = score
                if not word.isascii():
                    self.declined |= dict.fromkeys(_declensions(word), score)
                if doc.usage[at] < Usage.ORDINARY:
                    self.distinctive.add(word)
                    if len(word) > 4 and word.endswith("s"):
                        self.variants[word[:-1]] = score
                if at - previous_at <= 2 and doc.neighbour(at, -1):
                    self._add_pair(previous, word, score)
                elif at - previous_at == 2 and doc.folded[at - 1] == ",":
                    self._add_pair(word, previous, score)
                previous_at, previous = at, word
        # A word that is a town or a firm in most places spreads only from a full name.
        located = [doc.folded[at] for doc in record for at in doc.locations - doc.names]
        self._locations = self.scores.keys() & located
        if self._locations:
            balance = Counter(located)
            balance.subtract(doc.folded[at] for doc in record for at in doc.names)
            self._locations = (+balance).keys() - {word for pair in self._pairs for word in pair}
        cells = [m.folded[at] for m in record if m.is_name_cell for at in sorted(m.names)]
        self._locations -= set(cells)
        for one, other in pairwise(word for word in cells if word in self.scores):
            self._add_pair(one, other, 1.0)
            self._add_pair(other, one, 1.0)

    def _add_pair(self, first: str, last: str, score: float) -> None:
        self._pairs.add((first, last))
        # As addresses and user names have them.
        cut = [first[0] + last[:size] for size in (5, 6, 7)]
        for login in (first + last, last + first, first[0] + last, first + last[0], *cut):
            if len(login) > 4:
                self.variants[login] = score

    def repeats(self, doc: TaggedText, at: int) -> bool:
        word, form, usage = doc.folded[at], doc.tokens.forms[at], doc.usage[at]
        if word in self._locations:
            return False
        is_doubtful = (
            len(word) == 2 or word in _DOUBTFUL or (word in ORDINARY_WORDS and form.islower())
        )
        if usage < Usage.ORDINARY and not is_doubtful:
            return True
        is_frequent = usage == Usage.FREQUENT or is_doubtful
        if doc.scores[at] > (_FREQUENT_FLOOR if is_frequent else _ORDINARY_FLOOR):
            return True
        if form.istitle() and word not in _CALENDAR:
            before = doc.tokens.forms[at - 1] if at else ""
            if not is_frequent or before.islower() or before == ",":
                return True
        return self._is_in_pair(doc, at)

    def _is_in_pair(self, doc: TaggedText, at: int) -> bool:
        """Both halves together are the name in any casing: "rose.baker@example.com"."""
        word = doc.folded[at]
        before = [w for w in doc.folded[max(0, at - 2) : at] if w not in ".-_"][-1:]
        after = [w for w in doc.folded[at + 1 : at + 3] if w not in ".-_"][:1]
        return any((w, word) in self._pairs for w in before) or any(
            (word, w) in self._pairs for w in after
        )


def _declensions(word: str) -> list[str]:
    """Return ``word`` with every case ending in the place of its own: "иванова", "иванову"."""
    stems = [word.removesuffix(ending) for ending in _CASE_ENDINGS]
    stems = [stem for stem in {word, *stems} if len(stem) > 2]
    return [stem + ending for stem in stems for ending in ("", *_CASE_ENDINGS)]


def _mark_glued(doc: TaggedText, at: int, found: _NameWords) -> None:
    """Find a name run together with another word in one casing: "contactmarisa", "Okaforand"."""
    word = doc.folded[at]
    start, end = doc.tokens.starts[at], doc.tokens.ends[at]
    for size in range(len(word) - 1, _SHORTEST_GLUED - 1, -1):
        if word[:size] in found.distinctive:
            name, rest, cut = word[:size], word[size:], (start, start + size)
        elif word[-size:] in found.distinctive:
            name, rest, cut = word[-size:], word[:-size], (end - size, end)
        else:
            continue
        if at in doc.names:
            # "Peterman" beside "Peter" is a name of its own, and must go whole.
            is_word = len(rest) > 2 and rest in GLUED_WORDS
        else:
            is_word = len(rest) > 1 and doc.lexicon[rest].is_frequent
            if not is_word and size == _SHORTEST_GLUED:
                return
        doc.add(at, found.scores[name])
        if is_word and rest not in found.scores and len(word) == end - start:
            doc.cuts[at] = cut
        return
