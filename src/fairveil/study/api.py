"""Measure what de-identifying or debiasing costs on a task."""

import json
from pathlib import Path
from time import perf_counter
from typing import Any

from fairveil.errors import FairveilError, require_extra
from fairveil.io.storage.atomic import atomic_output
from fairveil.options import takes
from fairveil.study.config import StudyOptions
from fairveil.study.store import REPORT, RESULTS, Store
from fairveil.study.study_file import make_study


@takes(StudyOptions)
def run_study(source: str | Path, output: str | Path, **options: Any) -> dict[str, Any]:
    """Return the content of results.json, which is left in ``output`` with report.html.

    ``source`` is a data file, a study file or a built-in task. Each option is the flag of the same
    name, and outranks a study file. Runs that ``output`` already holds are not repeated. With
    ``skip_unavailable``, a task or model that cannot be had is listed under "skipped".
    ``on_notice`` hears which columns were taken for the text.
    """
    started = perf_counter()
    require_extra("study", "A study", "sklearn", "scipy", "matplotlib")
    from fairveil.study.page import study_page
    from fairveil.study.results import gather_results
    from fairveil.study.runner import Runner

    runner = Runner(make_study(source, options), Store(Path(output)))
    if not runner.trials:
        raise FairveilError(f"Nothing is left to run. {next(iter(runner.missing.values()))}")
    effort = runner.run_all()
    results = gather_results(runner)
    page = study_page(results)
    results["effort"] = effort | {"seconds": perf_counter() - started}
    for name, content in ((RESULTS, json.dumps(results, indent=2) + "\n"), (REPORT, page)):
        with atomic_output(Path(output, name)) as file:
            file.write(content.encode(errors="replace"))
    return results


@takes(StudyOptions)
def plan_study(source: str | Path, output: str | Path, **options: Any) -> dict[str, Any]:
    """Check a study as `run_study` would, and write nothing.

    Return its "runs", those still "due" in ``output``, the "seconds" that these should take on one
    worker, and the tasks and models that are "missing".
    """
    require_extra("study", "A study", "sklearn", "scipy", "matplotlib")
    from fairveil.study.results import data_cautions
    from fairveil.study.runner import Runner

    runner = Runner(make_study(source, options | {"skip_unavailable": True}), Store(Path(output)))
    cautions = [line for prepared in runner.prepared_tasks for line in data_cautions(prepared)]
    return {**runner.plan(), "cautions": cautions}
