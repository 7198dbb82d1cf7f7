"""Find the names of persons with a model and rules, and whatever else the model knows."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from fairveil.detect.addresses import whole_addresses
from fairveil.detect.batch import Floats
from fairveil.detect.cells import gather_cell, mark_cell, with_implied_role
from fairveil.detect.detectors import Detector
from fairveil.detect.evidence import Evidence
from fairveil.detect.form_fields import find_name_labels, mark_labelled
from fairveil.detect.lists import Phrases
from fairveil.detect.logins import has_logins, mark_logins
from fairveil.detect.marks import Marks
from fairveil.detect.markup import without_markup
from fairveil.detect.mentions import complete_names, gather, part_people, to_span
from fairveil.detect.reading import Reading, read
from fairveil.detect.recognizers import Texts
from fairveil.detect.repeats import mark_repeats
from fairveil.detect.technical import drop_technical_words
from fairveil.detect.vocabulary import Vocabulary
from fairveil.io.columns.labels import classify
from fairveil.languages import language
from fairveil.text.document import Segment
from fairveil.text.spans import ADDRESS, PERSON, Span

# The detector's own threshold is set low for persons.
_OTHER_THRESHOLD = 0.5
_LABEL_REACH = 3


class NameRecognizer:
    """Finds those of ``kinds`` that ``detector`` can score."""

    def __init__(
        self,
        detector: Detector,
        kinds: Collection[str] = (PERSON,),
        *,
        locale: str = "en",
        allow: Iterable[str] = (),
    ) -> None:
        self.kinds = tuple(kind for kind in (PERSON, *detector.kinds) if kind in kinds)
        self._detector = detector
        self._language = language(locale)
        self._allowed = Phrases(allow)

    def find(
        self,
        texts: Sequence[str],
        proposed: Sequence[list[Span]] | None = None,
        allowed: Sequence[list[Span]] | None = None,
    ) -> list[list[Span]]:
        """Seek the persons among others' ``proposed`` spans too, and none in ``allowed`` ones."""
        texts = Texts.of(texts)
        nothing: list[list[Span]] = [[]] * len(texts)
        proposed, allowed = proposed or nothing, allowed or nothing
        segments = [field for record in texts.records for field in record]
        cells = {number for number, field in enumerate(segments) if field.role}
        tagger = self._detector.tagger
        plain = [without_markup(text, tagger.lexicon) for text in texts]
        reading = read(plain, tagger, settled=cells)
        known = Vocabulary(tagger.lexicon, reading.batch.folded, reading.familiarity)
        segments = [with_implied_role(field, known) for field in segments]
        scores = self._detector.score(reading, self.kinds)
        found: list[list[Span]] = [[] for _ in texts]
        if PERSON in self.kinds:
            evidence = Evidence(reading, scores[PERSON], self._detector.threshold)
            for _, own in texts.slices():
                if record := self._mark(
                    reading, evidence, known, own, segments[own], proposed[own]
                ):
                    for number, marks in enumerate(record, own.start):
                        _heed_others(marks, proposed[number], allowed[number])
                    found[own] = self._settle(record, known)
        for kind in scores.keys() - {PERSON}:
            for number, span in _runs(reading, kind, scores[kind]):
                is_address = kind == ADDRESS
                found[number] += (
                    whole_addresses(texts[number], span, proposed[number]) if is_address else [span]
                )
        return found

    def _mark(
        self,
        reading: Reading,
        evidence: Evidence,
        known: Vocabulary,
        own: slice,
        segments: Sequence[Segment],
        proposed: Sequence[list[Span]],
    ) -> list[Marks] | None:
        """Return the first finds in a record, or None where nothing points to a name."""
        labels = [find_name_labels(field.text) for field in segments]
        learns = any(has_logins(field.text) for field in segments)
        if not (
            learns
            or evidence.has_names(own.start, own.stop)
            or any(labels)
            or any(field.role for field in segments)
            or any(span.kind == PERSON for spans in proposed for span in spans)
        ):
            return None
        record = []
        for number, field, found in zip(range(own.start, own.stop), segments, labels, strict=True):
            marks = evidence.marks(number)
            if field.role:
                mark_cell(marks, self._language)
            else:
                marks.spared.update(reading.not_prose(number))
                drop_technical_words(marks, reading.code[number], known)
                mark_labelled(marks, found, known)
            record.append(marks)
        if learns:
            mark_logins(record, known)
        return record

    def _settle(self, record: list[Marks], known: Vocabulary) -> list[list[Span]]:
        for marks in record:
            self._apply_rules(marks)
        # A repeat can bring a new word with it ("Okafor" finds "Okafor-Lund"), to be found in turn.
        counts = [len(marks.names) for marks in record]
        for _ in range(2):
            mark_repeats(record, known)
            grew = False
            for number, marks in enumerate(record):
                if (repeated := len(marks.names)) > counts[number]:
                    self._apply_rules(marks)
                    counts[number] = len(marks.names)
                    grew |= counts[number] > repeated
            if not grew:
                break
        return [_spans(marks, known) for marks in record]

    def _apply_rules(self, marks: Marks) -> None:
        if not marks.is_name_cell:
            complete_names(marks, self._detector.threshold, self._language)
        marks.names -= marks.spared
        if self._allowed and marks.names:
            # "Jordan" spares no "Ada Jordan".
            phrases = self._allowed.among(marks.folded)
            allowed = {at for first, last in phrases for at in range(first, last + 1)}
            for mention in gather(marks):
                if (words := set(marks.words(*mention))) <= allowed:
                    marks.names -= words
        for at in marks.given:
            marks.add(at, 1.0)
            marks.cuts.pop(at, None)


def _spans(marks: Marks, known: Vocabulary) -> list[Span]:
    if marks.is_name_cell:
        return [to_span(marks, mention) for mention in gather_cell(marks)]
    people = (one for run in gather(marks) for one in part_people(marks, run, known))
    return [to_span(marks, mention) for mention in people]


def _heed_others(marks: Marks, proposed: list[Span], allowed: list[Span]) -> None:
    """Take other recognizers' persons. Spare allowed values, and a label such as "Visa:"."""
    starts, forms = marks.tokens.starts, marks.tokens.forms
    for span in allowed:
        marks.spared.update(range(bisect_left(starts, span.start), bisect_left(starts, span.end)))
    for span in proposed:
        first = bisect_left(starts, span.start)
        if span.kind == PERSON:
            marks.given.update(marks.words(first, bisect_left(starts, span.end) - 1))
            continue
        for at in range(max(0, first - _LABEL_REACH), first) if marks.names else ():
            if span.kind in classify(forms[at]).kinds:
                marks.spared.add(at)


def _runs(reading: Reading, kind: str, scores: Floats) -> Iterator[tuple[int, Span]]:
    """Yield each run of tokens that score as ``kind``, with the number of its text."""
    batch = reading.batch
    flags = (scores > _OTHER_THRESHOLD) & reading.is_prose
    if kind != ADDRESS:
        flags &= batch.per_token([form != "\n" for form in batch.forms])
    for start, stop in batch.runs(flags):
        number = int(np.searchsorted(batch.bounds, start, side="right")) - 1
        tokens, shift = reading.texts[number], int(batch.bounds[number])
        if kept := [
            at for at in range(start - shift, stop - shift) if tokens.forms[at][0].isalnum()
        ]:
            score = round(float(scores[start:stop].mean()), 4)
            yield number, Span(tokens.starts[kept[0]], tokens.ends[kept[-1]], kind, score)
