"""Measure what de-identifying or debiasing costs on a task."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from fairveil.errors import FairveilError, require_extra
from fairveil.io.storage.atomic import atomic_output
from fairveil.progress import OnProgress, ignore
from fairveil.run.config import Placement
from fairveil.run.scanner import Scanner
from fairveil.study.settings import Detection
from fairveil.study.study_file import make_study

if TYPE_CHECKING:
    from fairveil.study.running.runner import Runner


class StudyOptions(TypedDict, total=False):
    """Each is the flag of the same name, and outranks a study file. None leaves it unset."""

    label: str | None
    dev: str | Path | None
    test: str | Path | None
    columns: str | Sequence[str] | None
    group: str | None
    attribute: str | None
    metric: str | None
    max_rows: int | None
    strategies: str | Sequence[str] | None
    as_published: bool | None
    scope: str | None
    seeds: int | None
    train_on: str | None
    augment: str | None
    margin: float | None
    detector: str | Path | None
    transformer: str | Path | None
    threshold: float | None
    locale: str | None
    models: str | Path | Sequence[str | Path] | None
    batch_size: int | Sequence[int] | None
    learning_rate: float | Sequence[float] | None
    epochs: int | Sequence[int] | None
    max_length: int | None
    weigh_classes: bool | None
    device: str | None


def run_study(
    source: str | Path,
    output: str | Path,
    *,
    skip_unavailable: bool = False,
    workers: int | None = None,
    engine: str = "local",
    ray_address: str | None = None,
    on_progress: OnProgress | None = None,
    on_notice: Callable[[str], None] | None = None,
    **options: Unpack[StudyOptions],
) -> dict[str, Any]:
    """Return the content of results.json, which is left in ``output`` with report.html.

    ``source`` is a data file, a study file or a built-in task. Runs that ``output`` already holds
    are not repeated. With ``skip_unavailable``, a task or model that cannot be had is listed under
    "skipped". ``on_notice`` hears which columns were taken for the text.
    """
    started = perf_counter()
    require_extra("study", "A study", "sklearn", "scipy", "matplotlib")
    from fairveil.study.report.page import study_page
    from fairveil.study.results import gather_results
    from fairveil.study.running.store import REPORT, RESULTS

    placement = Placement.parse({"workers": workers, "engine": engine, "ray_address": ray_address})
    runner = _set_up(source, output, options, skip_unavailable, on_notice)
    if not runner.trials:
        raise FairveilError(f"Nothing is left to run. {next(iter(runner.missing.values()))}")
    stats = runner.run_all(placement, on_progress or ignore)
    results = gather_results(runner)
    page = study_page(results)
    results["effort"] = {
        "runs": stats.runs,
        "reused": stats.reused,
        "seconds": perf_counter() - started,
        "seconds_in_runs": stats.seconds,
    }
    for name, content in ((RESULTS, json.dumps(results, indent=2) + "\n"), (REPORT, page)):
        with atomic_output(Path(output, name)) as file:
            file.write(content.encode(errors="replace"))
    return results


def plan_study(
    source: str | Path,
    output: str | Path,
    *,
    on_notice: Callable[[str], None] | None = None,
    **options: Unpack[StudyOptions],
) -> dict[str, Any]:
    """Check a study as `run_study` would, and write nothing.

    Return its "runs", those still "due" in ``output``, the "seconds" that these should take, and
    the tasks and models that are "missing".
    """
    require_extra("study", "A study", "sklearn", "scipy", "matplotlib")
    from fairveil.study.results import data_cautions
    from fairveil.study.running.estimate import estimate

    runner = _set_up(source, output, options, True, on_notice)
    cautions = [line for prepared in runner.prepared_tasks for line in data_cautions(prepared)]
    return {**estimate(runner), "cautions": cautions}


def _set_up(
    source: str | Path,
    output: str | Path,
    options: StudyOptions,
    skip_unavailable: bool,
    on_notice: Callable[[str], None] | None,
) -> Runner:
    from fairveil.study.running.runner import Runner
    from fairveil.study.running.store import Store

    study = make_study(source, options)
    scanners: dict[Detection, Scanner] = {
        task.detection: Scanner.of(kinds="person", device=study.device, **asdict(task.detection))
        for task in study.tasks
    }
    return Runner(
        study,
        Store(Path(output)),
        lambda detection: scanners[detection].finder,
        skip_unavailable=skip_unavailable,
        on_notice=on_notice or ignore,
    )
