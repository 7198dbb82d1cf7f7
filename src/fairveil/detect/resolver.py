"""Settle what the recognizers propose for a record: repeats, then overlaps, then the allow list.

No part of a proposed span is left in the text because another overlaps it. What was found
elsewhere in a group or a conversation joins the record as segments, from `KnownValues`.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice, pairwise

import regex

from fairveil.detect.mentions import complete_names, gather, name_spans
from fairveil.detect.name_repeats import mark_repeats
from fairveil.detect.recognizers import PhraseList
from fairveil.detect.tagged_text import TaggedText, Usage
from fairveil.io.columns.labels import classify
from fairveil.kinds import KINDS, priority_of
from fairveil.kinds.lists import AllowedValues
from fairveil.kinds.search import KindRecognizer
from fairveil.languages import Language
from fairveil.text.document import OTHER, Label, Segment
from fairveil.text.spans import ADDRESS, PERSON, PERSON_KEY, PHONE, Edit, Span, apply_edits
from fairveil.text.words import fold

_WORDS = regex.compile(r"(?s)[^\W_](?:.*[^\W_])?")
_INDEXED_WORD = regex.compile(r"(?V1)\p{Han}|[\p{L}\p{M}--\p{Han}]{2,}|\d{2,}")
# Between two characters of one word, hash or decimal.
_INSIDE_TOKEN = regex.compile(r"(?<=[^\W_\p{Han}]|\d\.)(?=\d)|(?<=\d)(?=[^\W_\p{Han}]|\.\d)")
_LINE_NUMBER = regex.compile(r"(?m)^[ \t\f]*+\K[0-9]{1,3}(?!\S)")
_LIST_NUMBER = regex.compile(r"(?m)(?<=^\h*)[1-9][0-9]?[.)]\h+(?=[(+]?[0-9]++(?!st|nd|rd|th))")
_FEWEST_NUMBERED = 10
_KNOWN = "(known)"
_SHORTEST_REPEAT = 4
_LABEL_REACH = 3
_HINT_SCORE = 0.7
# So that the cost of a record does not grow with what is known.
_KNOWN_PER_WORD = 8


class KnownValues:
    """Identifiers that were found outside a record. ``kinds`` has the kind of each."""

    def __init__(self, values: Iterable[tuple[str, str]] = ()) -> None:
        self.kinds: dict[str, str] = {}
        self._by_word: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for text, kind in values:
            self.add(text, kind)

    def add(self, text: str, kind: str) -> None:
        """Add a value as it is written, and without the gaps between its digits."""
        if kind != PERSON and len(text) < _SHORTEST_REPEAT:
            return
        for spelling in (text, regex.sub(r"(?<=\d)[ .-](?=\d)", "", text)):
            if spelling not in self.kinds:
                for word in set(_INDEXED_WORD.findall(fold(spelling))):
                    self._by_word[word].append((len(self.kinds), spelling))
            self.kinds[spelling] = kind

    def context_for(self, text: str) -> list[Segment]:
        """Return segments of the values that share a word with ``text``, oldest first."""
        # In lower case, Вера is faith.
        written = set(_INDEXED_WORD.findall(text))
        words = {fold(word) for word in written if word.isascii() or not word.islower()}
        latest = (reversed(self._by_word[word]) for word in self._by_word.keys() & words)
        values = sorted({value for each in latest for value in islice(each, _KNOWN_PER_WORD)})
        return [known_segment(value, self.kinds[value]) for _, value in values]


def known_segment(text: str, kind: str) -> Segment:
    """Return a segment all of which is found as ``kind``."""
    label = Label((kind,), is_whole=kind != PERSON)
    return Segment(_KNOWN, text, "full" if kind == PERSON else None, label=label)


@dataclass(frozen=True, slots=True)
class Resolver:
    """``literal`` has the kinds whose values repeat only as they are written.

    The kinds of ``rules`` know the other spellings of theirs. ``threshold`` is the detector's.
    """

    rules: KindRecognizer
    literal: Collection[str]
    allowed_values: AllowedValues
    allowed_names: PhraseList
    threshold: float
    language: Language

    def resolve(
        self,
        record: Sequence[Segment],
        proposed: list[list[Span]],
        names: list[TaggedText],
        hints: Sequence[list[Span]],
    ) -> list[list[Span]]:
        """Return the spans to replace in each segment, sorted and apart.

        ``names`` has the tokens of each segment, or nothing if the record has no name. ``hints``
        are what the rest of the input says of its words.
        """
        if any(proposed):
            self._repeat_spellings(record, proposed)
            self._repeat_literally(record, proposed)
        if names:
            for doc, segment, spans, own in zip(names, record, proposed, hints, strict=True):
                _weigh_hints(doc, own)
                self._weigh_spans(doc, segment.text, spans)
            self._repeat_names(names)
            for spans, doc in zip(proposed, names, strict=True):
                spans += name_spans(doc, self.language)
        if any(span.kind != PERSON for spans in proposed for span in spans):
            _spare_line_numbers(record, proposed)
            for segment, spans in zip(record, proposed, strict=True):
                spans[:] = [_without_list_number(segment.text, span) for span in spans]
        pairs = zip(record, proposed, strict=True)
        return [self._settle(segment.text, spans) if spans else spans for segment, spans in pairs]

    def _repeat_spellings(self, record: Sequence[Segment], proposed: list[list[Span]]) -> None:
        values: dict[str, list[str]] = defaultdict(list)
        taken = [joined([s for s in spans if s.kind in self.rules.kinds]) for spans in proposed]
        for segment, spans in zip(record, taken, strict=True):
            for span in spans:
                values[span.kind].append(segment.text[span.start : span.end])
        kinds = [KINDS[kind] for kind in sorted(self.rules.kinds, key=priority_of, reverse=True)]
        searches = [search for kind in kinds if kind.repeats and (search := kind.repeats(values))]
        for segment, spans, own in zip(record, proposed, taken, strict=True) if searches else ():
            if not segment.label.is_whole and (rest := blanked(segment.text, own)).strip("\0"):
                passage = self.rules.passage(rest, segment.label)
                for search in searches:
                    spans += passage.claim(search(passage))

    def _repeat_literally(self, record: Sequence[Segment], proposed: list[list[Span]]) -> None:
        """A known value or a person's key repeats in any case, and keeps its kind where it does."""
        exact: dict[str, Span] = {}
        whole: dict[str, Span] = {}
        for segment, spans in zip(record, proposed, strict=True):
            for span in (span for span in spans if span.end - span.start >= _SHORTEST_REPEAT):
                value = segment.text[span.start : span.end]
                if span.kind in self.literal:
                    exact[value] = span
                # A short key may equal a year or an amount.
                is_key = span.kind == PERSON_KEY and len(value) > _SHORTEST_REPEAT
                if segment.label.is_whole and (is_key or segment.column == _KNOWN):
                    whole[value] = span
        phrases = PhraseList([*exact, *whole])
        for segment, spans in zip(record, proposed, strict=True) if exact or whole else ():
            text = segment.text
            is_settled = segment.label.is_whole or segment.label.kind == OTHER
            for start, end, phrase in () if is_settled else phrases.matches(text):
                is_cut = _INSIDE_TOKEN.match(text, start) or _INSIDE_TOKEN.match(text, end)
                if phrase in whole and not is_cut:
                    spans[:] = [s for s in spans if not (start <= s.start and s.end <= end)]
                    spans.append(replace(whole[phrase], start=start, end=end))
                elif text[start:end] in exact:
                    spans.append(replace(exact[text[start:end]], start=start, end=end))

    def _weigh_spans(self, doc: TaggedText, text: str, spans: list[Span]) -> None:
        """Take other recognizers' persons. Spare allowed values, and a label such as "Visa:"."""
        starts, forms = doc.tokens.starts, doc.tokens.forms
        for span in spans:
            first, stop = bisect_left(starts, span.start), bisect_left(starts, span.end)
            if span.kind == PERSON:
                doc.given.update(doc.words(first, stop - 1))
                continue
            if self._is_allowed(text, span):
                doc.spared.update(range(first, stop))
            before = range(max(0, first - _LABEL_REACH), first) if doc.names else ()
            doc.spared.update(at for at in before if span.kind in classify(forms[at]).kinds)

    def _repeat_names(self, record: list[TaggedText]) -> None:
        for doc in record:
            self._complete(doc)
        # A repeat can bring a new word with it ("Okafor" finds "Okafor-Lund"), to be found in turn.
        for _ in range(2):
            counts, grew = [len(doc.names) for doc in record], False
            mark_repeats(record)
            for doc, count in zip(record, counts, strict=True):
                if (repeated := len(doc.names)) > count:
                    self._complete(doc)
                    grew |= len(doc.names) > repeated
            if not grew:
                break

    def _complete(self, doc: TaggedText) -> None:
        """Extend each name to its whole mention, and apply the allow and deny lists."""
        if not doc.is_name_cell:
            complete_names(doc, self.threshold, self.language)
        doc.names -= doc.spared
        phrases = self.allowed_names.among(doc.folded) if doc.names else ()
        # "Jordan" spares no "Ada Jordan".
        if allowed := {at for first, last, _ in phrases for at in range(first, last + 1)}:
            for mention in gather(doc):
                if (words := set(doc.words(*mention))) <= allowed:
                    doc.names -= words
        for at in doc.given:
            doc.add(at, 1.0)
            doc.cuts.pop(at, None)

    def _is_allowed(self, text: str, span: Span) -> bool:
        """Allowed persons are spared earlier, so that they have no repeats."""
        written = text[span.start : span.end]
        return span.kind != PERSON and self.allowed_values.holds(span.kind, written)

    def _settle(self, text: str, spans: list[Span]) -> list[Span]:
        """Join the values that overlap. A name keeps what lies outside a stronger span."""
        settled: list[Span] = []
        for _, group in groupby(sorted(spans, key=_tier, reverse=True), key=_tier):
            kept = [span for span in joined(list(group)) if not self._is_allowed(text, span)]
            if settled:
                ends = [span.end for span in settled]
                kept = sorted(settled + [p for s in kept for p in outside(text, s, settled, ends)])
            settled = kept
        return settled


