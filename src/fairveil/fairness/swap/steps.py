"""What a gender swap does to a chunk. Each result is a pure function of the records and options."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairveil.detect.finder import Finder
from fairveil.fairness.swap.professions import ProfessionFinder
from fairveil.fairness.swap.record import CODES, Swapped, swap_record
from fairveil.replace.record import Marked
from fairveil.run.steps import Outcome
from fairveil.text.document import Document, Segment
from fairveil.text.sentences import split_passage
from fairveil.text.spans import Edit

SWAPPED_WORDS = "swapped_words"
SWAPPED_NAMES = "swapped_names"
NAMES_LEFT = "names_left"

_GENDER_COLUMNS = ("gender", "sex")


@dataclass(frozen=True, slots=True)
class Twins:
    """A sentence of the corpus, its twin, and the distinct professions in it."""

    sentence: str
    twin: str
    professions: frozenset[str]


def swap_chunk(chunk: Sequence[Document], finder: Finder, *, keep_names: bool) -> list[Outcome]:
    outcomes = []
    for record, found in zip(chunk, finder.find([r.segments for r in chunk]), strict=True):
        pairs = zip(record.segments, found, strict=True)
        marked = [Marked(segment.text, spans, segment.role) for segment, spans in pairs]
        results = swap_record(marked, keep_names=keep_names)
        results = list(map(_swap_code, record.segments, results))
        edits = [
            [Edit(0, len(segment.text), result.text)] if result.text != segment.text else []
            for segment, result in zip(record.segments, results, strict=True)
        ]
        counts = {
            SWAPPED_WORDS: sum(result.words for result in results),
            SWAPPED_NAMES: sum(result.names for result in results),
            NAMES_LEFT: sum(result.names_left for result in results),
        }
        outcomes.append(Outcome(found, edits, counts))
    return outcomes


def _swap_code(segment: Segment, result: Swapped) -> Swapped:
    """An M left in a gender column would contradict the rest of its row."""
    is_code = segment.text in CODES and segment.column.lower().rpartition(".")[2] in _GENDER_COLUMNS
    return Swapped(CODES[segment.text], words=1) if is_code else result


def corpus_chunk(
    chunk: Sequence[Document], finder: Finder, professions: ProfessionFinder, *, keep_names: bool
) -> list[Twins]:
    """Return the sentences that have a profession. Only they reach the detector."""
    kept = [
        (sentence, found)
        for record in chunk
        for segment in record.segments
        if not segment.role
        for sentence in split_passage(segment.text)
        if (found := professions.find(sentence))
    ]
    names = finder.find_in_texts([sentence for sentence, _ in kept]) if kept else []
    twins = []
    for (sentence, found), spans in zip(kept, names, strict=True):
        # Were "actor" to become "actress", it would never be seen beside "she".
        spared = [[(start, end) for start, end, _ in found]]
        [twin] = swap_record([Marked(sentence, spans)], keep_names=keep_names, spared=spared)
        twins.append(Twins(sentence, twin.text, frozenset(each.profession for each in found)))
    return twins
