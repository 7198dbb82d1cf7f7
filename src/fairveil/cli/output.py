"""Progress bars and summaries. They go to stderr, and hold no text from the data."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from textwrap import shorten
from time import monotonic
from typing import TYPE_CHECKING

import typer

from fairveil.progress import OnProgress, Progress
from fairveil.run.wording import printable
from fairveil.text.spans import PERSON

if TYPE_CHECKING:
    from fairveil.detect.profile import ColumnDecision
    from fairveil.fairness.swap.api import CorpusSummary, SwapSummary
    from fairveil.models.detector.api import Evaluation
    from fairveil.run.estimate import Estimate
    from fairveil.run.summary import Summary


_SECONDS_BETWEEN_LINES = 60
_LINE_WIDTH = 600
_ACTIONS = {
    "replace": "Replaced whole",
    "scan": "Scanned as text",
    "keep": "Kept",
    "drop": "Emptied",
}


class _LogLines:
    """For a log, in place of a bar. Only the last minute gives the pace: resuming is quick."""

    def __init__(self) -> None:
        self._time, self._share = monotonic(), 0.0

    def show(self, caption: str, share: float | None) -> None:
        if (seconds := monotonic() - self._time) < _SECONDS_BETWEEN_LINES:
            return
        if share and share > self._share:
            left = seconds * (1 - share) / (share - self._share)
            caption += f", {share:.0%}, about {_duration(left)} left"
        typer.echo(caption, err=True)
        self._time, self._share = monotonic(), share or 0.0


@contextmanager
def _bar(*, is_shown: bool) -> Iterator[Callable[[str, float | None], None]]:
    """Give a function that takes a caption and the share done, if known."""
    if not is_shown or not sys.stderr.isatty():
        yield _LogLines().show if is_shown else lambda caption, share: None
        return
    # Imported late: it takes a tenth of a small job's time.
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Loading", total=None)
        yield lambda caption, share: bar.update(
            task, description=caption, completed=share, total=None if share is None else 1
        )


@contextmanager
def row_progress(output: str, *, quiet: bool) -> Iterator[OnProgress]:
    # A bar would be drawn over data that goes to the same terminal.
    with _bar(is_shown=not quiet and not (output == "-" and sys.stdout.isatty())) as show:
        yield lambda progress: show(_count(progress.done, "row"), progress.share)


@contextmanager
def stage_progress(*, quiet: bool = False) -> Iterator[OnProgress]:
    def report(progress: Progress) -> None:
        caption = progress.stage
        if progress.loss is not None:
            caption += f", step {progress.done:,} of {progress.due:,}, loss {progress.loss:.3f}"
            if progress.share == 1 and not quiet:
                typer.echo(caption, err=True)
        show(caption, progress.share)

    with _bar(is_shown=not quiet) as show:
        yield report


def print_summary(summary: Summary, verb: str, rows_are: str, *, quiet: bool) -> None:
    files = f" of {_count(summary.files, 'file')}" if summary.files > 1 else ""
    rows = max(summary.rows_changed, summary.rows_with_identifiers)
    lines = [
        f"{verb} {_count(summary.names, 'name')} ({summary.distinct_names:,} distinct) in "
        f"{_count(summary.rows, 'row')}{files}; {rows / max(1, summary.rows):.1%} "
        f"of rows {rows_are}; {summary.words / summary.seconds:,.0f} words per second."
    ]
    if others := {kind: count for kind, count in summary.kinds.items() if kind != PERSON}:
        lines.append(f"{verb} also: {_by_kind(others)}.")
    if summary.languages:
        shares = (f"{code} {share:.0%}" for code, share in summary.languages.items())
        lines.append(f"Languages: {', '.join(shares)}.")
    lines += _column_lines(summary.column_kinds)
    lines += map(str, summary.uniqueness)
    if summary.clashes:
        lines.append(f"Redrew {_count(summary.clashes, 'stand-in')} after a clash in a record.")
    left_out = (f"Left out {line}" for line in summary.left_out)
    print_lines(lines, [*summary.notices, *left_out], quiet=quiet)


def print_estimate(estimate: Estimate) -> None:
    """Print to stdout: it is what was asked for."""
    lines = [f"Kinds: {', '.join(estimate.kinds_sought)}."]
    lines.append(f"Columns, with what a sample of {_count(estimate.sampled_rows, 'row')} holds:")
    lines += (
        f"  {name}: {_by_kind(found) or 'nothing'}" for name, found in estimate.columns.items()
    )
    lines += _column_lines(estimate.column_kinds)
    speed = (
        f"{estimate.words_per_second:,.0f} words per second on {_count(estimate.workers, 'worker')}"
    )
    if estimate.seconds is None:
        lines.append(f"Expect {speed}; a pipe does not tell its length.")
    else:
        lines.append(
            f"Estimated time: {_duration(estimate.seconds)} for about {estimate.rows:,} rows and "
            f"{estimate.words:,} words in {_count(estimate.files, 'file')}, at {speed}."
        )
    for line in (*lines, *estimate.notices, "Nothing was written."):
        typer.echo(printable(line))


def _column_lines(decisions: Sequence[ColumnDecision]) -> list[str]:
    """One line for each way of treating a column. Plain text alone needs none."""
    groups: dict[str, list[str]] = {}
    for column, kind, action, reason in decisions:
        title = "Treated as names" if (kind, action) == (PERSON, "replace") else _ACTIONS[action]
        notes = [kind] if kind not in (PERSON, "text") else []
        notes += [f"by its {reason}"] if reason == "content" else []
        groups.setdefault(title, []).append(f"{column} ({', '.join(notes)})" if notes else column)
    if groups.keys() == {_ACTIONS["scan"]}:
        return []
    return [f"{title}: {shorten(', '.join(each), _LINE_WIDTH)}." for title, each in groups.items()]


def print_swap_summary(summary: SwapSummary, *, quiet: bool) -> None:
    line = (
        f"Swapped {_count(summary.swapped_words, 'word')} and "
        f"{_count(summary.swapped_names, 'given name')} in {_count(summary.rows, 'row')}; "
        f"{summary.rows_changed / max(1, summary.rows):.1%} of rows changed; "
        f"{summary.words / summary.seconds:,.0f} words per second."
    )
    print_lines([line], summary.notices, quiet=quiet)


def print_corpus_summary(summary: CorpusSummary, *, quiet: bool) -> None:
    lines = [
        *(f"{count:>11,}  {name}" for name, count in summary.professions.items() if count),
        f"Wrote {_count(summary.sentences, 'sentence')} with a profession, each with its twin; "
        f"{summary.sentences_changed / summary.sentences:.1%} of twins differ.",
    ]
    print_lines(lines, summary.notices, quiet=quiet)


def print_lines(lines: Sequence[str], notices: Sequence[str], *, quiet: bool) -> None:
    """Notices are printed even when ``quiet``: they may say that something went unscanned."""
    for line in notices if quiet else (*lines, *notices):
        typer.echo(printable(line), err=True)


def print_evaluation(result: Evaluation, misses: int) -> None:
    """Print to stdout: the misses are the user's data, and what was asked for."""
    if PERSON in result.kinds:
        typer.echo(
            f"precision {result.precision:.3f}  recall {result.recall:.3f}  "
            f"F1 {result.f1:.3f}  F2 {result.f2:.3f}\n"
            f"{_count(result.name_words, 'name word')}, {len(result.misses):,} missed, "
            f"{_count(result.false_alarms, 'false alarm')}"
        )
    for kind, own in result.kinds.items():
        if kind != PERSON:
            typer.echo(
                f"{kind}: precision {own.precision:.3f}  recall {own.recall:.3f}  "
                f"of {_count(own.found + len(own.misses), 'word')}"
            )
    if parity := result.parity:
        for title, groups in (("origin", parity.by_origin), ("gender", parity.by_gender)):
            typer.echo(f"\nRecall by {title}")
            for group, recall in groups.items():
                typer.echo(f"  {group:<20} {recall.share:.3f}  of {_count(recall.words, 'word')}")
        typer.echo(f"\nOrigins differ by at most {100 * parity.origin_gap:.1f} points.")
    for kind, own in result.kinds.items():
        if shown := own.misses[:misses]:
            title = "Misses" if kind == PERSON else f"Misses of {kind}"
            typer.echo(f"\n{title} ({len(shown):,} of {len(own.misses):,})")
        for miss in shown:
            typer.echo(printable(f"  row {miss.row}: {miss.word}  in  {miss.context}"))


def _by_kind(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items())


def _duration(seconds: float) -> str:
    if seconds < 120:
        return _count(max(1, round(seconds)), "second")
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
