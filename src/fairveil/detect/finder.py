"""Find the identifiers in records: models and rules find names, and patterns find the rest."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise

from fairveil.detect.cells import gather_cell, mark_cell, with_implied_role
from fairveil.detect.detectors import Detector
from fairveil.detect.evidence import Evidence
from fairveil.detect.form_fields import has_name_label, mark_labelled
from fairveil.detect.lists import Phrases, mark_denied, spare_allowed, with_denied
from fairveil.detect.marks import Marks
from fairveil.detect.mentions import complete_names, gather, to_span
from fairveil.detect.patterns.kinds import resolve_kinds, resolve_regions
from fairveil.detect.patterns.logins import has_logins, mark_logins
from fairveil.detect.patterns.overlaps import spared_tokens, with_names
from fairveil.detect.patterns.own import OwnPatterns
from fairveil.detect.patterns.search import Patterns
from fairveil.detect.reading import read
from fairveil.detect.repeats import mark_repeats
from fairveil.records import Field
from fairveil.text.spans import PERSON, Span
from fairveil.text.words import fold, tokenize

Found = list[list[list[Span]]]
"""The spans of each field of each record."""


class Finder:
    """Finds persons only, unless ``kinds`` or ``patterns`` ask for more."""

    def __init__(
        self,
        detector: Detector,
        *,
        locale: str = "en",
        kinds: str | Iterable[str] = PERSON,
        regions: Iterable[str] = (),
        patterns: Mapping[str, str] | None = None,
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
    ) -> None:
        own, allow, deny = OwnPatterns(patterns or {}), tuple(allow), tuple(deny)
        self.kinds = resolve_kinds(kinds, patterns or ())
        self._patterns = None
        if self.kinds != (PERSON,):
            regions = tuple(regions) or resolve_regions(None, locale)
            self._patterns = Patterns(self.kinds, regions, own, allow=allow, deny=deny)
        self._detector = detector
        self._locale = locale
        self._allowed = Phrases(allow)
        self._denied = Phrases(deny)

    def find_in_texts(self, texts: Iterable[str]) -> list[list[Span]]:
        """Treat each text as a record of its own."""
        return [spans for [spans] in self.find([[Field("text", text)] for text in texts])]

    def find(self, records: Sequence[Sequence[Field]]) -> Found:
        """Return the spans of each field of each record, sorted and free of overlaps."""
        others: Found = []
        allowed: Found = []
        for record in records:
            blank: list[list[Span]] = [[] for _ in record]
            found, spared = self._patterns.find(record) if self._patterns else (blank, blank)
            others.append(found)
            allowed.append(spared)
        if PERSON in self.kinds:
            names = self._find_names(records, others, allowed)
        else:
            names = [list(map(self._find_denied, record)) for record in records]
        return [list(map(with_names, *each)) for each in zip(records, others, names, strict=True)]

    def _find_names(
        self, records: Sequence[Sequence[Field]], others: Found, allowed: Found
    ) -> Found:
        lexicon = self._detector.tagger.lexicon
        records = [[with_implied_role(field, lexicon) for field in record] for record in records]
        fields = [field for record in records for field in record]
        cells = [number for number, field in enumerate(fields) if field.role]
        reading = read([field.text for field in fields], self._detector.tagger, settled=cells)
        evidence = Evidence(
            reading, self._detector.score(reading)[PERSON], self._detector.threshold
        )
        found = []
        bounds = pairwise(accumulate(map(len, records), initial=0))
        for number, (record, (first, stop)) in enumerate(zip(records, bounds, strict=True)):
            learns = any(has_logins(field.text) for field in record)
            is_form = any(has_name_label(field.text) for field in record)
            if learns or is_form or self._denied or cells or evidence.has_names(first, stop):
                marks = list(map(evidence.marks, range(first, stop)))
                if learns:
                    mark_logins(marks, lexicon)
                for own in marks if is_form else ():
                    mark_labelled(own)
                spared = list(map(spared_tokens, marks, others[number], allowed[number]))
                found.append(self._settle(record, marks, spared))
            else:
                found.append([[] for _ in record])
        return found

    def _settle(
        self, fields: Sequence[Field], record: list[Marks], spared: list[set[int]]
    ) -> list[list[Span]]:
        for field, marks, kept in zip(fields, record, spared, strict=True):
            if field.role:
                mark_cell(marks, self._locale)
            self._apply_rules(marks, kept, is_cell=bool(field.role))
        # A repeat can bring a new word with it ("Okafor" finds "Okafor-Lund"), to be found in turn.
        counts = [len(marks.names) for marks in record]
        for _ in range(2):
            mark_repeats(record, self._detector.tagger.lexicon)
            grew = False
            for number, (field, marks) in enumerate(zip(fields, record, strict=True)):
                if (repeated := len(marks.names)) > counts[number]:
                    self._apply_rules(marks, spared[number], is_cell=bool(field.role))
                    counts[number] = len(marks.names)
                    grew |= counts[number] > repeated
            if not grew:
                break
        return list(map(self._spans, fields, record))

    def _find_denied(self, field: Field) -> list[Span]:
        """With persons off, the deny list still holds."""
        if not self._denied:
            return []
        tokens = tokenize(field.text)
        marks = Marks(tokens, list(map(fold, tokens.forms)), [1.0] * len(tokens), [])
        return [to_span(marks, mention) for mention in with_denied([], marks, self._denied)]

    def _spans(self, field: Field, marks: Marks) -> list[Span]:
        mentions = gather_cell(marks) if field.role else gather(marks)
        return [to_span(marks, mention) for mention in with_denied(mentions, marks, self._denied)]

    def _apply_rules(self, marks: Marks, spared: set[int], *, is_cell: bool) -> None:
        if not is_cell:
            complete_names(marks, self._detector.threshold, self._locale)
        marks.names -= spared
        spare_allowed(marks, self._allowed)
        mark_denied(marks, self._denied)
