"""Read a cell of a column that holds names. It needs no model: all of it is a name."""

import re
from dataclasses import replace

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
    _split_at_commas(doc, language)


def _split_at_commas(doc: TaggedText, language: Language) -> None:
    """Tell "Maria Okafor, Tom Voss", who are two, from "Okafor, Maria J., Jr.", who is one."""
    lists: list[list[list[int]]] = []
    for first, last in gather_cell(doc):
        lists.append([[]])
        for at in range(first, last + 1):
            if doc.folded[at] == "," and doc.folded[at + 1] not in SUFFIXES:
                lists[-1].append([])
            elif at in doc.names:
                lists[-1][-1].append(at)
    for parts in (list(filter(None, parts)) for parts in lists):
        # Spanish has two family names before the comma: "García López, María José".
        are_whole = not language.has_two_surnames and all(
            _is_whole_name(doc, part) for part in parts
        )
        step = 1 if are_whole or len(parts) % 2 else 2
        doc.boundaries.update(part[0] for part in parts[::step])


def _is_whole_name(doc: TaggedText, words: list[int]) -> bool:
    """It has two parts, of which the last is no initial."""
    words = [at for at in words if doc.folded[at] not in PARTICLES | SUFFIXES]
    starts = [at for at in words if not doc.tokens.touches_previous(at) or at == words[0]]
    return len(starts) > 1 and len(doc.folded[words[-1]]) > 1


def gather_cell(doc: TaggedText) -> list[tuple[int, int]]:
    """Join a cell's words into one mention for each person, "Okafor, Maria" too."""
    mentions: list[tuple[int, int]] = []
    for at in sorted(doc.names):
        is_open = mentions and at not in doc.boundaries
        if is_open and _INSIDE_NAME.issuperset(doc.folded[mentions[-1][1] + 1 : at]):
            mentions[-1] = (mentions[-1][0], at)
        else:
            mentions.append((at, at))
    return mentions