def _spare_line_numbers(record: Sequence[Segment], proposed: list[list[Span]]) -> None:
    """Cut out of the spans the numbers that open lines, if most count up as in a transcript."""
    found = [[] if each.label.kinds else [*_LINE_NUMBER.finditer(each.text)] for each in record]
    values = [int(number[0]) for own in found for number in own]
    steps = [(a, b) for a, b in pairwise(values) if b == a + 1]
    if len(steps) < max(_FEWEST_NUMBERED, len(values) / 2):
        return
    counted = {value for step in steps for value in step}
    for segment, spans, own in zip(record, proposed, found, strict=True):
        numbers = [Span(*each.span()) for each in own if int(each[0]) in counted]
        ends = [number.end for number in numbers]
        spans[:] = [part for span in spans for part in outside(segment.text, span, numbers, ends)]


def _without_list_number(text: str, span: Span) -> Span:
    """The "1." of "1. 48 Juniper Lane" numbers a list, and is neither a flat nor a calling code."""
    number = span.kind in (ADDRESS, PHONE) and _LIST_NUMBER.match(text, span.start, span.end)
    return replace(span, start=number.end()) if number else span


def _weigh_hints(doc: TaggedText, hints: list[Span]) -> None:
    """A known person's name counts, except in "moved to Madison" or "Williams Energy"."""
    starts = doc.tokens.starts
    for hint in hints:
        words = list(doc.words(bisect_left(starts, hint.start), bisect_left(starts, hint.end) - 1))
        if hint.kind == OTHER:
            doc.spared.update(words)
        elif hint.score == 1 or not any(_is_location(doc, at) for at in words):
            for at in words:
                doc.add(at, _HINT_SCORE)


