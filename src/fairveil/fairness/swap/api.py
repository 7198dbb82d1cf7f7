"""Exchange the genders in Python objects and in files, and make the GEEP corpus."""

from collections import Counter
from collections.abc import Sequence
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
from fairveil.run.config import RunOptions
from fairveil.run.destinations import refuse_clashes, refuse_for_folder, refuse_shared_paths
from fairveil.run.estimate import Estimate, estimate
from fairveil.run.rewrite_files import Data, rewrite_files, rewrite_object
from fairveil.run.rewriting import Rewrite
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner
from fairveil.run.summary import CorpusSummary, SwapSummary, notices_of, summarise
from fairveil.run.tally import Tally
from fairveil.run.task import Task
from fairveil.text.spans import PERSON


class Swapper:
    """Exchanges male and female in English text: pronouns, nouns, titles and given names.

    With ``keep_names``, given names stay. A key changes no result: it lets a killed run resume.
    Bad options or data raise `FairveilError`.
    """

    def __init__(self, **options: Any) -> None:
        self._config = config = SwapConfig.parse(options)
        self._scanner = scanner = Scanner(config)
        step = partial(swap_chunk, keep_names=config.keep_names)
        key = resolve_key(config.key, config.key_file)
        self._task = Rewrite(scanner, step, scanner.selection, key=key)

    def __call__(self, data: Data, *, batched: bool = False) -> Data:
        """Return a swapped copy of whatever a `Deidentifier` takes: strings, records, tables."""
        return rewrite_object(data, self._task, batched=batched)

    def file(self, source: Sources, output: Place, **options: Any) -> SwapSummary:
        """Stream a dataset into ``output``, as `Deidentifier.file` does."""
        run = Run(source, output, RunOptions.parse(options))
        self._refuse_destination(run, output)
        settings = self._scanner.settings()
        totals = rewrite_files(self._task, run, output, settings)
        summary = summarise(totals.tally, totals.seconds, *run.notices)
        return SwapSummary(
            rows=summary.rows,
            rows_changed=summary.rows_changed,
            swapped_words=totals.tally.counts[SWAPPED_WORDS],
            swapped_names=totals.tally.counts[SWAPPED_NAMES],
            words=summary.words,
            seconds=totals.seconds,
            notices=(*summary.notices, *_names_left(totals.tally.counts[NAMES_LEFT])),
        )

    def estimate(self, source: Sources, output: Place | None = None, **options: Any) -> Estimate:
        """Say from a sample how long `file` would take, as `Deidentifier.estimate` does."""
        run = Run(source, output or "-", RunOptions.parse(options))
        if output is not None:
            self._refuse_destination(run, output)
        return estimate(self._task, run, [PERSON])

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
        run = Run(source, "-", RunOptions.parse(options))
        refuse_clashes(run.sources, self._config.key_file, output=output)
        refuse_shared_paths({"list of professions": professions}, {"output": output})
        listed = load_professions(professions)
        wanted = ProfessionFinder(listed)
        step = partial(corpus_chunk, professions=wanted, keep_names=self._config.keep_names)
        task = run.reading(Task(self._scanner, step, self._task.selection))
        counts, tally = Counter(dict.fromkeys(listed, 0)), Tally()
        rows = sentences = changed = 0
        settings = {**self._scanner.settings(), "corpus": listed}
        with (
            run.journal(self._task, output, settings) as journal,
            run.start(task) as engine,
            packed_output(output) as stream,
        ):
            for _, _, chunk, pairs in run.read(task, output, engine, journal, tally):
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
            notices=(*notices_of(tally), *run.notices, *_lacking(counts)),
        )

    def _refuse_destination(self, run: Run, output: Place) -> None:
        refuse_clashes(run.sources, self._config.key_file, output=output)
        if run.collection:
            refuse_for_folder(run.collection, output)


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
