"""Read a cell of a column that holds names. It needs no model: all of it is a name."""

import re
from dataclasses import replace

from fairveil.detect.marks import Marks
from fairveil.detect.mentions import Mention
from fairveil.detect.vocabulary import Vocabulary
from fairveil.detect.word_lists import listed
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


def with_implied_role(field: Segment, known: Vocabulary) -> Segment:
    """Take "Will Hope" under "Requester" for a name cell, but not "C-1029" or "Billing Team"."""
    if field.role or PERSON not in field.label.kinds or len(field.text) > _LONGEST_NAME:
        return field
    words = [word for word in re.split(r"[\s,.]+", field.text) if word and word not in PARTICLES]
    folded = [fold(word) for word in words if len(word) > 1]
    is_shaped = 0 < len(folded) <= len(words) <= 4 and _FIRMS.isdisjoint(folded)
    if not (is_shaped and all(re.sub("['’-]", "", word).isalpha() for word in words)):
        return field
    facts = [known[word] for word in folded]
    is_name = all(word.is_usual_name or not word.is_ordinary for word in facts)
    # A reply may be "Bien sûr", and one word a team or a program.
    if len(words) == 1 or field.label.is_question or not all(w[0].isupper() for w in words):
        is_name &= any(word.is_only_a_name for word in facts) and _FUNCTION_WORDS.isdisjoint(folded)
        is_name &= not any(word.is_frequent for word in facts)
    return replace(field, role="full") if is_name else field


def mark_cell(marks: Marks, language: Language) -> None:
    """Take every word for a name, apart from the titles in front."""
    marks.is_name_cell = True
    text = marks.tokens.text
    if text.strip() in _MISSING or text.strip().lower() in _NOBODY:
        return
    # An address's domain is left to the search for repeats.
    domains = {at for match in _DOMAIN.finditer(text) for at in range(*match.span())}
    starts = marks.tokens.starts
    words = [at for at in marks.words(0, len(starts) - 1) if starts[at] not in domains]
    opens_name = True
    for at in words:
        word = marks.folded[at]
        if at != words[-1] and at != words[0] and word in _BETWEEN_PEOPLE:
            opens_name = True
        elif at == words[-1] or not opens_name or not _is_title(word, language):
            opens_name = False
            marks.add(at, 1.0)
    _part_at_commas(marks, language)


def _part_at_commas(marks: Marks, language: Language) -> None:
    """Tell "Maria Okafor, Tom Voss", who are two, from "Okafor, Maria J., Jr.", who is one."""
    lists: list[list[list[int]]] = []
    for first, last in gather_cell(marks):
        lists.append([[]])
        for at in range(first, last + 1):
            if marks.folded[at] == "," and marks.folded[at + 1] not in SUFFIXES:
                lists[-1].append([])
            elif at in marks.names:
                lists[-1][-1].append(at)
    for parts in (list(filter(None, parts)) for parts in lists):
        # Spanish has two family names before the comma: "García López, María José".
        are_whole = not language.has_two_surnames and all(
            _is_whole_name(marks, part) for part in parts
        )
        step = 1 if are_whole or len(parts) % 2 else 2
        marks.partings.update(part[0] for part in parts[::step])


def _is_whole_name(marks: Marks, words: list[int]) -> bool:
    """It has two parts, of which the last is no initial."""
    words = [at for at in words if marks.folded[at] not in PARTICLES | SUFFIXES]
    starts = [at for at in words if not marks.tokens.touches_previous(at) or at == words[0]]
    return len(starts) > 1 and len(marks.folded[words[-1]]) > 1


def gather_cell(marks: Marks) -> list[Mention]:
    """Join a cell's words into one mention for each person, "Okafor, Maria" too."""
    mentions: list[Mention] = []
    for at in sorted(marks.names):
        is_open = mentions and at not in marks.partings
        if is_open and _INSIDE_NAME.issuperset(marks.folded[mentions[-1][1] + 1 : at]):
            mentions[-1] = (mentions[-1][0], at)
        else:
            mentions.append((at, at))
    return mentions


def _is_title(word: str, language: Language) -> bool:
    return word in PLAIN_TITLES or word in language.local_titles
