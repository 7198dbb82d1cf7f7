"""Tie each offset and quote in a record's span columns to the text that it points into."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.keys import (
    implied_span,
    is_class_code,
    is_usual_class,
    is_usual_span,
    read_key,
)
from fairveil.io.columns.annotations.offsets import (
    WHOLE_NUMBER,
    Leaf,
    Offsets,
    Scope,
    Targets,
    find_offsets,
    read_literal,
    scope_of,
    split_column,
)
from fairveil.io.columns.matching import (
    REMEMBERED_COLUMNS,
    SpanColumn,
    SpanColumns,
    without_positions,
)
from fairveil.io.columns.selection import Columns
from fairveil.text.document import Annotation, Document, OffsetLink, Segment, holds_text, notify

# Offsets that count bytes or UTF-16 units, or a CRLF as one, drift this far in a few pages.
_DRIFT = 200
_LITERAL_WITH_OFFSETS = re.compile(
    r"""\s*+(?:[\[{(]|array\()(?s:.){0,300}?(?:[\[(]\d++,\s?\d++[,\])]|(?i:start|begin|offset)\w*+["']:)"""
)
_COUNTS_CHARACTERS = re.compile(r"(?i)(?:offset|char)[^.]*\Z")
_WORD_EDGE = re.compile(r"(?<![A-Za-zÀ-ӿ0-9])|(?![A-Za-zÀ-ӿ0-9])")
_UNREAD = "Some cells of {!r} are neither JSON nor a Python literal, so no offset in them moved."
_OUTSIDE = "Some offsets of {!r} lie outside their text, and were left as they were."
_MISQUOTED = "Some offsets of {!r} did not match the text that they quote, and still do not."
_NO_OFFSETS = "No character offsets were recognised in {!r}, so its numbers were not moved."


def linked(
    records: Iterable[Document], columns: Columns, *, has_formula_guard: bool = False
) -> Iterator[Document]:
    """Yield ``records`` with their annotations linked. Raise `FairveilError` if ambiguous."""
    if columns.selection.every_value:
        yield from records
        return
    has_offsets: dict[str, bool] = {}
    balance: Counter[str] = Counter()
    for number, record in enumerate(records, 1):
        spans = columns.spans or _recognised(record.segments, columns, balance)
        if spans:
            linker = _Linker(record.segments, spans, columns.notices, number)
            for (span, column), leaves in linker.groups.items():
                if annotations := list(find_offsets(leaves, span.name.rpartition(".")[2])):
                    linker.link(span, column, annotations)
                    has_offsets[span.name] = True
                elif columns.spans and any(c.isdigit() for leaf in leaves for c in leaf.text):
                    has_offsets.setdefault(span.name, False)
            record.segments = linker.annotated_fields(has_formula_guard)
        if columns.unscanned:
            record.segments = [_only_if_selected(each, columns) for each in record.segments]
        yield record
    for name, is_found in has_offsets.items():
        if not is_found:
            notify(columns.notices, _NO_OFFSETS.format(name))


def _recognised(
    segments: Sequence[Segment], columns: Columns, balance: Counter[str]
) -> SpanColumns | None:
    """Return the columns of a record whose numbers prove to be offsets into one of its texts.

    ``balance`` sums for each how many fitted, less twice those that did not, in all records so far.
    """
    names = {
        implied_span(each.column) if each.text[-1:].isdigit() else split_column(each.column)[1]
        for each in segments
        if WHOLE_NUMBER.fullmatch(each.text) or _LITERAL_WITH_OFFSETS.match(each.text)
    }
    proven = []
    for name in sorted(name for name in names if name and "=" not in name):
        linker = _Linker(segments, _span_columns((name,), columns.spans.is_text_left_out), [], 0)
        fits = [
            fit
            for (span, column), leaves in linker.groups.items()
            for fit in linker.fits(span, column, list(find_offsets(leaves, name)))
        ]
        balance[name] += sum(1 if fit else -2 for fit in fits)
        if len(balance) > REMEMBERED_COLUMNS:
            balance.clear()
        if fits and balance[name] > 0:
            proven.append(name)
    return _span_columns(tuple(proven), columns.spans.is_text_left_out) if proven else None


@lru_cache(maxsize=256)
def _span_columns(names: tuple[str, ...], is_text_left_out: bool) -> SpanColumns:
    spans = SpanColumns(names)
    spans.is_text_left_out = is_text_left_out
    return spans


def _only_if_selected(segment: Segment, columns: Columns) -> Segment:
    if without_positions(segment.column) not in columns.unscanned:
        return segment
    return replace(segment, annotation=replace(segment.annotation or Annotation(), prose=()))


class _Linker:
    """``groups`` has the leaves of the span columns, by the column that holds each of those."""

    def __init__(
        self, segments: Sequence[Segment], spans: SpanColumns, notices: list[str], record: int
    ) -> None:
        self._fields, self._notices = segments, notices
        self.groups: dict[tuple[SpanColumn, str], list[Leaf]] = defaultdict(list)
        self._inside: dict[int, list[Leaf]] = {}
        self._links: dict[Leaf, OffsetLink] = {}
        self._strings: dict[Scope, list[Leaf]] = defaultdict(list)
        outside = []
        for number, field in enumerate(segments):
            is_number = field.type == "number"
            leaves = [Leaf(number, (0, len(field.text)), field.column, field.text, "", is_number)]
            if found := spans.find(field.column):
                span, depth = found
                leaves = self._inside[number] = self._unpacked(leaves[0], span)
                holder = ".".join(field.column.split(".")[: depth - 1])
                self.groups[span, holder + "."] += leaves
            elif not is_number:
                outside += leaves
            for leaf in leaves:
                if leaf.text and not leaf.is_number and not field.role:
                    self._strings[scope_of(leaf)].append(leaf)
        self._targets = Targets(outside, spans, record)

    def link(self, span: SpanColumn, column: str, annotations: Sequence[Offsets]) -> None:
        # A start of -1 says that there is no answer.
        annotations = [offsets for offsets in annotations if offsets.span()[0] >= 0]
        target = self._target(span, column, annotations)
        for offsets in annotations:
            if target and (fault := self._link_offsets(offsets, target)):
                notify(self._notices, fault.format(span.name))

    def fits(self, span: SpanColumn, column: str, annotations: Sequence[Offsets]) -> list[bool]:
        """Tell for each annotation whether it quotes its text, or covers whole words of it."""
        annotations = [offsets for offsets in annotations if offsets.span()[0] >= 0]
        with suppress(FairveilError):
            if target := self._target(span, column, annotations):
                return [self._fits(offsets, target, span.name) for offsets in annotations]
        return []

    def _fits(self, offsets: Offsets, target: Leaf, name: str) -> bool:
        (start, end), text = offsets.span(), target.text
        near = (leaf for scope in offsets.scopes for leaf in self._neighbours(scope))
        strings = [leaf for leaf in near if leaf is not target]
        if any(text.startswith(leaf.text, start) and len(leaf.text) > 1 for leaf in strings):
            return True
        # Seconds and indices of tokens are small numbers too, but seldom stand beside a class.
        has_class = any(
            read_key(split_column(leaf.column)[1]).holds_classes or is_usual_class(leaf.text)
            for leaf in strings
        )
        is_named = is_usual_span(name) or _COUNTS_CHARACTERS.search(offsets.start.column)
        is_whole = _WORD_EDGE.match(text, start) and _WORD_EDGE.match(text, end)
        is_inside = start < end <= len(text) and text[start:end] == text[start:end].strip()
        return bool(is_inside and is_whole and (has_class or is_named))

    def _target(self, span: SpanColumn, column: str, annotations: Sequence[Offsets]) -> Leaf | None:
        quotes = [(each.span()[0], quote) for each in annotations for quote in self._quotes(each)]
        reach = max((max(offsets.span()) for offsets in annotations), default=0)
        return self._targets.choose(span, column, quotes, reach) if reach or quotes else None

    def annotated_fields(self, has_formula_guard: bool) -> list[Segment]:
        links: dict[int, list[OffsetLink]] = defaultdict(list)
        for leaf, link in self._links.items():
            links[leaf.field].append(link)
        segments = list(self._fields)
        for number in sorted(links.keys() | self._inside.keys()):
            prose = tuple(
                (*leaf.at, leaf.quoting)
                for leaf in self._inside.get(number, ())
                if leaf not in self._links and self._is_prose(leaf)
            )
            annotation = Annotation(tuple(links[number]), prose, has_formula_guard)
            segments[number] = replace(segments[number], annotation=annotation)
        return segments

    def _unpacked(self, cell: Leaf, span: SpanColumn) -> list[Leaf]:
        key = split_column(cell.column)[1]
        # A quote may begin with a bracket too.
        is_own = key == span.name.rpartition(".")[2] and not cell.column.endswith("]")
        if not is_own or not cell.text.lstrip().startswith(("[", "{", "(", "array(")):
            return [cell]
        if (literal := read_literal(cell.text, cell.column, cell.field)) is None:
            notify(self._notices, _UNREAD.format(span.name))
            return [cell]
        return literal

    def _neighbours(self, scope: Scope) -> list[Leaf]:
        # No annotation has more strings, and a record that does must not take quadratic time.
        return self._strings.get(scope, [])[:100]

    def _quotes(self, offsets: Offsets) -> list[Leaf]:
        leaves = self._neighbours(offsets.scopes[0])
        keys = {leaf: read_key(split_column(leaf.column)[1]) for leaf in leaves}
        named = [leaf for leaf, key in keys.items() if offsets.stem and key.stem == offsets.stem]
        return named or [leaf for leaf, key in keys.items() if key.holds_quotes]

    def _link_offsets(self, offsets: Offsets, target: Leaf) -> str | None:
        """Link the numbers and quotes of ``offsets``, and return what is wrong with it."""
        text, stated = target.text, offsets.span()
        has_end = bool(offsets.end or offsets.length)
        quotes = [leaf for leaf in self._quotes(offsets) if leaf is not target]
        places = [place for leaf in quotes if (place := _locate(leaf.text, text, stated[0]))]
        is_own = any(leaf.field in self._inside for leaf in quotes)
        exact = [p for p in places if p[0] == stated[0] and (p == stated or not has_end)]
        start, end = span = (exact or (places if is_own else []) or [stated])[0]
        if not start <= end <= len(text):
            return _OUTSIDE
        numbers = [
            (offsets.start, OffsetLink((0, 0), "start", target.field, span, stated[0] - start)),
            (offsets.end, OffsetLink((0, 0), "end", target.field, span, stated[1] - end)),
            (offsets.length, OffsetLink((0, 0), "length", target.field, span)),
        ]
        for number, link in numbers:
            if number and (digits := WHOLE_NUMBER.fullmatch(number.text)):
                at = number.at[0] + digits.start(1), number.at[0] + digits.end(1)
                self._links[number] = replace(link, at=at)
        for scope in offsets.scopes:
            for leaf in self._neighbours(scope):
                is_near = scope == offsets.scopes[0] or leaf.field in self._inside
                is_quote = len(leaf.text) == end - start and text.startswith(leaf.text, start)
                if is_near and is_quote and leaf is not target:
                    quote = OffsetLink(leaf.at, "quote", target.field, span, quoting=leaf.quoting)
                    self._links.setdefault(leaf, quote)
        return _MISQUOTED if is_own and not exact else None

    def _is_prose(self, leaf: Leaf) -> bool:
        """Tell whether a leaf that is tied to no text must be scanned by itself."""
        if leaf.is_number or not holds_text(leaf.text, None):
            return False
        # A detector takes PER for a Swede, and DRUG for a surname.
        _, key, positions = split_column(leaf.column)
        meaning = read_key(key)
        is_class = meaning.holds_classes or (bool(positions) and not meaning.holds_quotes)
        if is_usual_class(leaf.text):
            return not (is_class or leaf.text.isupper())
        return not (is_class and is_class_code(leaf.text))


def _locate(quote: str, text: str, start: int) -> tuple[int, int] | None:
    """Return the place of ``quote`` that lies nearest to ``start``."""
    found = (
        text.find(quote, start, start + len(quote) + _DRIFT),
        text.rfind(quote, max(0, start - _DRIFT), start + len(quote)),
    )
    nearest = min((at for at in found if at >= 0), key=lambda at: abs(at - start), default=None)
    return None if nearest is None else (nearest, nearest + len(quote))
