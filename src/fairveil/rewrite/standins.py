"""Draw the names and initials that one record gets."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from fairveil.keys import Key
from fairveil.rewrite.pool import Kind, fitting, pool
from fairveil.rewrite.record import Marked
from fairveil.text.words import fold

# Letters that begin about equally many given names. Under dataset scope they trade places within
# their group, so that common names have a wide choice.
_LETTER_GROUPS = ("abcdejlmrs", "fghiknptvw", "oquxyz")
_USUAL_LETTERS = "abcdefgjlmnrst"
_ALPHABET = "".join(sorted("".join(_LETTER_GROUPS)))
_DRAWS_PER_LENGTH = 24
_MOST_FRAGMENTS = 64
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_ONLY_LETTERS = bytes(
    ord(c.lower() if c.isalpha() and c.isascii() else " ") for c in map(chr, range(256))
)
_fold_run = lru_cache(maxsize=1024)(fold)


class Wish(NamedTuple):
    """The stand-in wanted for the folded ``word``: its kind, first letters and ending."""

    word: str
    kind: Kind
    letters: str = ""
    ends_in_s: bool | None = None


class StandIns:
    """Hands out names that differ from each other and from every word of a record.

    If ``is_shared``, the first choice for a label depends on nothing in the record, and
    ``clashes`` counts how often it had to be passed over.
    """

    def __init__(
        self,
        record: Sequence[Marked],
        originals: Iterable[str],
        key: Key,
        locale: str,
        *,
        is_shared: bool,
    ) -> None:
        self.clashes = 0
        self._key = key
        self._locale = locale
        self._is_shared = is_shared
        distinct = list(dict.fromkeys(originals))
        self._taken = {*distinct, *_plain_words(" ".join([field.text for field in record]))}
        # "Annamaria" would look like a leak of "Maria", whoever gets it.
        self._fragments = [word for word in distinct[:_MOST_FRAGMENTS] if len(word) > 2]
        self._initials: set[str] = set()

    def gender(self, word: str) -> Kind:
        """Toss a coin for a given name whose gender is unknown or to be hidden."""
        return "female" if self._key.draw(f"gender:{word}") % 2 else "male"

    def name(self, label: str, wish: Wish) -> str:
        """Return a new name. When the pool runs low, it is compounded from several."""
        names = fitting(self._locale, wish.kind, wish.letters, wish.ends_in_s)
        has_clashed = False
        for attempt in count():
            number, index = divmod(self._key.draw(f"name:{attempt}:{label}"), len(names))
            name = names[index]
            for _ in range(attempt // _DRAWS_PER_LENGTH):
                tails = pool(self._locale, wish.kind)
                number, index = divmod(number, len(tails))
                name += tails[index].lower()
            folded = fold(name)
            if attempt < 2 * _DRAWS_PER_LENGTH and self._is_unfit(folded, wish):
                continue
            is_inflected = wish.ends_in_s is False and folded + "s" in self._taken
            if folded not in self._taken and not is_inflected:
                break
            has_clashed = self._is_shared
        self.clashes += has_clashed
        self._taken.add(folded)
        return name

    def initial(self, label: str, letter: str) -> str:
        """Return a lower-case letter other than ``letter``, and an unused one while they last."""
        if self._is_shared:
            new = shared_initial(self._key, letter)
            if new not in self._initials:
                self._initials.add(new)
                return new
            self.clashes += 1
        others = _ALPHABET.replace(letter, "")
        free = [new for new in others if new not in self._initials and new not in self._taken]
        choices = [new for new in free if new in _USUAL_LETTERS] or free or others
        new = choices[self._key.draw(f"initial:{label}") % len(choices)]
        self._initials.add(new)
        return new

    def _is_unfit(self, name: str, wish: Wish) -> bool:
        word = wish.word
        if name[0] == word[0] or name in word or (len(word) > 2 and word in name):
            return True
        if self._is_shared:
            return False
        # Someone else's initial would seem to stand for this name.
        is_confusing = name[0] in self._initials and len(self._initials) < len(_USUAL_LETTERS) // 2
        if is_confusing and wish.kind != "family" and name[0] != wish.letters:
            return True
        return any(fragment in name for fragment in self._fragments)


def _plain_words(text: str) -> list[str]:
    """Return the folded words of ``text``, as far as a stand-in could equal them."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda match: _fold_run(match[0]), text)
    return text.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()


@lru_cache(maxsize=256)
def shared_initial(key: Key, letter: str) -> str:
    """Return the letter that takes the place of ``letter`` in every record."""
    for group in _LETTER_GROUPS:
        if letter in group:
            cycle = sorted(group, key=lambda member: key.draw(f"cycle:{member}"))
            return cycle[cycle.index(letter) - 1]
    return _USUAL_LETTERS[key.draw(f"cycle:{letter}") % len(_USUAL_LETTERS)]
