"""Exchange the genders in Python objects and in files, and make the GEEP corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from fairveil.detect.finder import Finder
from fairveil.errors import FairveilError
from fairveil.fairness.swap.config import SwapConfig
from fairveil.fairness.swap.record import CODES, Swapped, swap_record
from fairveil.io.listing import Sources
from fairveil.io.registry import format_by_extension
from fairveil.io.storage.atomic import packed_output
from fairveil.io.storage.paths import Place
from fairveil.keys import resolve_key
from fairveil.models.datasets.professions import ProfessionFinder, load_professions
from fairveil.options import takes
from fairveil.replace.record import Marked
from fairveil.run.config import RunOptions
from fairveil.run.destinations import refuse_shared_paths
from fairveil.run.estimate import Estimate, estimate
from fairveil.run.job import Data, Job
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner
from fairveil.run.steps import Outcome
from fairveil.text.document import Annotation, Document, Segment
from fairveil.text.sentences import split_passage

_GENDER_COLUMNS = ("gender", "sex")


@dataclass(frozen=True, slots=True, kw_only=True)
class SwapSummary:
    """``swapped_words`` counts pronouns, nouns and titles, and ``words`` all that were read."""

    rows: int
    rows_changed: int
    swapped_words: int
    swapped_names: int
    words: int
    seconds: float
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class CorpusSummary:
    """Twins are not counted. ``professions`` has each one's sentences, from most to none."""

    rows: int
    sentences: int
    sentences_changed: int
    professions: dict[str, int]
    notices: tuple[str, ...]


class Swapper:
    """Exchanges male and female in English text: pronouns, nouns, titles and given names.

    With ``keep_names``, given names stay. A key changes no result: it lets a killed run resume.
    Bad options or data raise `FairveilError`.
    """

    @takes(SwapConfig)
    def __init__(self, **options: Any) -> None:
        self._config = config = SwapConfig.parse(options)
        scanner = Scanner(config)
        step = partial(_swap_chunk, keep_names=config.keep_names)
        key = resolve_key(config.key, config.key_file)
        self._job = Job(scanner, step, scanner.selection, key)

    def __call__(self, data: Data, *, batched: bool = False) -> Data:
        """Return a swapped copy of whatever a `Deidentifier` takes: strings, records, tables."""
        return self._job.rewrite_object(data, batched=batched)

    @takes(RunOptions)
    def file(self, source: Sources, output: Place, **options: Any) -> SwapSummary:
        """Stream a dataset into ``output``, as `Deidentifier.file` does."""
        run = Run(self._job, source, output, RunOptions.parse(options))
        run.rewrite(self._job.scanner.settings())
        summary, counts = run.summary(), run.tally.counts
        notices = summary.notices
        if left := counts["names_left"]:
            notices += (
                f"Given names left as they are, though their bearers' gender was swapped: "
                f"{left:,}. Their own gender is unknown or in doubt.",
            )
        return SwapSummary(
            rows=summary.rows,
            rows_changed=summary.rows_changed,
            swapped_words=counts["swapped_words"],
            swapped_names=counts["swapped_names"],
            words=summary.words,
            seconds=summary.seconds,
            notices=notices,
        )

    @takes(RunOptions)
    def estimate(self, source: Sources, output: Place | None = None, **options: Any) -> Estimate:
        """Say from a sample how long `file` would take, as `Deidentifier.estimate` does."""
        return estimate(Run(self._job, source, output, RunOptions.parse(options)))

    @takes(RunOptions)
    def corpus(
        self,
        source: Sources,
        output: Place,
        *,
        professions: str | Path | None = None,
        **options: Any,
    ) -> CorpusSummary:
        """Write each sentence that has a profession on one line, and its twin on the next.

        ``professions`` is None for the built-in list, "bolukbasi", or a file. If no sentence has
        one, it raises `FairveilError` and leaves no file.
        """
        if format_by_extension(output) not in (None, "text"):
            raise FairveilError("A corpus is plain text: give the output a name that ends in .txt.")
        refuse_shared_paths({"list of professions": professions}, {"output": output})
        listed = load_professions(professions)
        wanted = ProfessionFinder(listed)
        step = partial(_corpus_chunk, professions=wanted, keep_names=self._config.keep_names)
        job = replace(self._job, step=step)
        run = Run(job, source, output, RunOptions.parse(options), has_one_output=True)
        counts = Counter(dict.fromkeys(listed, 0))
        rows = sentences = changed = 0
        with (
            run.journal(job.scanner.settings() | {"corpus": listed}) as journal,
            run.start() as engine,
            packed_output(output) as stream,
        ):
            for _, _, chunk, pairs in run.results(engine, journal):
                rows += len(chunk)
                sentences += len(pairs)
                for sentence, twin, found in pairs:
                    # A lone surrogate, which JSON allows, must not make the corpus unreadable.
                    stream.write(f"{sentence}\n{twin}\n".encode(errors="replace"))
                    changed += twin != sentence
                    counts.update(found)
            if not sentences:
                raise FairveilError(
                    "No sentence has a profession, so the corpus would be empty: "
                    "check the input, its columns and the list of professions."
                )
        notices = [*run.tally.all_notices(), *run.notices]
        if lacking := [profession for profession, count in counts.items() if not count]:
            notices.append(
                f"The corpus lacks {len(lacking)} of the {len(counts)} professions, so it can "
                f"teach nothing about them: {', '.join(lacking)}."
            )
        return CorpusSummary(
            rows=rows,
            sentences=sentences,
            sentences_changed=changed,
            professions=dict(counts.most_common()),
            notices=tuple(notices),
        )


