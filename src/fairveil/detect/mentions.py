"""Gather the words taken for names into whole mentions, without titles or a possessive."""

import re
from collections.abc import Iterator
from itertools import pairwise

from fairveil.detect.cells import gather_cell
from fairveil.detect.tagged_text import Link, TaggedText, Usage, listed
from fairveil.languages import Language
from fairveil.text.spans import Span
from fairveil.text.titles import ELISIONS, PARTICLES, PLAIN_TITLES, SUFFIXES, TITLES
from fairveil.text.words import is_character

Mention = tuple[int, int]  # its first and its last token

_DEITIES = listed("deities")
_GIVEN_NAME_TITLES = listed("titles_borne_as_given_names")
_RELATIVES = listed("relatives")
_CLITICS = listed("clitics")
# These end the names of files and of domains.
_EXTENSIONS = frozenset(
    "png jpg jpeg gif svg pdf docx xlsx htm html css js php aspx com org net edu gov".split()
)
_ABBREVIATION = re.compile(r"[a-z]\.[a-z]\. [A-Z]")
_SCHEMES = frozenset("mailto smtp http https sip tel cid cc bcc".split())
# Beside a name, a word needs less evidence than alone: this share of the threshold.
_NEIGHBOUR_SHARE = 0.8
_INITIAL_SHARE = 0.05


def complete_names(doc: TaggedText, threshold: float, language: Language) -> None:
    """Drop titles and clitics from ``doc.names``, and add the parts that a name is missing."""
    doc.names = {at for at in doc.names if not _is_no_name(doc, at, language)}
    for seed in sorted(doc.names):
        for step in (-1, 1):
            at = seed
            while (found := doc.neighbour(at, step)) and found[0] not in doc.names:
                at, link = found
                if _is_no_name(doc, at, language) or not _belongs(doc, at, link, step, threshold):
                    break
                doc.names.add(at)


def gather(doc: TaggedText) -> list[Mention]:
    """Join neighbouring name words, in order."""
    mentions: list[Mention] = []
    for at in sorted(doc.names):
        if mentions and _joins(doc, mentions[-1], at):
            mentions[-1] = (mentions[-1][0], at)
        else:
            mentions.append((at, at))
    return mentions


def _split_people(doc: TaggedText, mention: Mention) -> Iterator[Mention]:
    """Split "Maria Okafor Tom Voss" where a given name follows a given name and a surname."""
    first, last = mention
    if last - first < 3:
        yield mention
        return
    parts = [
        at
        for at in doc.words(first, last)
        if at == first or not doc.tokens.touches_previous(at)
        if len(doc.folded[at]) > 1 or is_character(doc.folded[at])
        if doc.folded[at] not in PARTICLES and doc.folded[at] not in SUFFIXES
    ]
    if parts and is_character(doc.folded[first]):
        sizes = [b - a for a, b in pairwise([*parts, last + 1])]
        is_list = min(sizes) > 1 and sum(sizes) > 5 and doc.folded[first] > "\u4dff"
        openers = parts[1:] if is_list else []
    else:
        openers = list(_given_names(doc, parts)) if len(parts) > 3 else []
    for start, stop in pairwise([first, *openers, last + 1]):
        yield start, max(doc.words(start, stop - 1), default=stop - 1)


def _given_names(doc: TaggedText, parts: list[int]) -> Iterator[int]:
    facts = [doc.word(at) for at in parts]
    leanings, opener = [word.given - word.surname for word in facts], 0
    for index in range(2, len(parts) - 1):
        is_turn = leanings[index - 1] <= 0 < leanings[index]
        if is_turn and index - opener > 1 and doc.folded[parts[index] - 1] not in PARTICLES:
            opener = index
            yield parts[index]


def name_spans(doc: TaggedText, language: Language) -> list[Span]:
    """Return one span for each mention of a person."""
    if doc.is_name_cell:
        return [_to_span(doc, mention) for mention in gather_cell(doc, language)]
    return [_to_span(doc, one) for run in gather(doc) for one in _split_people(doc, run)]


def _to_span(doc: TaggedText, mention: Mention) -> Span:
    first, last = mention
    start = doc.cuts[first][0] if first in doc.cuts else doc.tokens.starts[first]
    end = doc.cuts[last][1] if last in doc.cuts else doc.tokens.ends[last]
    return Span(start, end, score=round(max(doc.scores[first], doc.scores[last]), 4))


