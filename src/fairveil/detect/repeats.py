"""Find a record's names wherever else they stand in it, without taking "will" for "Will"."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from fairveil.detect.marks import Marks, Usage
from fairveil.detect.mentions import gather
from fairveil.detect.vocabulary import Vocabulary
from fairveil.detect.word_lists import listed
from fairveil.text.titles import PARTICLES, SUFFIXES
from fairveil.text.words import GLUED_WORDS, is_character, tokenize

_CALENDAR = listed("calendar")
_DOUBTFUL = _CALENDAR | PARTICLES | listed("function_words")
_CASE_ENDINGS = listed("case_endings")
# What an ordinary word must score by itself to count as a repeat.
_ORDINARY_FLOOR = 0.02
_FREQUENT_FLOOR = 0.15
_SHORTEST_GLUED = 4
_LONGEST_GLUED = 40
_CHINESE_NAME = regex.compile(r"\p{Han}{3}")


def mark_repeats(record: Sequence[Marks], known: Vocabulary) -> None:
    """Add to each text's ``names`` the other occurrences of the names in any of them."""
    _repeat_characters(record)
    found = _Found(record)
    for marks in record:
        for at, word in enumerate(marks.folded):
            if word in found.scores and at not in marks.names:
                if found.repeats(marks, at):
                    marks.add(at, found.scores[word])
            elif word in found.variants and marks.usage[at] < Usage.ORDINARY:
                marks.add(at, found.variants[word])
            elif word in found.declined and not marks.tokens.forms[at].islower():
                marks.add(at, found.declined[word])
            elif marks.usage[at] == Usage.UNKNOWN and _SHORTEST_GLUED < len(word) <= _LONGEST_GLUED:
                _mark_glued(marks, at, found, known)


def _repeat_characters(record: Sequence[Marks]) -> None:
    """Seek a name in Han or kana whole, or by its parts: one character alone proves nothing."""
    unspaced = [marks for marks in record if not marks.tokens.text.isascii()]
    scores: dict[tuple[str, ...], float] = {}
    for marks in unspaced:
        for first, last in gather(marks) if marks.names else ():
            if is_character(marks.folded[first]):
                for part in regex.findall(r"\w{2,8}", marks.tokens.between(first, last)):
                    # A Chinese name of three characters ends in a given name of two.
                    for name in (part, part[1:]) if _CHINESE_NAME.fullmatch(part) else (part,):
                        scores[tuple(tokenize(name).forms)] = marks.scores[first]
    openers = {name[0] for name in scores}
    sizes = {len(name) for name in scores}
    for marks in unspaced if scores else ():
        forms = marks.tokens.forms
        for first in (at for at, form in enumerate(forms) if form in openers):
            for size in sizes:
                if score := scores.get(name := tuple(forms[first : first + size])):
                    for at in range(first, first + len(name)):
                        marks.add(at, score)


class _Found:
    """The name words of a record with their best scores, and other ways of writing them."""

    def __init__(self, record: Sequence[Marks]) -> None:
        self.scores: dict[str, float] = {}
        self.variants: dict[str, float] = {}
        self.declined: dict[str, float] = {}
        self.distinctive: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        for marks in record:
            previous_at, previous = -3, ""
            for at in sorted(marks.names):
                word, score = marks.folded[at], marks.scores[at]
                if len(word) == 1 or word in SUFFIXES or is_character(word):
                    previous_at = at if at - previous_at <= 2 else previous_at
                    continue
                self.scores[word] = max(score, self.scores.get(word, 0))
                if len(word) > 3:
                    self.variants[word + "s"] = score
                if not word.isascii():
                    self.declined |= dict.fromkeys(_declensions(word), score)
                if marks.usage[at] < Usage.ORDINARY:
                    self.distinctive.add(word)
                    if len(word) > 4 and word.endswith("s"):
                        self.variants[word[:-1]] = score
                if at - previous_at <= 2 and marks.neighbour(at, -1):
                    self._add_pair(previous, word, score)
                elif at - previous_at == 2 and marks.folded[at - 1] == ",":
                    self._add_pair(word, previous, score)
                previous_at, previous = at, word
        cells = [m.folded[at] for m in record if m.is_name_cell for at in sorted(m.names)]
        for one, other in pairwise(word for word in cells if word in self.scores):
            self._add_pair(one, other, 1.0)
            self._add_pair(other, one, 1.0)

    def _add_pair(self, first: str, last: str, score: float) -> None:
        self._pairs.add((first, last))
        # As addresses and user names have them.
        for login in (first + last, last + first, first[0] + last, first + last[0]):
            if len(login) > 4:
                self.variants[login] = score

    def repeats(self, marks: Marks, at: int) -> bool:
        word, form, usage = marks.folded[at], marks.tokens.forms[at], marks.usage[at]
        is_doubtful = len(word) == 2 or word in _DOUBTFUL
        if usage < Usage.ORDINARY and not is_doubtful:
            return True
        is_frequent = usage == Usage.FREQUENT or is_doubtful
        if marks.scores[at] > (_FREQUENT_FLOOR if is_frequent else _ORDINARY_FLOOR):
            return True
        if form.istitle() and word not in _CALENDAR:
            before = marks.tokens.forms[at - 1] if at else ""
            if not is_frequent or before.islower() or before == ",":
                return True
        return self._is_in_pair(marks, at)

    def _is_in_pair(self, marks: Marks, at: int) -> bool:
        """Both halves together are the name in any casing: "rose.baker@example.com"."""
        word = marks.folded[at]
        before = [w for w in marks.folded[max(0, at - 2) : at] if w not in ".-_"][-1:]
        after = [w for w in marks.folded[at + 1 : at + 3] if w not in ".-_"][:1]
        return any((w, word) in self._pairs for w in before) or any(
            (word, w) in self._pairs for w in after
        )


def _declensions(word: str) -> list[str]:
    """Return ``word`` with every case ending in the place of its own: "иванова", "иванову"."""
    stems = [word.removesuffix(ending) for ending in _CASE_ENDINGS]
    stems = [stem for stem in {word, *stems} if len(stem) > 2]
    return [stem + ending for stem in stems for ending in ("", *_CASE_ENDINGS)]


def _mark_glued(marks: Marks, at: int, found: _Found, known: Vocabulary) -> None:
    """Find a name run together with another word in one casing: "contactmarisa", "Okaforand"."""
    word = marks.folded[at]
    start, end = marks.tokens.starts[at], marks.tokens.ends[at]
    for size in range(len(word) - 1, _SHORTEST_GLUED - 1, -1):
        if word[:size] in found.distinctive:
            name, rest, cut = word[:size], word[size:], (start, start + size)
        elif word[-size:] in found.distinctive:
            name, rest, cut = word[-size:], word[:-size], (end - size, end)
        else:
            continue
        if at in marks.names:
            # "Peterman" beside "Peter" is a name of its own, and must go whole.
            is_word = len(rest) > 2 and rest in GLUED_WORDS
        else:
            is_word = len(rest) > 1 and known[rest].is_frequent
            if not is_word and size == _SHORTEST_GLUED:
                return
        marks.add(at, found.scores[name])
        if is_word and rest not in found.scores and len(word) == end - start:
            marks.cuts[at] = cut
        return
