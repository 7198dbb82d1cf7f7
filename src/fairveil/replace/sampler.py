"""Draw the names and initials that one record gets."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import count, pairwise
from typing import NamedTuple

from fairveil.keys import Key
from fairveil.languages import Language, Pool, language_of
from fairveil.replace.grammar import SIBILANTS, Declension, all_forms, declension_of
from fairveil.replace.record import RewriteContext
from fairveil.text.words import fold

_DRAWS_PER_LENGTH = 24
_FEWEST_CHOICES = 8
_MOST_FRAGMENTS = 64
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_OTHER_SCRIPTS = re.compile(r"[\u3400-\u9fff]+|[^\W\d\x00-\u036f\u3400-\u9fff]+")
_ONLY_LETTERS = bytes(
    ord(c.lower() if c.isalpha() and c.isascii() else " ") for c in map(chr, range(256))
)
_fold_run = lru_cache(maxsize=1024)(fold)


class NameRequest(NamedTuple):
    """The stand-in wanted for the folded ``word``: its pool, first letters and ending."""

    word: str
    pool: Pool
    letters: str = ""
    ends_in_s: bool | None = None
    declension: Declension | None = None


class Sampler:
    """Hands out names that differ from each other and from every word of a record.

    If stand-ins are shared, the first choice for a label depends on nothing in the record, and
    ``clashes`` counts how often it had to be passed over.
    """

    def __init__(self, context: RewriteContext, originals: Iterable[str]) -> None:
        self.context, self.clashes = context, 0
        self.people: list[tuple[str, str]] = []
        """Each folded word of the people's old names, with its stand-in."""
        self._key = context.key("person")
        self._history = None if context.is_fresh else context.history
        distinct = list(dict.fromkeys(originals))
        self._taken = context.history.words if context.history else set()
        self._taken.update(distinct, folded_words(" ".join([each.text for each in context.record])))
        # "Annamaria" would look like a leak of "Maria", whoever gets it.
        self._fragments = [word for word in distinct[:_MOST_FRAGMENTS] if len(word) > 2]
        # In a conversation, "M. Okafor" and "T. Okafor" must not both become "F. Novak".
        earlier = self._history.names if self._history else {}
        drawn = [earlier.get(word if len(word) > 1 else f"{word}.") for word in distinct]
        self._initials = {fold(name[0]) for name in drawn if name}

    def language_of(self, word: str) -> Language:
        return language_of(word, self.context.languages)

    def gender(self, word: str) -> Pool:
        """Toss a coin for a given name whose gender is unknown or to be hidden."""
        return "female" if self._key.draw(f"gender:{word}") % 2 else "male"

    def request_for(self, word: str) -> NameRequest:
        """Ask for a stand-in by the word alone, without a title, position or pronouns."""
        language = self.language_of(word)
        entry = language.look_up(word)
        if entry.role != "given":
            return NameRequest(word, "family")
        gender = entry.gender if self.context.options.gender == "keep" else ""
        return NameRequest(word, gender or self.gender(word), self.shared_letter(word))

    def shared_letter(self, word: str) -> str:
        """Return the first letter with which "Maria" in one file fits "M. Okafor" in another."""
        if not self.context.is_shared:
            return ""
        return _shared_initial(self._key, word[0], self.language_of(word))

    def name(self, label: str, request: NameRequest) -> str:
        """Return a new name, or the one that the word had earlier in the conversation."""
        if not self._history:
            return self._draw(label, request)
        if request.word not in self._history.names:
            # A reply's "Williams' car" could not be told from a closing quotation mark.
            name = self._draw(label, request._replace(ends_in_s=bool(request.ends_in_s)))
            self._history.names[request.word] = name
        return self._history.names[request.word]

    def initial(self, label: str, letter: str) -> str:
        """Return a lower-case letter other than ``letter``, and an unused one while they last."""
        earlier = self._history.names if self._history else {}
        if f"{letter}." not in earlier:
            earlier[f"{letter}."] = self._draw_initial(label, letter)
        return earlier[f"{letter}."]

    def _draw(self, label: str, request: NameRequest) -> str:
        """When the pool runs low, the name is compounded from several."""
        language, pool = self.language_of(request.word), request.pool
        names = _choices(language, *request[1:])
        has_clashed = False
        for attempt in count():
            number, index = divmod(self._key.draw(f"name:{attempt}:{label}"), len(names))
            name = names[index]
            for _ in range(attempt // _DRAWS_PER_LENGTH):
                tails = language.pool(pool)
                number, index = divmod(number, len(tails))
                name += tails[index].lower()
            forms = [fold(name)]
            if attempt < 2 * _DRAWS_PER_LENGTH and self._is_unfit(forms[0], request, language):
                continue
            if language.declensions:
                forms = list(map(fold, all_forms(name, pool, language)))
            is_inflected = request.ends_in_s is False and forms[0] + "s" in self._taken
            if self._taken.isdisjoint(forms) and not is_inflected:
                break
            has_clashed = self.context.is_shared
        self.clashes += has_clashed
        self._taken.update(forms)
        return name

    def _draw_initial(self, label: str, letter: str) -> str:
        if new := self.shared_letter(letter):
            if new not in self._initials:
                self._initials.add(new)
                return new
            self.clashes += 1
        language = self.language_of(letter)
        others = sorted(set("".join(language.initial_groups)) - {letter})
        free = [new for new in others if new not in self._initials and new not in self._taken]
        choices = [new for new in free if new in language.usual_initials] or free or others
        new = choices[self._key.draw(f"initial:{label}") % len(choices)]
        self._initials.add(new)
        return new

    def _is_unfit(self, name: str, request: NameRequest, language: Language) -> bool:
        word = request.word
        if name[0] == word[0] or name in word or (len(word) > 2 and word in name):
            return True
        if self.context.is_shared:
            return False
        # Someone else's initial would seem to stand for this name.
        are_few = len(self._initials) < len(language.usual_initials) // 2
        is_confusing = are_few and name[0] in self._initials
        if is_confusing and request.pool != "family" and name[0] != request.letters:
            return True
        return any(fragment in name for fragment in self._fragments)


def folded_words(text: str) -> list[str]:
    """Return the folded words of ``text``, as far as a stand-in could equal them."""
    others: list[str] = []
    if not text.isascii():
        text = _NON_ASCII.sub(lambda match: _fold_run(match[0]), text)
        for run in _OTHER_SCRIPTS.findall(text):
            # Without spaces, any one or two characters may be a name.
            is_unspaced = "\u3400" <= run[0] <= "\u9fff"
            others += [*run, *map("".join, pairwise(run))] if is_unspaced else [run]
    return text.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split() + others


@cache
def _choices(
    language: Language,
    pool: Pool,
    letters: str,
    ends_in_s: bool | None,
    declension: Declension | None,
) -> Sequence[str]:
    """Return the names that fit a request. A condition that would leave too few is dropped."""
    names = language.pool(pool)

    def narrowed(fitting: list[str]) -> Sequence[str]:
        return fitting if len(fitting) >= _FEWEST_CHOICES else names

    # With the same endings, a stand-in is right even where the original's case is ambiguous.
    if declension:
        names = narrowed(
            [n for n in names if declension_of(n.lower(), pool, language) == declension]
        )
    if letters:
        names = narrowed([name for name in names if fold(name[0]) in letters])
    if ends_in_s:
        names = narrowed([name for name in names if name.endswith("s")])
    elif ends_in_s is not None:
        names = narrowed([name for name in names if not name.endswith(SIBILANTS)])
    return names


@lru_cache(maxsize=256)
def _shared_initial(key: Key, letter: str, language: Language) -> str:
    """Letters trade places within their group, so that common names have a wide choice."""
    for group in language.initial_groups:
        if letter in group:
            cycle = sorted(group, key=lambda member: key.draw(f"cycle:{member}"))
            return cycle[cycle.index(letter) - 1]
    return language.usual_initials[key.draw(f"cycle:{letter}") % len(language.usual_initials)]
