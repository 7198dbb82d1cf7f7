"""Propose the names of persons with a model and cues, and whatever else the model knows."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from fairveil.detect.batch import Batch, Flags, Floats
from fairveil.detect.cells import mark_cell, with_implied_role
from fairveil.detect.detectors import Detector
from fairveil.detect.entity_types import IDENTIFIER_TYPES
from fairveil.detect.identifiers import add_identifiers
from fairveil.detect.leads import leads_of
from fairveil.detect.name_cues import (
    drop_technical_words,
    find_name_labels,
    has_logins,
    mark_labelled,
    mark_logins,
)
from fairveil.detect.tagged_text import TaggedText, WordCache
from fairveil.detect.tagger.tagger import OUTPUTS
from fairveil.detect.tagging import TaggedBatch, tag_texts, without_markup
from fairveil.languages import Language
from fairveil.text.document import Segment
from fairveil.text.spans import PERSON, Span

# The detector's own threshold is set low for persons.
_OTHER_THRESHOLD = 0.5
_WEAK = 0.6
_OTHER_ENTITIES = [OUTPUTS.index(kind) for kind in ("place", "organisation", "address")]


class ModelRecognizer:
    """Proposes those of ``kinds`` that ``detector`` can score."""

    def __init__(self, detector: Detector, kinds: Collection[str], language: Language) -> None:
        self.kinds = tuple(kind for kind in (PERSON, *detector.kinds) if kind in kinds)
        self._detector, self._language = detector, language
        self._lexicon = WordCache(detector.tagger.lexicon)

    def propose(
        self,
        segments: Sequence[Segment],
        records: Sequence[slice],
        proposed: list[list[Span]],
        hints: Sequence[list[Span]],
    ) -> list[list[TaggedText]]:
        """Add the kinds other than persons to each segment's ``proposed`` spans.

        Return the tokens of each record with the names among them, for the `Resolver` to complete.
        A record in which nothing, not even ``hints``, points to a name has none.
        """
        names: list[list[TaggedText]] = [[] for _ in records]
        if not self.kinds:
            return names
        tagger = self._detector.tagger
        cells = {n for n, segment in enumerate(segments) if segment.role or segment.label.is_whole}
        plain = [without_markup(segment.text, tagger.lexicon) for segment in segments]
        leads = [lead for own in records for lead in leads_of(segments[own])]
        tagged = tag_texts(plain, tagger, settled=cells, leads=leads)
        scores = self._detector.score(tagged, self.kinds)
        if PERSON in self.kinds:
            segments = [with_implied_role(segment, self._lexicon) for segment in segments]
            in_words = scores[PERSON] * (tagged.is_prose & tagged.batch.is_word)
            person = _temper_outliers(in_words, tagged.batch, self._detector.threshold)
            signs = [[*spans, *more] for spans, more in zip(proposed, hints, strict=True)]
            is_location = tagged.tags[:, _OTHER_ENTITIES].sum(axis=1) > _OTHER_THRESHOLD
            names = [
                self._names(tagged, person, is_location, own, segments, signs) for own in records
            ]
        if not set(self.kinds).isdisjoint(IDENTIFIER_TYPES):
            thresholds = self._detector.identifier_thresholds
            add_identifiers(tagged, scores, segments, proposed, self.kinds, thresholds)
        for kind in self.kinds:
            if kind != PERSON and kind not in IDENTIFIER_TYPES:
                for number, span in _runs(tagged, kind, scores[kind]):
                    proposed[number].append(span)
        return names

    def _names(
        self,
        tagged: TaggedBatch,
        scores: Floats,
        is_location: Flags,
        own: slice,
        segments: Sequence[Segment],
        proposed: Sequence[list[Span]],
    ) -> list[TaggedText]:
        batch, threshold = tagged.batch, self._detector.threshold
        labels = [find_name_labels(segment.text) for segment in segments[own]]
        has_login = any(has_logins(segment.text) for segment in segments[own])
        if not (
            has_login
            or scores[batch.bounds[own.start] : batch.bounds[own.stop]].max(initial=0) > threshold
            or any(labels)
            or any(segment.role for segment in segments[own])
            or any(span.kind == PERSON for spans in proposed[own] for span in spans)
        ):
            return []
        record = []
        for number, name_labels in enumerate(labels, own.start):
            tokens = slice(batch.bounds[number], batch.bounds[number + 1])
            types = batch.types[tokens].tolist()
            folded, usage = [batch.folded[t] for t in types], [tagged.usage[t] for t in types]
            doc = TaggedText(
                tagged.texts[number], folded, scores[tokens].tolist(), usage, self._lexicon
            )
            doc.names.update(at for at, score in enumerate(doc.scores) if score > threshold)
            doc.locations.update(is_location[tokens].nonzero()[0].tolist())
            if segments[number].role:
                mark_cell(doc, self._language)
            else:
                doc.spared.update((~tagged.is_prose[tokens]).nonzero()[0].tolist())
                drop_technical_words(doc, tagged.code[number])
                mark_labelled(doc, name_labels)
            record.append(doc)
        if has_login:
            mark_logins(record)
        return record


def _temper_outliers(scores: Floats, batch: Batch, threshold: float) -> Floats:
    """Lower a weak find to the mean score of the same spelling in its text.

    Every find is repeated through its record, so one slip on a frequent word would spread.
    """
    is_weak = (scores > threshold) & (scores < _WEAK)
    at = np.flatnonzero(np.isin(batch.types, batch.types[is_weak]))
    _, group = np.unique(batch.first[at] * len(batch.forms) + batch.types[at], return_inverse=True)
    mean = (np.bincount(group, scores[at]) / np.bincount(group))[group]
    tempered = scores.copy()
    tempered[at] = np.where(is_weak[at], np.minimum(scores[at], mean), scores[at])
    return tempered


def _runs(tagged: TaggedBatch, kind: str, scores: Floats) -> Iterator[tuple[int, Span]]:
    """Yield each run of tokens that score as ``kind``, with the number of its text."""
    batch = tagged.batch
    flags = (scores > _OTHER_THRESHOLD) & tagged.is_prose
    flags &= batch.per_token([form != "\n" for form in batch.forms])
    for start, stop in batch.runs(flags):
        number = batch.text_of(start)
        tokens, shift = tagged.texts[number], int(batch.bounds[number])
        if kept := [
            at for at in range(start - shift, stop - shift) if tokens.forms[at][0].isalnum()
        ]:
            score = round(float(scores[start:stop].mean()), 4)
            yield number, Span(tokens.starts[kept[0]], tokens.ends[kept[-1]], kind, score)
