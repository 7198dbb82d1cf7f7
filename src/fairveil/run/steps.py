"""What is done to a chunk. Each result is a pure function of the records, options and key."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

from fairveil.detect.finder import Finder
from fairveil.detect.language import identify
from fairveil.detect.profile import profiled
from fairveil.io.columns.annotations.moving import move_annotations
from fairveil.io.columns.labels import labelled
from fairveil.io.nested import Nested
from fairveil.replace.famous import spare_famous
from fairveil.replace.record import Marked
from fairveil.replace.rewriter import Rewriter
from fairveil.run.chunks import RECORD_CHARACTERS, Chunk
from fairveil.text.document import Document, Segment
from fairveil.text.encoded import View, decode
from fairveil.text.spans import Edit, Span

CLASHES = "clashes"
REMOVED_BLOCKS = "removed_blocks"
LANGUAGE = "language:"
"""Before a language's code, it names the count of the texts in that language."""

_CELLS_JUDGED = 5
_TEXTS_IDENTIFIED = 100
_SHORTEST_IDENTIFIED = 16


class Outcome(NamedTuple):
    """For each segment of a record, the spans found in it and its edits. ``counts`` are summed."""

    spans: list[list[Span]]
    edits: list[list[Edit]]
    counts: Mapping[str, int]


@dataclass(slots=True)
class Group(Document):
    """Rows as one record. ``rows`` has the number of each, and the bounds of its segments.

    It ``is_part`` if other records share its stand-ins.
    """

    segments: list[Segment]
    first_row: int
    is_part: bool
    rows: list[tuple[int, int, int]] = field(default_factory=list)

    def add(self, number: int | None, segments: Sequence[Segment]) -> None:
        """Add a row. Segments without a ``number`` are context, whose outcome nobody needs."""
        start = len(self.segments)
        self.segments += (_moved(each, start) if each.annotation else each for each in segments)
        if number is not None:
            self.rows.append((number, start, len(self.segments)))

    def size(self) -> int:
        return Document.size(self) + RECORD_CHARACTERS * len(self.rows)

    def split(self, outcome: Outcome) -> Iterator[tuple[int, Outcome]]:
        """Yield each row's number and outcome. The first has the counts of all."""
        counts = outcome.counts
        for number, start, stop in self.rows:
            yield number, Outcome(outcome.spans[start:stop], outcome.edits[start:stop], counts)
            counts = {}


def _moved(segment: Segment, shift: int) -> Segment:
    """An annotation knows the segment that it speaks of by its number in the record."""
    assert segment.annotation is not None
    links = tuple(replace(link, target=link.target + shift) for link in segment.annotation.links)
    return replace(segment, annotation=replace(segment.annotation, links=links))


def detect_chunk(chunk: Chunk, finder: Finder, *, keep_famous: bool = False) -> list[Outcome]:
    found = _find(chunk, finder, keep_famous)
    return [Outcome(spans, [[] for _ in spans], {}) for *_, spans in found]


def report_chunk(chunk: Chunk, finder: Finder, *, keep_famous: bool) -> list[Outcome]:
    """Like `detect_chunk`, and count the languages."""
    return _with_languages(chunk, detect_chunk(chunk, finder, keep_famous=keep_famous))


def deidentify_chunk(
    chunk: Chunk, finder: Finder, rewriter: Rewriter, *, keep_famous: bool
) -> list[Outcome]:
    outcomes = []
    found = list(_find(chunk, finder, keep_famous))
    locales = iter(rewriter.locales([marked for *_, marked, spans in found if any(spans)]))
    for record, (nested, views, marked, spans) in zip(chunk, found, strict=True):
        removed = sum(view.removed for view in views)
        dropped = [at for at, each in enumerate(record.segments) if each.option == "drop"]
        if not (removed or dropped or any(spans)):
            outcomes.append(Outcome(spans, [[] for _ in spans], {}))
            continue
        is_part = isinstance(record, Group) and record.is_part
        locale = next(locales) if any(spans) else ""
        result = rewriter.rewrite(marked, record.group, is_part, locale=locale)
        edits = [view.source_edits(own) for view, own in zip(views, result.edits, strict=True)]
        edits = nested.source_edits(edits)
        for at in dropped:
            edits[at] = [Edit(0, len(record.segments[at].text), "")]
        counts = {CLASHES: result.clashes, REMOVED_BLOCKS: removed}
        if any(segment.annotation for segment in record.segments):
            edits = move_annotations(record.segments, edits)
        outcomes.append(Outcome(spans, edits, counts))
    return _with_languages(chunk, outcomes)


def _find(
    chunk: Chunk, finder: Finder, keep_famous: bool
) -> Iterator[tuple[Nested, list[View], list[Marked], list[list[Span]]]]:
    """Yield each record's decoded segments, their identifiers, and those as spans of the source."""
    all_nested = [Nested(labelled(record.segments)) for record in chunk]
    records = [_judged(*each, finder) for each in zip(chunk, all_nested, strict=True)]
    all_views = list(map(finder.decode, records))
    decoded = [list(map(_decoded, *each)) for each in zip(records, all_views, strict=True)]
    results = zip(all_nested, all_views, decoded, finder.find(decoded), strict=True)
    for nested, views, segments, found in results:
        marked = [Marked(s.text, spans, s.role) for s, spans in zip(segments, found, strict=True)]
        marked = spare_famous(marked) if keep_famous else marked
        pairs = zip(views, marked, strict=True)
        spans = [list(map(view.source_span, each.spans)) for view, each in pairs]
        yield nested, views, marked, nested.source_spans(spans)


def _judged(record: Document, nested: Nested, finder: Finder) -> list[Segment]:
    """Judge the columns of a table inside a text by their content, as those of a file are."""
    if len(nested.segments) < len(record.segments) + _CELLS_JUDGED:
        return nested.segments
    own = {segment.column for segment in record.segments}
    inner = Document([segment for segment in nested.segments if segment.column not in own])
    judged = iter(next(profiled([inner], finder, numbers_are_keys=False)[1]).segments)
    return [segment if segment.column in own else next(judged) for segment in nested.segments]


def _decoded(segment: Segment, view: View) -> Segment:
    return segment if view.text == segment.text else replace(segment, text=view.text)


def _with_languages(chunk: Chunk, outcomes: list[Outcome]) -> list[Outcome]:
    """Add the languages of a sample of the texts to the counts of the first record."""
    texts = [
        segment.text
        for record in chunk
        for segment in record.segments
        if len(segment.text) >= _SHORTEST_IDENTIFIED and not (segment.role or segment.annotation)
    ]
    if not texts:
        return outcomes
    sample = Random(0).sample(texts, min(len(texts), _TEXTS_IDENTIFIED))
    found = Counter(filter(None, identify([decode(text[:2000]).text for text in sample])))
    counts = {LANGUAGE + code: count * len(texts) // len(sample) for code, count in found.items()}
    return [outcomes[0]._replace(counts={**outcomes[0].counts, **counts}), *outcomes[1:]]
