"""Settle the cells that need no model: names, plain identifiers and words of a vocabulary."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from fairveil.detect.entity_types import IDENTIFIER_TYPES
from fairveil.detect.tagged_text import TaggedText, WordCache, listed
from fairveil.io.columns.labels import (
    DATE_PART,
    beside,
    column_content,
    hides_date_parts,
    is_date_part,
    refers_to_person,
)
from fairveil.kinds.dates import date_pieces, month_numbers
from fairveil.kinds.username import is_someone
from fairveil.languages import Language
from fairveil.text import spans
from fairveil.text.code import machine_tokens
from fairveil.text.document import DATABASE_LOGIN, OTHER, Label, Segment
from fairveil.text.spans import ORGANISATION, PERSON, PERSON_KEY, PLACE, Span
from fairveil.text.titles import PARTICLES, PLAIN_TITLES, SUFFIXES
from fairveil.text.words import fold

# As exports write a missing value. "Null" and "Nan" are names.
_MISSING = frozenset(("NULL", "null", "NaN", "nan", "None", "NA", "N/A", "n/a", "#N/A", "\\N"))
_NOBODY = listed("nobody")
_DOMAIN = re.compile(r"(?<=\w)@[\w-]+(?:\.[\w-]+)+")
_BETWEEN_PEOPLE = listed("between_people")
_INSIDE_NAME = frozenset((",", ".", "-", "'", "·", "・"))
CALENDAR = listed("calendar")
# Words of schemas and of folders, which the tagger takes for names.
USUAL_WORDS = frozenset(
    """annot card coref corps dev eval iban lang libelle max meta min shard siren siret
    string uuid val brouillons corbeille envoyes""".split()
)
_FIRMS = listed("firms")
_FUNCTION_WORDS = listed("function_words")
_BESIDE_NAMES = PARTICLES | PLAIN_TITLES | SUFFIXES | _BETWEEN_PEOPLE
_LONGEST_NAME, _LONGEST_ACCOUNT = 60, 20
VOCABULARIES = (PLACE, ORGANISATION, "product", "category")
"""What `column_content` says of the columns in which no names are sought."""
_LETTERS = re.compile(r"[^\W\d_]+")
_NOT_A_NAME = re.compile(r"[@\n:;\\]|^[/~]|['’]s [a-z]|(?:\S+ ){7}")
_LINKS = PARTICLES | {"and", "the", "upon", "sur", "les", "der"}
# As log2 of a count of people: "Will" and "Hope" may be meant as names.
COMMON_GIVEN_NAME = 13
# One digit may be a flag.
_KEY = re.compile(r"[UW][A-Z0-9]{8,}|(?:[A-Z]{1,4}[-_]?)?\d{2,}")


def _digits(fewest: int, most: int, letters: str = "A-Za-z") -> re.Pattern[str]:
    """Match a code with so many digits, and no word. Amounts and dates are none."""
    other = r"(?!\d+[.,]\d\d?$|\d{4}-\d\d-\d\d$|.*[a-z]{3})"
    return re.compile(
        rf"{other}(?:[{letters} ()+./-]{{0,6}}\d){{{fewest},{most}}}[{letters} ]{{0,3}}"
    )


# Under its label, a cell of this shape is all of that kind. Any other is scanned.
_SHAPES = {
    spans.PHONE: _digits(7, 15, letters=""),
    spans.CARD: _digits(12, 19),
    spans.NATIONAL_ID: _digits(6, 18),
    spans.ACCOUNT: _digits(5, 24),
    spans.BIRTH_DATE: re.compile(
        r"[1-9]\d?|0[1-9]|(?:19|20)\d\d(?:[-./]?\d\d){0,2}|(?:\d\d?[-./]){2}\d{2,4}"
    ),
    spans.AGE: re.compile(r"1?\d\d?(?:\.\d+)?"),
    # Other dates show by their form.
    spans.DATE: re.compile(r"(?:19|20)\d{6}|1\d{9}(?:\d{3})?"),
    spans.SECRET: re.compile(r"(?=.*[^\W_])(?=.*[^A-Za-z ])\S{3,}"),
    spans.COORDINATES: re.compile(r"(?:[-+]?(?:1[0-7]\d|\d\d?)[.,]\d{3,}(?:, ?|$)){1,2}"),
    spans.DEVICE_ID: re.compile(r"(?=.*\d)[\w:.-]{5,}"),
    spans.VEHICLE_ID: re.compile(r"(?=.*\d)(?!.*[a-z]{4})[\w -]{4,17}"),
    PERSON_KEY: re.compile(r"(?!(?:-1|0)(?:\.0)?$)(?=.*[^A-Za-z]|.{5})[\w.:|#/+=-]+"),
}
_LABEL_FIRST = {(PERSON_KEY, spans.ACCOUNT), (spans.DATE, spans.BIRTH_DATE)}
_SHORT_PART = re.compile(r"(?=.*\d)[A-Z\d][A-Z\d -]{2,9}")
# A value that goes on, as "12345-AB" does, is left to the models.
_PAIR = re.compile(
    r"(?<![\w-])([A-Za-z][\w-]{1,31}+)[=:][\"']?([A-Z]{0,3}\d[\d/-]{1,22}\d)(?![\w:]|[-./]\w| \d)"
)


def settle_cells(
    record: Sequence[Segment], kinds: Container[str], lexicon: WordCache
) -> Iterator[Segment]:
    """Yield the segments, with a whole label for each that its heading and its shape settle."""
    names = (each.text for each in record if each.role in ("full", "family"))
    surnames = {word for name in names for word in _folded_words(name)[-1:]}
    for segment in record:
        content = column_content(segment.column)
        # "Baker Consulting" and "Baker's refund" give the row's person away.
        words = _folded_words(segment.text) if content in (ORGANISATION, "category") else []
        if not surnames.isdisjoint(words) and (words[1:] or content == ORGANISATION):
            content = ""
        if (content, segment.label.kind) in _LABEL_FIRST:
            segment = settled(segment, "", kinds, lexicon)
            # The "account_id" of a person is her key, unless it has an account's shape.
            content = (
                content if content == PERSON_KEY and len(segment.text) > _LONGEST_ACCOUNT else ""
            )
        yield settled(segment, content, kinds, lexicon)


def settled(segment: Segment, content: str, kinds: Container[str], lexicon: WordCache) -> Segment:
    """Return ``segment`` with a whole label, if it fits its label or its column's ``content``."""
    label, text = segment.label, segment.text.strip()
    is_open = not (label.is_identifier or label.is_whole or segment.option or segment.is_label)
    is_part = label == DATE_PART or (is_open and is_date_part(segment.column, kinds))
    if is_part and is_day_or_month(text):
        kind = spans.DATE if hides_date_parts(kinds) else OTHER
        return replace(segment, label=Label((kind,), is_whole=True))
    if not (content or label.kinds) or not 0 < len(text) <= 2 * _LONGEST_NAME or text in _MISSING:
        return segment
    if segment.role or segment.option == "text" or label.is_whole or label.is_question:
        return segment
    # "postgres" and "shop_reader" are nobody.
    if segment.column == DATABASE_LOGIN and (not is_someone(text) or is_category(text, lexicon)):
        kind = OTHER
    elif content in VOCABULARIES and not label.is_identifier:
        is_word = is_category(text, lexicon) if content == "category" else _is_name(text, content)
        kind = (content if content in kinds else OTHER) if is_word else ""
    else:
        kind = content if content in _SHAPES else label.kind
        if refers_to_person(segment.column) and _KEY.fullmatch(text) and PERSON_KEY in kinds:
            kind = PERSON_KEY
        shape = _SHORT_PART if label.is_partial else _SHAPES.get(kind)
        is_token = kind == label.kind != spans.BIRTH_DATE and machine_tokens(text)
        is_month = kind == spans.BIRTH_DATE and text.isalpha() and date_pieces(text)
        fits = is_month or (shape and shape.fullmatch(text) and not is_token)
        kind = kind if fits and kind in kinds else ""
    return replace(segment, label=Label((kind,), is_whole=True)) if kind else segment