def _is_location(doc: TaggedText, at: int) -> bool:
    is_in_phrase = doc.tokens.forms[at - 1].islower() or doc.locations & {at - 1, at + 1}
    return at in doc.locations and doc.usage[at] != Usage.UNKNOWN and bool(is_in_phrase)


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return ``text`` with null characters in place of ``spans``, which are sorted and apart."""
    return apply_edits(text, [Edit(s.start, s.end, "\0" * (s.end - s.start)) for s in spans])


def _tier(span: Span) -> int:
    """All values share one tier. Names of persons, places and organisations each have theirs."""
    return min(priority_of(span.kind), priority_of(PERSON) + 1)


def joined(spans: list[Span]) -> list[Span]:
    """A span that holds another gives its kind to both. Otherwise the higher priority does."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda s: (s.start, -s.end, -priority_of(s.kind), -s.score)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
        elif span.end > (last := kept[-1]).end:
            stronger = max(last, span, key=lambda each: priority_of(each.kind))
            kept[-1] = replace(stronger, start=last.start, end=span.end)
    return kept


def outside(text: str, name: Span, others: list[Span], ends: list[int]) -> Iterator[Span]:
    """Yield the words of ``name`` that lie outside the sorted ``others``, which end at ``ends``."""
    position, at = name.start, bisect_right(ends, name.start)
    if at == len(others) or others[at].start >= name.end:
        yield name
        return
    while position < name.end:
        stop = min(name.end, others[at].start) if at < len(others) else name.end
        if words := _WORDS.search(text, position, max(position, stop)):
            yield replace(name, start=words.start(), end=words.end())
        position, at = ends[at] if at < len(others) else name.end, at + 1
