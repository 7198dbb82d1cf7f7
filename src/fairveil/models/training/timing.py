"""Report the share of some work that is done, and estimate its time by starting it."""

from collections.abc import Callable
from time import monotonic

from fairveil.progress import OnProgress, counting

OnShare = Callable[[float], None]
_STEPS = 10_000


def reporting(stage: str, on_progress: OnProgress | None) -> OnShare:
    report = counting(stage, on_progress)
    return lambda share: report(round(share * _STEPS), _STEPS)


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
