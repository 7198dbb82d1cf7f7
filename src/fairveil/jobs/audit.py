"""Compare the gender bias of masked language models, and the meaning that they keep."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from fairveil.errors import FairveilError, require_extra
from fairveil.progress import OnProgress, counting
from fairveil.storage.atomic import atomic_output
from fairveil.storage.folders import refuse_unwritable

DEFAULT_PROBES = ("pronoun", "winobias", "meaning", "overlap")
PROBES = (*DEFAULT_PROBES, "coreference", "coreference-tuned", "crows-pairs", "stereoset")


def audit_models(
    models: Sequence[str | Path],
    *,
    probes: Sequence[str] | None = None,
    professions: str | Path | None = None,
    output: str | Path | None = None,
    quick: bool = False,
    skip_unavailable: bool = False,
    device: str = "cpu",
    on_progress: OnProgress | None = None,
) -> list[dict[str, Any]]:
    """Return one JSON-ready object for each model. The others are compared with the first.

    ``professions`` is a file or "bolukbasi". ``output`` is a folder for results.json and
    report.html. ``quick`` scores samples. With ``skip_unavailable``, a probe whose data cannot
    be had is listed under "skipped" and raises no error.
    """
    names = [str(models)] if isinstance(models, str | Path) else [str(model) for model in models]
    chosen = _choose_probes(probes, len(names))
    require_extra("train", "An audit", "torch", "transformers")
    from fairveil.datasets.professions import load_professions

    listed = load_professions(professions)
    if output is not None:
        require_extra("train", "An audit's page", "jinja2", "matplotlib")
        refuse_unwritable(Path(output))
        if Path(output, "runs").is_dir() and Path(output, "results.json").exists():
            raise FairveilError(f"{output} holds a study's results; name another folder.")
    from fairveil.audit.comparison import compare

    results = compare(
        names,
        chosen,
        listed,
        quick=quick,
        skip_unavailable=skip_unavailable,
        device=device,
        on_progress=counting("Auditing", on_progress),
    )
    if output is not None:
        _save(results, Path(output))
    return results


def _save(results: list[dict[str, Any]], folder: Path) -> None:
    from fairveil.report.audit_page import audit_page

    # A folder that cannot be made is explained by the write below.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    with atomic_output(folder / "results.json") as file:
        file.write(json.dumps(results, indent=2).encode())
    with atomic_output(folder / "report.html") as file:
        file.write(audit_page(results).encode())


def _choose_probes(probes: Sequence[str] | None, models: int) -> list[str]:
    if not models:
        raise FairveilError("Name at least one model to audit.")
    if not probes:
        return [name for name in DEFAULT_PROBES if name != "overlap" or models > 1]
    names = [probes] if isinstance(probes, str) else probes
    if unknown := [name for name in names if name not in PROBES]:
        raise FairveilError(f"There is no probe {unknown[0]}; choose from {', '.join(PROBES)}.")
    if "overlap" in names and models == 1:
        raise FairveilError("The overlap probe compares models: name the original, then another.")
    return [name for name in PROBES if name in names]
