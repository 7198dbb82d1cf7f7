"""Judge each column of a file from its first rows: one kind, a vocabulary, or text.

A heading needs no profile, and `detect.cells` reads it. This adds what only the content tells.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, compress, product, takewhile
from pathlib import PurePath
from typing import Literal, NamedTuple

import numpy as np
import regex

from fairveil.detect.cells import (
    CALENDAR,
    COMMON_GIVEN_NAME,
    USUAL_WORDS,
    VOCABULARIES,
    is_category,
    is_name_shaped,
    settled,
)
from fairveil.detect.finder import Finder
from fairveil.detect.tagging import score_values
from fairveil.io.columns.label_words import label_words, meanings_of
from fairveil.io.columns.labels import (
    LIKELY_BIRTH_DATE,
    classify,
    classify_column,
    column_content,
    is_date_part,
    labelled,
    refers_to_person,
)
from fairveil.io.columns.places import place_of
from fairveil.text import spans
from fairveil.text.document import OTHER, Document, Label, Segment
from fairveil.text.spans import ACCOUNT, BIRTH_DATE, ORGANISATION, PERSON, PERSON_KEY, PLACE
from fairveil.text.words import fold

SAMPLED_ROWS = 2_000
_SAMPLED_CHARACTERS = 2_000_000
_MOST_COLUMNS = 500
_WORDS_JUDGED, _NUMBERS_JUDGED = 300, 20
_LONGEST_VALUE = 60
_MOST, _LIKELY, _SOME, _FEW = 0.7, 0.5, 1 / 3, 0.1
# As log2 of a count of people.
_COMMON_SURNAME = 16
_CHECKED_KINDS = (spans.CARD, spans.IBAN, spans.NATIONAL_ID)
_WORDS = regex.compile(r"\p{L}{2,}")
_HAS_NUMBER = regex.compile(r"@|(?:\d\D{0,2}){4}")
_STREET = regex.compile(r"\d+\w? \p{L}")
_PHONE_LIKE = regex.compile(r"(?:\d\W{0,2}){5}|(?:\S+ ){6}")
# Beside people's names and under no heading. Unix times begin with 1.
_UNHEADED = {
    ACCOUNT: re.compile(r"(?!1\d{9}(?:\d{3})?$)(?:[A-Z]{1,3}-?|\d\d)\d{5,}"),
    BIRTH_DATE: LIKELY_BIRTH_DATE,
}
Reason = Literal["heading", "content", "option"]


class ColumnDecision(NamedTuple):
    """``kind`` is a kind of identifier, "text", or a vocabulary such as "category" or "place"."""

    column: str
    kind: str
    action: Literal["replace", "scan", "keep", "drop"]
    reason: Reason


@dataclass(frozen=True, slots=True)
class Profile:
    """``kinds`` has the columns that their content gave away, and ``kept`` their vocabularies."""

    kinds: Mapping[str, str]
    kept: Mapping[str, frozenset[str]]
    decisions: tuple[ColumnDecision, ...]

    def apply(self, segment: Segment, finder: Finder) -> Segment:
        column = place_of(segment.column).path
        if not (column in self.kinds or column in self.kept) or not _is_open(segment):
            return segment
        kind = self.kinds.get(column)
        if segment.text in self.kept.get(column, ()):
            return replace(segment, label=Label((OTHER,), is_whole=True))
        if kind == PERSON:
            is_name = is_name_shaped(segment.text, finder.lexicon)
            return replace(segment, role="full") if is_name else segment
        if kind in (PLACE, PERSON_KEY):
            return settled(segment, kind, finder.kinds, finder.lexicon)
        return replace(segment, label=Label((kind,))) if kind else segment


def profiled(
    documents: Iterable[Document], finder: Finder, *, numbers_are_keys: bool
) -> tuple[Profile, Iterator[Document]]:
    """Return the profile of the first ``documents``, and all of them with their cells labelled.

    If ``numbers_are_keys``, a "member_no" is replaced one to one, and not as an account.
    """
    documents, head, characters = iter(documents), [], 0
    for document in documents:
        head.append(document)
        characters += document.size()
        if len(head) >= SAMPLED_ROWS or characters >= _SAMPLED_CHARACTERS:
            break
    cells: dict[str, list[Segment]] = defaultdict(list)
    for segment in (each for document in head for each in labelled(document.segments)):
        column = place_of(segment.column).path
        if not segment.is_label and (column in cells or len(cells) < _MOST_COLUMNS):
            cells[column].append(segment)
    profile = _judge(cells, finder, numbers_are_keys)

    def applied(document: Document) -> Document:
        if profile.kinds or profile.kept:
            document.segments = [profile.apply(each, finder) for each in document.segments]
        return document

    return profile, map(applied, chain(iter(head), documents))


def people_tables(kinds: Mapping[str, set[str]]) -> frozenset[str]:
    """Given the kinds of each file's columns, return the file that the keys of people point into.

    It is the only one that has names and no such keys, unless it is of orders or the like.
    """
    tables = [
        name
        for name, own in kinds.items()
        if PERSON in own and PERSON_KEY not in own and classify(PurePath(name).stem).kind != OTHER
    ]
    has_keys = any(PERSON_KEY in own for own in kinds.values())
    return frozenset(tables if has_keys and len(tables) == 1 else ())


def is_prose(column: str) -> bool:
    """Tell whether a heading is like "text" or "message"."""
    return any("prose" in meanings_of(word) for word in label_words(column)[-1:])


def _is_open(segment: Segment) -> bool:
    """Tell whether nothing but its heading has spoken of a cell."""
    if segment.role or segment.is_label or segment.annotation or segment.option:
        return False
    return not segment.label.kinds or segment.label == classify_column(
        place_of(segment.column).path
    )


def _judge(cells: Mapping[str, list[Segment]], finder: Finder, numbers_are_keys: bool) -> Profile:
    decisions = {column: _by_heading(column, own[0], finder) for column, own in cells.items()}
    counted = {c: Counter(s.text for s in own if _is_open(s)) for c, own in cells.items()}
    kinds, kept = {}, {}
    for column, counts in counted.items():
        kind = decisions[column].kind
        # "contact" may head names or addresses as well.
        if kind == spans.PHONE and counts and not any(map(_PHONE_LIKE.search, counts)):
            decisions[column] = ColumnDecision(column, kind := "text", "scan", "content")
        if kind == ACCOUNT and numbers_are_keys and column_content(column) == PERSON_KEY:
            kinds[column] = PERSON_KEY
        elif kind in ("text", "category") and counts.total() > 1 and not is_prose(column):
            found = _kind_of_numbers(column, counts, finder) or _kind_of_words(
                column, counts, finder
            )
            if isinstance(found, str):
                kinds[column] = found
            elif found:
                kept[column] = found
                if kind == "text" and len(found) > _MOST * len(counts):
                    decisions[column] = ColumnDecision(column, "category", "keep", "content")
    if PERSON in (*kinds.values(), *(each.kind for each in decisions.values())):
        for column, (kind, form) in product(filter(str.isdecimal, counted), _UNHEADED.items()):
            if len(list(filter(form.fullmatch, counted[column]))) > _MOST * len(counted[column]):
                kinds.setdefault(column, kind)
    for column in filter(str.isdecimal, cells):
        # With no header, what stands between a street and its postcode is a town or a state.
        if cells[column][0].label == classify("postcode"):
            before = [str(int(column) - step) for step in (1, 2)]
            words = takewhile(lambda c: c in cells and not cells[c][0].text[:1].isdigit(), before)
            towns = dict.fromkeys(words, PLACE)
            # Many towns read as given names, so only the street settles it against the tagger.
            first = cells.get(str(int(column) - len(towns) - 1))
            kinds = kinds | towns if first and _STREET.match(first[0].text) else towns | kinds
            decisions[column] = _decision(column, spans.ADDRESS, "content", finder)
    kinds = {column: kind for column, kind in kinds.items() if kind in (*finder.kinds, PLACE)}
    for column, kind in kinds.items():
        decisions[column] = _decision(
            column, kind, "heading" if kind == PERSON_KEY else "content", finder
        )
    return Profile(kinds, kept, tuple(decisions.values()))


def _decision(column: str, kind: str, reason: Reason, finder: Finder) -> ColumnDecision:
    if kind in finder.kinds:
        return ColumnDecision(column, kind, "replace", reason)
    if kind in VOCABULARIES:
        return ColumnDecision(column, kind, "keep", reason)
    return ColumnDecision(column, "text", "scan", reason)


def _by_heading(column: str, first: Segment, finder: Finder) -> ColumnDecision:
    if first.option:
        is_dropped = first.option == "drop"
        return ColumnDecision(column, "text", "drop" if is_dropped else "scan", "option")
    if first.label.is_whole:
        return ColumnDecision(column, first.label.kind, "replace", "heading")
    label, kind = classify_column(column), column_content(column)
    if refers_to_person(first.column) or is_date_part(column, finder.kinds):
        whole = settled(first, kind, finder.kinds, finder.lexicon).label
        label = whole if whole.is_whole else label
    kind = PERSON if first.role else label.kind if label.is_identifier else kind
    return _decision(column, kind, "heading", finder)


def _kind_of_numbers(column: str, counts: Counter[str], finder: Finder) -> str:
    """Return the kind that most of the values are by their form alone, such as cards."""
    values = list(counts)[:_NUMBERS_JUDGED]
    numbers = [v for v in values if len(v) <= _LONGEST_VALUE and _HAS_NUMBER.search(v)]
    if len(numbers) < (fewest := max(2, _MOST * len(values))):
        return ""
    # Against a heading such as "ref", only a checksum is evidence.
    needs_checksum = classify_column(column).kind == OTHER
    spans_of = (
        map(finder.find_by_form, numbers) if needs_checksum else finder.find_in_texts(numbers)
    )
    found = Counter(
        span.kind
        for value, own in zip(numbers, spans_of, strict=True)
        for span in own
        if span.end - span.start == len(value.strip()) and span.kind != PERSON
    )
    kind, count = max(found.items(), key=lambda item: item[1], default=("", 0))
    return kind if count >= fewest and (kind in _CHECKED_KINDS or not needs_checksum) else ""


def _kind_of_words(column: str, counts: Counter[str], finder: Finder) -> str | frozenset[str]:
    """Return `PERSON` or `PLACE`, or else the values that stay as a vocabulary."""
    common = [value for value, _ in counts.most_common(_WORDS_JUDGED)]
    values = [v for v in common if len(v) <= _LONGEST_VALUE and not _HAS_NUMBER.search(v)]
    if len(values) < _MOST * len(common):
        return frozenset()
    scores = score_values(values, finder.tagger)
    facts = np.array([_name_facts(value, finder) for value in values], bool)
    may_be_name, is_known, is_rare, is_several = facts.T
    has_person = may_be_name & (scores["any"] > _LIKELY)
    is_person = (has_person & (scores[PERSON] > _LIKELY)) | (is_known & is_several & ~is_rare)
    is_person &= [is_name_shaped(value, finder.lexicon) for value in values]
    is_place = (scores[PLACE] > _LIKELY) & ~has_person & [not v[:1].isdigit() for v in values]
    if classify_column(column).kind == PERSON or "name" in meanings_of(fold(column)):
        return PERSON if is_person.mean() >= _LIKELY else frozenset()
    if len(values) > 2 and is_place.mean() >= _SOME and (has_person & is_several).mean() < _FEW:
        return PLACE
    is_category_column = column_content(column) == "category"
    are_full = (has_person & is_several).mean() >= _LIKELY and not is_category_column
    is_confirmed = (is_known & is_person).mean() >= _SOME and (
        are_full or any(is_rare & has_person)
    )
    if is_confirmed and is_person.mean() >= _MOST:
        return PERSON
    is_firm = (scores[ORGANISATION] > _LIKELY) & may_be_name
    stays = np.array(
        [counts[v] > 1 or (" " not in v and is_category(v, finder.lexicon)) for v in values]
    )
    if is_category_column:
        is_rare &= [fold(value) not in USUAL_WORDS for value in values]
        return frozenset(compress(values, stays & ~(has_person & is_rare)))
    if stays.mean() < _MOST or has_person.mean() >= _SOME:
        return frozenset()
    stays &= ~np.where(is_firm, ORGANISATION in finder.kinds, is_rare & is_known)
    return frozenset(compress(values, stays & ~has_person))


def _name_facts(value: str, finder: Finder) -> tuple[bool, bool, bool, bool]:
    """Tell whether a value may hold a name, is a known one, has a word that is nothing but a name,
    and has several words. The lexicon knows only the Latin script.
    """
    words = {form: finder.lexicon[fold(form)] for form in _WORDS.findall(value)}
    facts, is_foreign = list(words.values()), any(form >= "\u0370" for form in words)
    # "will" and "Baker" may be names, but "baker", "Ham" and "dev" are none.
    may_be_name = fold(value) not in CALENDAR and any(
        word.given >= COMMON_GIVEN_NAME
        or (not form.islower() and word.surname >= _COMMON_SURNAME)
        or not (word.is_ordinary or (form.islower() and len(form) < 4))
        for form, word in words.items()
    )
    is_known = bool(facts) and all(word.given or word.surname for word in facts)
    is_rare = any(not word.is_ordinary and (word.given or word.surname) for word in facts)
    if len(facts) > 1 and not is_rare:
        # "Summer Day", but not "Royal Mail".
        is_usual = facts[0].given and all(word.is_usual_name for word in facts)
        is_known = bool(is_usual) and not value.islower()
    return (
        may_be_name,
        is_known or is_foreign,
        may_be_name and (is_rare or is_foreign),
        len(facts) > 1,
    )