def find_pairs(text: str, kinds: Container[str], lexicon: WordCache) -> Iterator[Span]:
    """Yield the codes in pairs such as "pin=4471" that would be settled as cells."""
    for pair in _PAIR.finditer(text) if "=" in text or ":" in text else ():
        label = settled(beside(pair[1], Segment("", pair[2])), "", kinds, lexicon).label
        if label.is_whole and label.kind in IDENTIFIER_TYPES:
            yield Span(*pair.span(2), label.kind, 0.9)


def is_day_or_month(text: str) -> bool:
    return bool(re.fullmatch(r"[0-3]?\d(?:\.0)?", text)) or fold(text) in month_numbers()


def is_category(text: str, lexicon: WordCache) -> bool:
    """Tell whether ``text`` is a few ordinary words, unlike "Mr Black" and "ask Will"."""
    forms = [form for form in _LETTERS.findall(text) if fold(form) not in CALENDAR]
    if len(forms) > 4 or re.search(r"\d{3}", text) or _opens_with_title(text):
        return False
    words = {form: lexicon[fold(form)] for form in forms if len(form) > 2}
    is_given = any(w.given >= COMMON_GIVEN_NAME and not form.islower() for form, w in words.items())
    return not is_given and all(word.is_ordinary for word in words.values())


def _is_name(text: str, content: str) -> bool:
    """Tell the town "Stoke upon Trent" from "moved in with Maria", and from "12 Mill Lane"."""
    words = text.split()
    has_verb = any(w.isalpha() and w.islower() and w[2:] and w not in _LINKS for w in words)
    is_sentence = has_verb and (len(words) > 2 or not text.islower())
    has_number = words[1:] and re.search(r"\d" if content == PLACE else r"\d{5}|^\d+ ", text)
    return not (is_sentence or has_number or _opens_with_title(text) or _NOT_A_NAME.search(text))


def _opens_with_title(text: str) -> bool:
    first, *rest = _folded_words(text) or [""]
    return bool(rest) and first in PLAIN_TITLES


def _folded_words(text: str) -> list[str]:
    return _LETTERS.findall(fold(text))


def is_name_shaped(text: str, lexicon: WordCache) -> bool:
    """In a column of names, tell "Summer Day" from "Call Maria" and from "Acme Inc"."""
    words = _folded_words(text)
    if not 0 < len(words) <= 6 or re.search(r"[\d@]", text) or not _FIRMS.isdisjoint(words):
        return False
    facts = [lexicon[w] for w in words if len(w) > 1 and w not in _BESIDE_NAMES]
    if any(word.is_frequent and not word.is_usual_name for word in facts):
        return False
    return not all(w.is_ordinary for w in facts) or all(w.given or w.surname for w in facts)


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
    for before, at in pairwise([0, *sorted(doc.names)]):
        if not lists or not _INSIDE_NAME.issuperset(doc.folded[before + 1 : at]):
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
