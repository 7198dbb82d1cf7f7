"""Run the patterns over a record, the surest first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from fairveil.columns.headings import is_message
from fairveil.detect.patterns import banking, national_ids, network, parts, phones
from fairveil.detect.patterns.addresses import find_addresses
from fairveil.detect.patterns.births import find_birth_dates
from fairveil.detect.patterns.codes import (
    announced_codes,
    codes_named_afterwards,
    known_codes,
    lettered_codes,
)
from fairveil.detect.patterns.cues import Cue
from fairveil.detect.patterns.dates import date_key, known_dates
from fairveil.detect.patterns.emails import find_emails
from fairveil.detect.patterns.headings import heading_cue, question_cue
from fairveil.detect.patterns.overlaps import merge
from fairveil.detect.patterns.own import OwnPatterns
from fairveil.detect.patterns.passage import DIGIT, Passage, compact, count_digits
from fairveil.detect.patterns.values import value_of
from fairveil.records import Field
from fairveil.text import spans
from fairveil.text.spans import Span


class _Search(NamedTuple):
    """One that ``needs_cue`` is skipped in a text whose words could not announce its kind."""

    kind: str
    find: Callable[[Passage], Iterable[Span]]
    needs_cue: bool = False


def _after_cue(find: Callable[..., Iterable[Span]], kind: str, **options: int) -> _Search:
    return _Search(kind, partial(find, kind=kind, **options), needs_cue=True)


_WORDY = (
    _Search(spans.URL, network.find_urls),
    _Search(spans.EMAIL, find_emails),
    _Search(spans.HANDLE, network.find_handles),
)
_NUMERIC = (
    _Search(spans.IBAN, banking.find_ibans),
    _Search(spans.CARD, parts.find_masked),
    _Search(spans.IP, network.find_ips),
    _Search(spans.BIRTH_DATE, find_birth_dates),
    _Search(spans.NATIONAL_ID, national_ids.find_national_ids),
    _Search(spans.ACCOUNT, banking.find_accounts),
    _Search(spans.CARD, banking.find_cards),
    _after_cue(announced_codes, spans.IBAN, fewest=6),
    _after_cue(announced_codes, spans.NATIONAL_ID, fewest=5),
    _Search(spans.CARD, banking.find_announced_cards, needs_cue=True),
    _Search(spans.CARD, parts.find_short_codes),
    _Search(spans.PHONE, phones.find_phones),
    _Search(spans.PHONE, phones.find_laid_out_phones),
    _after_cue(lettered_codes, spans.NATIONAL_ID),
    _after_cue(lettered_codes, spans.ACCOUNT),
    _after_cue(codes_named_afterwards, spans.ACCOUNT),
    _after_cue(codes_named_afterwards, spans.PHONE),
    _Search(spans.ACCOUNT, banking.find_accounts_in_transfers),
    _after_cue(announced_codes, spans.ACCOUNT, fewest=7, is_loose=True),
    _after_cue(announced_codes, spans.NATIONAL_ID, fewest=9, is_loose=True),
    _after_cue(announced_codes, spans.CARD, fewest=13, is_loose=True),
)
# Even where these kinds are off, their digits must not be taken for another kind's. The last
# two find several kinds.
_ALWAYS = (
    banking.find_ibans,
    banking.find_cards,
    national_ids.find_national_ids,
    parts.find_masked,
    parts.find_short_codes,
)
_CODES = frozenset((spans.ACCOUNT, spans.CARD, spans.IBAN, spans.NATIONAL_ID, spans.PHONE))
_FEWEST_TO_REPEAT = 5


class Patterns:
    """Finds the identifiers of all ``kinds`` but persons."""

    def __init__(
        self,
        kinds: Sequence[str],
        regions: Sequence[str],
        own: OwnPatterns,
        *,
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
    ) -> None:
        self._kinds = frozenset(kinds) - {spans.PERSON}
        self._regions = tuple(regions)
        self._own = own
        self._wordy = [search for search in _WORDY if search.kind in kinds]
        always = () if _CODES.isdisjoint(kinds) else _ALWAYS
        self._numeric = [s for s in _NUMERIC if s.kind in kinds or s.find in always]
        self._allow, self._deny = tuple(allow), tuple(deny)
        self._listed: dict[str, tuple[set[str], set[str]]] = {}
        numbers = [phrase for phrase in self._deny if _is_mostly_digits(phrase)]
        self._denied = {compact(phrase): self._kind_of(phrase) for phrase in numbers}

    def find(self, record: Sequence[Field]) -> tuple[list[list[Span]], list[list[Span]]]:
        """Return each field's spans, sorted and apart: those to replace, and the allowed."""
        passages = [Passage(text, cue, self._regions) for text, cue in _with_headings(record)]
        found = list(map(self._find_in, passages))
        if any(found) or self._denied:
            self._find_repeats(record, passages, found)
        allowed: list[list[Span]] = [[] for _ in record]
        for number, field in enumerate(record):
            if not (found[number] or self._own):
                continue
            merged, found[number] = merge(found[number], self._own.find(field.text)), []
            for span in merged:
                (allowed if self._is_allowed(field.text, span) else found)[number].append(span)
        return found, allowed

    def _is_allowed(self, text: str, span: Span) -> bool:
        """Tell whether the value, in any spelling, is allowed and not denied."""
        if not self._allow:
            return False
        if span.kind not in self._listed:
            self._listed[span.kind] = (
                self._values(span.kind, self._allow),
                self._values(span.kind, self._deny),
            )
        allowed, denied = self._listed[span.kind]
        value = value_of(span.kind, text[span.start : span.end], self._regions)
        if span.kind == spans.ADDRESS and value not in denied:
            # With or without its town, it is the same branch.
            streets = [entry for entry in allowed if entry[0].isdecimal() and not entry.isdecimal()]
            if any(value.startswith(entry) or entry.startswith(value) for entry in streets):
                return True
        return value in allowed and value not in denied

    def _values(self, kind: str, phrases: Iterable[str]) -> set[str]:
        fitting = [p for p in phrases if p.strip() and (kind not in _CODES or count_digits(p))]
        return {value_of(kind, phrase.strip(), self._regions) for phrase in fitting}

    def _find_in(self, passage: Passage) -> list[Span]:
        found = []
        has_digit = DIGIT.search(passage.text) is not None
        for kind, find, needs_cue in self._wordy + self._numeric if has_digit else self._wordy:
            if not needs_cue or kind in passage.cued:
                found += passage.claim(find(passage))
        if spans.ADDRESS in self._kinds:
            found += passage.claim(find_addresses(passage))
        return [span for span in found if span.kind in self._kinds]

    def _find_repeats(
        self, record: Sequence[Field], passages: Sequence[Passage], found: list[list[Span]]
    ) -> None:
        """What a cue gives away once is an identifier wherever else it stands in the record."""
        codes, dates = {}, set()
        for field, in_field in zip(record, found, strict=True):
            for span in in_field:
                written = field.text[span.start : span.end]
                if span.kind in _CODES and count_digits(written) >= _FEWEST_TO_REPEAT:
                    codes[compact(written)] = span.kind
                elif span.kind == spans.BIRTH_DATE and len((key := date_key(written)).split()) == 3:
                    dates.add(key)
        for passage, in_field in zip(passages, found, strict=True):
            for kinds in filter(None, (codes, self._denied)):
                in_field += passage.claim(known_codes(passage, kinds))
            if dates:
                in_field += passage.claim(known_dates(passage, dates))

    def _kind_of(self, number: str) -> str:
        found = self._find_in(Passage(number, Cue(), self._regions))
        return found[0].kind if found else spans.ACCOUNT


def _with_headings(record: Sequence[Field]) -> Iterator[tuple[str, Cue]]:
    """In a chat, the question before a message that holds a number is its heading."""
    question = ""
    for field in record:
        cue = heading_cue(field.column)
        if is_message(field.column):
            if not cue.kind and DIGIT.search(field.text):
                cue = question_cue(question)
            question = field.text
        yield field.text, cue


def _is_mostly_digits(phrase: str) -> bool:
    return _FEWEST_TO_REPEAT <= count_digits(phrase) >= len(compact(phrase)) - 5