@takes(SwapConfig)
def swap(data: Data, **options: Any) -> Data:
    """Return a copy of ``data`` with genders exchanged. See `Swapper`."""
    return Swapper(**options)(data)


def _swap_chunk(chunk: Sequence[Document], finder: Finder, *, keep_names: bool) -> list[Outcome]:
    outcomes = []
    for record, found in zip(chunk, finder.find([r.segments for r in chunk]), strict=True):
        pairs = zip(record.segments, found, strict=True)
        marked = [Marked("" if _stays(s) else s.text, spans, s.role) for s, spans in pairs]
        results = swap_record(marked, keep_names=keep_names)
        results = list(map(_swap_code, record.segments, results))
        new = zip(record.segments, results, strict=True)
        edits = record.edits_to(s.text if _stays(s) else result.text for s, result in new)
        counts = {
            "swapped_words": sum(result.words for result in results),
            "swapped_names": sum(result.names for result in results),
            "names_left": sum(result.names_left for result in results),
        }
        outcomes.append(Outcome(found, edits, counts))
    return outcomes


def _stays(segment: Segment) -> bool:
    """Tell an annotation's class, or a column that is not selected but might have been one."""
    return segment.annotation == Annotation()


def _swap_code(segment: Segment, result: Swapped) -> Swapped:
    """An M left in a gender column would contradict the rest of its row."""
    is_code = segment.text in CODES and segment.column.lower().rpartition(".")[2] in _GENDER_COLUMNS
    return Swapped(CODES[segment.text], words=1) if is_code else result


def _corpus_chunk(
    chunk: Sequence[Document], finder: Finder, professions: ProfessionFinder, *, keep_names: bool
) -> list[tuple[str, str, set[str]]]:
    """Return each sentence with a profession, its twin and its professions. No other is scanned."""
    kept = [
        (sentence, found)
        for record in chunk
        for segment in record.segments
        if not (segment.role or segment.is_annotation)
        for sentence in split_passage(segment.text)
        if (found := professions.find(sentence))
    ]
    names = finder.find_in_texts([sentence for sentence, _ in kept]) if kept else []
    twins = []
    for (sentence, found), spans in zip(kept, names, strict=True):
        # Were "actor" to become "actress", it would never be seen beside "she".
        spared = [[(start, end) for start, end, _ in found]]
        [twin] = swap_record([Marked(sentence, spans)], keep_names=keep_names, spared=spared)
        twins.append((sentence, twin.text, {each.profession for each in found}))
    return twins
