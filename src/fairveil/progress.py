"""What every long job tells its ``on_progress``, and how a dry run is timed from that."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from time import monotonic

_STEPS = 10_000


@dataclass(frozen=True, slots=True)
class Progress:
    """``done`` of ``due`` rows, steps or runs of a ``stage``. A resumed job may start above zero.

    A file's rows are not counted beforehand: ``due`` is None, and ``share`` is that of its bytes,
    or None for a pipe. ``loss`` is a training step's.
    """

    stage: str
    done: int
    due: int | None = None
    share: float | None = field(default=None, kw_only=True)
    loss: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.due:
            object.__setattr__(self, "share", self.done / self.due)


OnProgress = Callable[[Progress], None]
OnShare = Callable[[float], None]


def ignore(*arguments: object) -> None:
    """Stand in for a callback that was not given."""


def counting(stage: str, on_progress: OnProgress | None) -> Callable[[int, int], None]:
    """Return a callback that takes how much of ``stage`` is done, and how much is due."""
    report = on_progress or ignore
    return lambda done, due: report(Progress(stage, done, due))


def rows_read(rows: int, share: float | None) -> Progress:
    return Progress("Reading", rows, share=share)


def reporting(stage: str, on_progress: OnProgress | None) -> OnShare:
    report = counting(stage, on_progress)
    return lambda share: report(round(share * _STEPS), _STEPS)


def shares_of(on_share: OnShare, count: int) -> Iterator[OnShare]:
    """Yield a callback for each of ``count`` equal parts of the work."""
    for number in range(count):
        yield lambda share, done=number: on_share((done + share) / count)  # type: ignore[misc]


class _Timed(Exception):
    """Stops the work. Its argument is the estimate."""


def estimate_seconds(work: Callable[[OnShare], object], *, patience: float) -> float:
    """Run ``work`` for about ``patience`` seconds. It reports its share done to its argument."""
    start = monotonic()
    first: list[float] = []

    def on_share(share: float) -> None:
        now = monotonic()
        # What comes before the first report is preparation, and happens once.
        if not first:
            first.extend((now, share))
        since, before = first
        if now - since >= patience and share > before:
            raise _Timed(since - start + (now - since) * (1 - before) / (share - before))

    try:
        work(on_share)
    except _Timed as timed:
        return float(timed.args[0])
    return monotonic() - start
