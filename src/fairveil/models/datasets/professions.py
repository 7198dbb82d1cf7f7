"""Load the lists of professions that corpora, debiasing and audits use, and find them in text."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fairveil.errors import FairveilError
from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.cache import data_file, parsing
from fairveil.text.inflection import plural

BOLUKBASI = "bolukbasi"
_BUILT_IN = Path(__file__).with_name("professions.txt")
_WORD = re.compile(r"\w+")


def load_professions(choice: str | Path | None = None) -> tuple[str, ...]:
    """Return professions in lower case, with single spaces and without duplicates.

    ``choice`` is None for fairveil's own list, "bolukbasi" for the 303 of the GEEP paper, or a
    file with one on each line. A file that is unreadable or no such list raises `FairveilError`.
    """
    lines = _bolukbasi() if choice == BOLUKBASI else read_lines(Path(choice or _BUILT_IN))
    professions = [" ".join(line.replace("_", " ").lower().split()) for line in lines]
    for number, profession in enumerate(professions, 1):
        if profession and not _is_phrase(profession):
            raise FairveilError(
                f"Line {number} of the professions is not a word or phrase: "
                "write one profession on each line."
            )
    if not any(professions):
        raise FairveilError("The list of professions is empty: write one on each line.")
    return tuple(dict.fromkeys(filter(None, professions)))


def _is_phrase(line: str) -> bool:
    return (
        line.isprintable()
        and any(map(str.isalpha, line))
        and set(line).isdisjoint(',;"[]{}<>')  # a table or JSON, given by mistake
    )


def _bolukbasi() -> list[str]:
    """The paper states no rule, but dropping the gender-specific words gives its count."""
    with parsing("Bolukbasi's professions"):
        scored, gendered = (
            json.loads("".join(read_lines(data_file(f"professions/{name}.json"))))
            for name in ("professions", "gender_specific_full")
        )
        return [word for word, *_ in scored if word not in gendered]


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