def _joins(doc: TaggedText, mention: Mention, at: int) -> bool:
    first, last = mention
    tokens, before = doc.tokens, doc.neighbour(at, -1)
    if not before or before[0] != last:
        return False
    if doc.cuts.get(last, (0, tokens.ends[last]))[1] < tokens.ends[last]:
        return False
    if doc.cuts.get(at, (tokens.starts[at], 0))[0] > tokens.starts[at]:
        return False
    if before[1] is not Link.LINE_BREAK:
        return True
    # A wrapped line may part a name. A list has its names at the start of each line.
    return first == last and first > 0 and doc.folded[first - 1] != "\n"


def _is_no_name(doc: TaggedText, at: int, language: Language) -> bool:
    word, form = doc.folded[at], doc.tokens.forms[at]
    if is_character(form):
        pairs = (doc.folded[at : at + 2], doc.folded[max(0, at - 1) : at + 1])
        return any(len(pair) == 2 and "".join(pair) in PLAIN_TITLES for pair in pairs)
    if word in PLAIN_TITLES or word in _DEITIES or form == "NaN":
        return True
    if word in _RELATIVES and form.islower():
        # Capitalised, some of these are given names.
        return at + 1 in doc.names and doc.tokens.forms[at + 1].istitle()
    if word in _EXTENSIONS and doc.tokens.touches_previous(at) and doc.folded[at - 1] == ".":
        return True
    if _ends_abbreviation(doc, at):
        return True
    if word in _SCHEMES and doc.folded[at + 1 : at + 2] == [":"]:
        return True
    if word in TITLES:
        opens_name = at + 1 in doc.names and at - 1 not in doc.names
        if word not in _GIVEN_NAME_TITLES and opens_name:
            return True
        return len(word) <= 4 and at - 1 not in doc.names and _precedes_name(doc, at, ".")
    if word in _CLITICS and doc.tokens.touches_previous(at):
        previous = doc.tokens.forms[at - 1]
        # An opening quotation mark is no apostrophe: 'S. Okafor'.
        is_quoted = (
            not doc.tokens.touches_previous(at - 1)
            and form.isupper()
            and _precedes_name(doc, at, ".")
        )
        if (previous in ("'", "’", "`") and not is_quoted) or (form == "s" and previous.isupper()):
            return True
    if word in ELISIONS or word in language.local_titles:
        before = doc.neighbour(at, -1)
        if before and before[0] in doc.names:
            return False
        if word in language.local_titles and doc.folded[at + 1 : at + 2] != ["'"]:
            return _precedes_name(doc, at, ".") or at + 1 in doc.names
        return (word in language.elisions or form.islower()) and _precedes_name(doc, at, "'")
    return False


def _ends_abbreviation(doc: TaggedText, at: int) -> bool:
    """The last letter of "i.e." or "t.a.v." is no initial of the capitalised name after it."""
    if len(doc.folded[at]) > 1 or at < 2 or at - 2 in doc.names:
        return False
    return bool(_ABBREVIATION.match(doc.tokens.text, doc.tokens.starts[at - 2]))


def _precedes_name(doc: TaggedText, at: int, mark: str) -> bool:
    return doc.folded[at + 1 : at + 2] == [mark] and at + 2 in doc.names


def _belongs(doc: TaggedText, at: int, link: Link, step: int, threshold: float) -> bool:
    """Tell whether the word at ``at``, reached by ``step`` over ``link``, is part of the name."""
    word, form, score = doc.folded[at], doc.tokens.forms[at], doc.scores[at]
    if score > _NEIGHBOUR_SHARE * threshold:
        return True
    if is_character(form):
        return False
    is_unusual = doc.usage[at] < Usage.ORDINARY and word not in TITLES
    if link is Link.APOSTROPHE:
        return len(word) == 1 or is_unusual
    if link is Link.GLUE:
        # "Ja" of "JaMarcus" belongs; "Friday" of "BlairFriday" has only lost its line end.
        is_prefix = len(word) in (2, 3) and doc.usage[at] < Usage.FREQUENT
        return word not in TITLES and (is_prefix or doc.usage[at] == Usage.UNKNOWN)
    if link is Link.HYPHEN:
        return (is_unusual and form.istitle()) or (step < 0 and word in PARTICLES)
    if len(word) == 1:
        is_initial = form.isupper() and doc.folded[at + 1 : at + 2] == ["."]
        return is_initial and score > _INITIAL_SHARE * threshold
    return link is Link.SPACE and word in PARTICLES and _particles_lead_on(doc, at, step)


def _particles_lead_on(doc: TaggedText, at: int, step: int) -> bool:
    """Particles belong between two parts of a name, where the evidence is not against them."""
    for _ in range(2):
        found = doc.neighbour(at, step)
        if not found or doc.scores[at] < 0.02:
            return False
        at = found[0]
        if at in doc.names or doc.folded[at] not in PARTICLES:
            break
    return at in doc.names
