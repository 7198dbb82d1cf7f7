"""Exchange the genders in Python objects and in files, and make the GEEP corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from fairveil.errors import FairveilError
from fairveil.fairness.swap.config import SwapConfig
from fairveil.fairness.swap.professions import ProfessionFinder
from fairveil.fairness.swap.steps import (
    NAMES_LEFT,
    SWAPPED_NAMES,
    SWAPPED_WORDS,
    Twins,
    corpus_chunk,
    swap_chunk,
)
from fairveil.io.listing import Sources
from fairveil.io.registry import FORMATS
from fairveil.io.storage.atomic import packed_output
from fairveil.io.storage.paths import Place, name_of
from fairveil.keys import resolve_key
from fairveil.models.datasets.professions import load_professions
from fairveil.options import takes
from fairveil.run.config import RunOptions
from fairveil.run.destinations import refuse_shared_paths
from fairveil.run.estimate import Estimate, estimate
from fairveil.run.job import Data, Job
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner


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
        step = partial(swap_chunk, keep_names=config.keep_names)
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
        return SwapSummary(
            rows=summary.rows,
            rows_changed=summary.rows_changed,
            swapped_words=counts[SWAPPED_WORDS],
            swapped_names=counts[SWAPPED_NAMES],
            words=summary.words,
            seconds=summary.seconds,
            notices=(*summary.notices, *_names_left(counts[NAMES_LEFT])),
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
        _refuse_table(output)
        refuse_shared_paths({"list of professions": professions}, {"output": output})
        listed = load_professions(professions)
        wanted = ProfessionFinder(listed)
        step = partial(corpus_chunk, professions=wanted, keep_names=self._config.keep_names)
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
                stream.write(_lines(pairs))
                rows += len(chunk)
                sentences += len(pairs)
                changed += sum(pair.twin != pair.sentence for pair in pairs)
                counts.update(name for pair in pairs for name in pair.professions)
            if not sentences:
                raise FairveilError(
                    "No sentence has a profession, so the corpus would be empty: "
                    "check the input, its columns and the list of professions."
                )
        return CorpusSummary(
            rows=rows,
            sentences=sentences,
            sentences_changed=changed,
            professions=dict(counts.most_common()),
            notices=(*run.tally.all_notices(), *run.notices, *_lacking(counts)),
        )


@takes(SwapConfig)
def swap(data: Data, **options: Any) -> Data:
    """Return a copy of ``data`` with genders exchanged. See `Swapper`."""
    return Swapper(**options)(data)


def _names_left(count: int) -> list[str]:
    if not count:
        return []
    return [
        f"Given names left as they are, though their bearers' gender was swapped: {count:,}. "
        "Their own gender is unknown or in doubt."
    ]


def _refuse_table(output: Place) -> None:
    extension = Path(name_of(output).lower().removesuffix(".gz")).suffix.removeprefix(".")
    if extension in FORMATS and extension != "text":
        raise FairveilError("A corpus is plain text: give the output a name that ends in .txt.")


def _lines(pairs: Sequence[Twins]) -> bytes:
    # A lone surrogate, which JSON allows, must not make the corpus unreadable.
    return "".join(f"{pair.sentence}\n{pair.twin}\n" for pair in pairs).encode(errors="replace")


def _lacking(counts: Counter[str]) -> list[str]:
    lacking = [profession for profession, count in counts.items() if not count]
    if not lacking:
        return []
    return [
        f"The corpus lacks {len(lacking)} of the {len(counts)} professions, so it can teach "
        f"nothing about them: {', '.join(lacking)}."
    ]
