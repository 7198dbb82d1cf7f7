"""Read a cell of a column that holds names. It needs no model: all of it is a name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from fairveil.detect.tagged_text import TaggedText, WordCache, listed
from fairveil.languages import Language
from fairveil.text.document import Segment
from fairveil.text.spans import PERSON
from fairveil.text.titles import PARTICLES, PLAIN_TITLES, SUFFIXES
from fairveil.text.words import fold

# As exports write a missing value. "Null" and "Nan" are names.
_MISSING = frozenset(("NULL", "null", "NaN", "nan", "None", "NA", "N/A", "n/a", "#N/A", "\\N"))
_NOBODY = listed("nobody")
_DOMAIN = re.compile(r"(?<=\w)@[\w-]+(?:\.[\w-]+)+")
_BETWEEN_PEOPLE = listed("between_people")
_INSIDE_NAME = frozenset((",", ".", "-", "'", "·", "・"))
_FIRMS = listed("firms")
_FUNCTION_WORDS = listed("function_words")
_LONGEST_NAME = 60


def with_implied_role(segment: Segment, lexicon: WordCache) -> Segment:
    """Take "Will Hope" under "Requester" for a name cell, but not "C-1029" or "Billing Team"."""
    if segment.role or PERSON not in segment.label.kinds or len(segment.text) > _LONGEST_NAME:
        return segment
    words = [word for word in re.split(r"[\s,.]+", segment.text) if word and word not in PARTICLES]
    folded = [fold(word) for word in words if len(word) > 1]
    is_shaped = 0 < len(folded) <= len(words) <= 4 and _FIRMS.isdisjoint(folded)
    if not (is_shaped and all(re.sub("['’-]", "", word).isalpha() for word in words)):
        return segment
    facts = [lexicon[word] for word in folded]
    is_name = all(word.is_usual_name or not word.is_ordinary for word in facts)
    # A reply may be "Bien sûr", and one word a team or a program.
    if len(words) == 1 or segment.label.is_question or not all(w[0].isupper() for w in words):
        is_name &= any(word.is_only_a_name for word in facts) and _FUNCTION_WORDS.isdisjoint(folded)
        is_name &= not any(word.is_frequent for word in facts)
    return replace(segment, role="full") if is_name else segment


def mark_cell(doc: TaggedText, language: Language) -> None:
    """Take every word for a name, apart from the titles in front."""
    doc.is_name_cell = True
    text = doc.tokens.text
    if text.strip() in _MISSING or text.strip().lower() in _NOBODY:
        return
    # An address's domain is left to the search for repeats.
    domains = {at for match in _DOMAIN.finditer(text) for at in range(*match.span())}
    starts = doc.tokens.starts
    words = [at for at in doc.words(0, len(starts) - 1) if starts[at] not in domains]
    opens_name = True
    for at in words:
        word = doc.folded[at]
        is_title = word in PLAIN_TITLES or word in language.local_titles
        if at != words[-1] and at != words[0] and word in _BETWEEN_PEOPLE:
            opens_name = True
        elif at == words[-1] or not opens_name or not is_title:
            opens_name = False
            doc.add(at, 1.0)


def gather_cell(doc: TaggedText, language: Language) -> Iterator[tuple[int, int]]:
    """Yield the first and the last token of each person in a name cell.

    "Maria Okafor, Tom Voss" are two, and "Okafor, Maria J., Jr." is one.
    """
    lists: list[list[list[int]]] = []
    for before, at in pairwise([None, *sorted(doc.names)]):
        if before is None or not _INSIDE_NAME.issuperset(doc.folded[before + 1 : at]):
            lists.append([[]])
        elif "," in doc.folded[before + 1 : at] and doc.folded[at] not in SUFFIXES:
            lists[-1].append([])
        lists[-1][-1].append(at)
    for parts in lists:
        # Spanish has two family names before the comma: "García López, María José".
        are_whole = not language.has_two_surnames and all(_is_whole(doc, part) for part in parts)
        step = 1 if are_whole or len(parts) % 2 else 2
        for first in range(0, len(parts), step):
            yield parts[first][0], parts[first + step - 1][-1]


def _is_whole(doc: TaggedText, words: list[int]) -> bool:
    """Tell whether a name has two parts, of which the last is no initial."""
    words = [at for at in words if doc.folded[at] not in PARTICLES | SUFFIXES]
    starts = [at for at in words if not doc.tokens.touches_previous(at) or at == words[0]]
    return len(starts) > 1 and len(doc.folded[words[-1]]) > 1
