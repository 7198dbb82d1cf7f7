"""Judge each column of a file from its first rows: one kind, a vocabulary, or text.

A heading needs no profile, and `detect.cells` reads it. This adds what only the content tells.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from pathlib import PurePath
from typing import Literal, NamedTuple

import numpy as np
import regex

from fairveil.detect.cells import CALENDAR, VOCABULARIES, is_name_shaped, settled
from fairveil.detect.finder import Finder
from fairveil.detect.tagging import score_values
from fairveil.io.columns.label_words import label_words, meanings_of
from fairveil.io.columns.labels import classify, classify_column, column_content, labelled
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
_MOST, _LIKELY, _SOME = 0.7, 0.5, 1 / 3
# As log2 of a count: this many people have the word as their given name.
_COMMON_GIVEN_NAME = 11
_CHECKED_KINDS = (spans.CARD, spans.IBAN, spans.NATIONAL_ID)
_WORDS = regex.compile(r"\p{L}+")
_HAS_NUMBER = regex.compile(r"@|(?:\d\D{0,2}){4}")
# Beside people's names and under no heading. Unix times begin with 1.
_UNHEADED = {
    ACCOUNT: regex.compile(r"(?!1\d{9}(?:\d{3})?$)[A-Z]{0,3}-?\d{7,}"),
    BIRTH_DATE: regex.compile(r"(?:19\d|200)\d-\d\d-\d\d|\d\d?[-./]\d\d?[-./](?:19\d|200)\d"),
}


class ColumnDecision(NamedTuple):
    """``kind`` is a kind of identifier, "text", or a vocabulary such as "category" or "place"."""

    column: str
    kind: str
    action: Literal["replace", "scan", "keep", "drop"]
    reason: Literal["heading", "content", "option"]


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
    decisions, kinds, kept, counted = {}, {}, {}, {}
    for column, segments in cells.items():
        decisions[column] = decision = _by_heading(column, segments[0], finder)
        counted[column] = counts = Counter(each.text for each in segments if _is_open(each))
        if decision.kind == ACCOUNT and column_content(column) == PERSON_KEY:
            if numbers_are_keys and PERSON_KEY in finder.kinds and counts:
                kinds[column], decisions[column] = PERSON_KEY, decision._replace(kind=PERSON_KEY)
        elif decision.kind in ("text", "category") and counts.total() > 1 and not is_prose(column):
            kind = _kind_of_numbers(column, counts, finder)
            kind, values = (kind, frozenset()) if kind else _kind_of_words(column, counts, finder)
            if kind in finder.kinds or kind == PLACE:
                kinds[column] = kind
                action = _action(kind, finder)
                decisions[column] = ColumnDecision(column, kind, action, "content")
            elif values:
                kept[column] = values
                if decision.kind == "text" and len(values) > _MOST * len(counts):
                    decisions[column] = ColumnDecision(column, kind, "keep", "content")
    has_people = any(decision.kind == PERSON for decision in decisions.values())
    for column, counts in counted.items() if has_people else ():
        for kind, form in _UNHEADED.items() if column.isdecimal() and column not in kinds else ():
            if kind in finder.kinds and sum(map(bool, map(form.fullmatch, counts))) > _MOST * len(
                counts
            ):
                kinds[column] = kind
                decisions[column] = ColumnDecision(column, kind, "replace", "content")
    return Profile(kinds, kept, tuple(decisions.values()))


def _action(kind: str, finder: Finder) -> Literal["replace", "scan", "keep"]:
    return "replace" if kind in finder.kinds else "keep" if kind in VOCABULARIES else "scan"


def _by_heading(column: str, first: Segment, finder: Finder) -> ColumnDecision:
    if first.option:
        is_dropped = first.option == "drop"
        return ColumnDecision(column, "text", "drop" if is_dropped else "scan", "option")
    if first.label.is_whole:
        return ColumnDecision(column, first.label.kind, "replace", "heading")
    label = classify_column(column)
    kind = (PERSON if first.role else label.kind if label.is_identifier else "") or column_content(
        column
    )
    if (action := _action(kind, finder)) == "scan":
        kind = "text"
    return ColumnDecision(column, kind, action, "heading")


def _kind_of_numbers(column: str, counts: Counter[str], finder: Finder) -> str:
    """Return the kind that most of the values are by their form alone, such as cards."""
    values = list(counts)[:_NUMBERS_JUDGED]
    numbers = [
        value for value in values if len(value) <= _LONGEST_VALUE and _HAS_NUMBER.search(value)
    ]
    if len(numbers) < max(2, _MOST * len(values)):
        return ""
    found = Counter(
        span.kind
        for value, own in zip(numbers, finder.find_in_texts(numbers), strict=True)
        for span in own
        if span.end - span.start == len(value.strip()) and span.kind != PERSON
    )
    kind, count = max(found.items(), key=lambda item: item[1], default=("", 0))
    # Against a heading such as "ref", only a checksum is evidence.
    is_sure = kind in _CHECKED_KINDS or classify_column(column).kind != OTHER
    return kind if is_sure and count >= max(2, _MOST * len(values)) else ""


def _kind_of_words(column: str, counts: Counter[str], finder: Finder) -> tuple[str, frozenset[str]]:
    """Return `PERSON`, `PLACE`, or else a vocabulary's kind with those of its values that stay."""
    values = [value for value, _ in counts.most_common(_WORDS_JUDGED)]
    short = [v for v in values if len(v) <= _LONGEST_VALUE and not _HAS_NUMBER.search(v)]
    if len(short) < _MOST * len(values):
        return "", frozenset()
    scores = score_values(short, finder.tagger)
    # A name counts in "ask Priya", but a word in lower case such as "ham" or "dev" does not.
    is_name, is_known, is_rare = np.array(
        [_name_evidence(value, finder) for value in short], bool
    ).T
    is_person = (scores["any"] > _LIKELY) & is_name
    is_whole = (is_person & (scores[PERSON] > _LIKELY)) | (is_known & ~is_rare & _has_blank(short))
    is_headed = classify_column(column).kind == PERSON or "name" in meanings_of(fold(column))
    is_place = (scores[PLACE] > _LIKELY) & ~is_person
    if len(short) > 2 and is_place.mean() >= _SOME and (is_person & _has_blank(short)).mean() < 0.1:
        return ("", frozenset()) if is_headed else (PLACE, frozenset())
    is_likely = is_headed or ((is_known & is_whole).mean() >= _SOME and (is_rare & is_person).any())
    if is_likely and is_whole.mean() >= (_LIKELY if is_headed else _MOST):
        return PERSON, frozenset()
    is_repeated = np.array([counts[value] > 1 for value in short])
    is_firm = scores[ORGANISATION] > _LIKELY
    if column_content(column) == "category":
        return "category", frozenset(
            compress(short, ~(is_person & is_rare) & (is_repeated | ~is_person))
        )
    if is_repeated.mean() < _MOST or is_person.mean() >= _SOME or ORGANISATION in finder.kinds:
        return "", frozenset()
    kind = ORGANISATION if (is_firm & is_name).mean() >= _LIKELY else "category"
    return kind, frozenset(
        compress(short, is_repeated & ~is_person & ~(is_rare & is_known & ~is_firm))
    )


def _has_blank(values: Sequence[str]) -> "np.ndarray[tuple[int], np.dtype[np.bool_]]":
    return np.array([" " in value.strip() for value in values], bool)


def _name_evidence(value: str, finder: Finder) -> tuple[bool, bool, bool]:
    """Tell whether the lexicon lets it hold a name, knows it as one, and as nothing else."""
    forms = [form for form in _WORDS.findall(value) if len(form) > 1]
    words = [finder.lexicon[fold(form)] for form in forms]
    is_latin = all(form < "\u0370" for form in forms)
    is_name = fold(value) not in CALENDAR and any(
        not (form.islower() and (word.is_ordinary or len(form) < 4))
        or word.given >= _COMMON_GIVEN_NAME + 2
        for form, word in zip(forms, words, strict=True)
    )
    is_known = bool(words) and all(word.given or word.surname for word in words)
    if len(words) > 1:
        is_known &= words[0].given >= _COMMON_GIVEN_NAME or not words[0].is_ordinary
        is_known &= not value.islower() or not all(word.is_ordinary for word in words)
    is_rare = any(not word.is_ordinary and (word.given or word.surname) for word in words)
    return is_name, is_known or not is_latin, is_name and (is_rare or not is_latin)
