"""What is done to a chunk. Each result is a pure function of the records, options and key."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fairveil.columns.annotations.moving import is_annotation, move_annotations
from fairveil.detect.finder import Finder
from fairveil.records import Field, Record
from fairveil.rewrite.rewriter import Marked, Rewriter
from fairveil.text.encoded import View, decode
from fairveil.text.spans import Edit, Span, apply_edits

CLASHES = "clashes"
REMOVED_BLOCKS = "removed_blocks"


class Outcome(NamedTuple):
    """For each field of a record, the spans found in it and its edits. ``counts`` are summed."""

    spans: list[list[Span]]
    edits: list[list[Edit]]
    counts: Mapping[str, int]

    def texts(self, record: Record) -> list[str]:
        pairs = zip(record.fields, self.edits, strict=True)
        return [apply_edits(field.text, edits) if edits else field.text for field, edits in pairs]


def detect_chunk(chunk: Sequence[Record], finder: Finder) -> list[Outcome]:
    return [
        Outcome(_source_spans(views, found), [[] for _ in views], {})
        for views, found in _find(chunk, finder)
    ]


def deidentify_chunk(chunk: Sequence[Record], finder: Finder, rewriter: Rewriter) -> list[Outcome]:
    outcomes = []
    for record, (views, found) in zip(chunk, _find(chunk, finder), strict=True):
        removed = sum(view.removed for view in views)
        if not removed and not any(found):
            outcomes.append(Outcome(found, [[] for _ in views], {}))
            continue
        triples = zip(record.fields, views, found, strict=True)
        result = rewriter.rewrite([Marked(view.text, spans, f.role) for f, view, spans in triples])
        edits = [view.source_edits(own) for view, own in zip(views, result.edits, strict=True)]
        counts = {CLASHES: result.clashes, REMOVED_BLOCKS: removed}
        outcomes.append(
            Outcome(_source_spans(views, found), move_annotations(record.fields, edits), counts)
        )
    return outcomes


def _find(chunk: Sequence[Record], finder: Finder) -> list[tuple[list[View], list[list[Span]]]]:
    """Return each record's fields as decoded, and the spans in those."""
    views = [[decode("" if is_annotation(f) else f.text) for f in r.fields] for r in chunk]
    seen = [list(map(_as_seen, r.fields, own)) for r, own in zip(chunk, views, strict=True)]
    return list(zip(views, finder.find(seen), strict=True))


def _as_seen(field: Field, view: View) -> Field:
    return field if view.text == field.text else replace(field, text=view.text)


def _source_spans(views: Sequence[View], found: Sequence[Sequence[Span]]) -> list[list[Span]]:
    return [list(map(view.source_span, spans)) for view, spans in zip(views, found, strict=True)]
