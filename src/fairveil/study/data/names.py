"""Find a task's names once, and count them as the paper does."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.finder import Finder
from fairveil.replace.record import Marked
from fairveil.run.chunks import chunks
from fairveil.study.data.task import Texts
from fairveil.text.document import Document, Segment
from fairveil.text.encoded import decode
from fairveil.text.spans import Span

Offsets = NDArray[np.int64]
"""For each name: its row, field, start and end. They hold no text, so they can be stored."""


def find_names(texts: Texts, finder: Finder, on_rows: Callable[[int, int], None]) -> Offsets:
    records = (Document([Segment("text", text) for text in _decoded(row)]) for row in texts)
    offsets, done = [], 0
    for chunk in chunks(records):
        for row, found in enumerate(finder.find([record.segments for record in chunk]), done):
            offsets += [(row, at, s.start, s.end) for at, spans in enumerate(found) for s in spans]
        done += len(chunk)
        on_rows(done, len(texts))
    return np.array(offsets, np.int64).reshape(-1, 4)


def mark(texts: Texts, offsets: Offsets) -> list[list[Marked]]:
    spans: list[list[list[Span]]] = [[[] for _ in row] for row in texts]
    for row, field, start, end in offsets.tolist():
        spans[row][field].append(Span(start, end))
    return [
        list(map(Marked, _decoded(row), found)) for row, found in zip(texts, spans, strict=True)
    ]


def _decoded(row: Sequence[str]) -> list[str]:
    """Detectors read decoded text. So do all variants, so that they differ only in their names."""
    return [decode(text).text for text in row]


def count_names(records: Sequence[Sequence[Marked]]) -> dict[str, float]:
    names = [[f.text[s.start : s.end] for f in record for s in f.spans] for record in records]
    return {
        "rows": len(records),
        "names": sum(map(len, names)),
        "distinct_names": len({name for row in names for name in row}),
        "share_changed": sum(map(bool, names)) / len(records),
    }
