"""Find professions in a sentence."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fairveil.text.inflection import plural

_WORD = re.compile(r"\w+")


class Occurrence(NamedTuple):
    start: int
    end: int
    profession: str


class ProfessionFinder:
    """Matches whole words in any case, singular or plural. The longest profession wins."""

    def __init__(self, professions: Sequence[str]) -> None:
        forms = {plural(profession): profession for profession in professions}
        forms |= {profession: profession for profession in professions}
        self._by_first_word = defaultdict(list)
        for form in sorted(forms, key=len, reverse=True):
            words = map(re.escape, re.split(r"[ -]+", form))
            pattern = re.compile(r"[\s-]+".join(words) + r"(?!\w)", re.IGNORECASE)
            self._by_first_word[_WORD.findall(form)[0]].append((pattern, forms[form]))

    def find(self, text: str) -> list[Occurrence]:
        found: list[Occurrence] = []
        # Most sentences have none, and this tells so without a step of Python for each word.
        if self._by_first_word.keys().isdisjoint(_WORD.findall(text.lower())):
            return found
        for word in _WORD.finditer(text):
            if found and word.start() < found[-1].end:
                continue
            for pattern, profession in self._by_first_word.get(word[0].lower(), ()):
                if match := pattern.match(text, word.start()):
                    found.append(Occurrence(*match.span(), profession))
                    break
        return found
