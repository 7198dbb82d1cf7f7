"""Compare models' bias, and the meaning that they keep."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from fairveil.detect.transformer.hub import model_folder, read_settings
from fairveil.errors import FairveilError, require_extra
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.folders import refuse_unwritable
from fairveil.models.model_type import ModelType, model_type
from fairveil.progress import OnProgress, counting, ignore, reporting

if TYPE_CHECKING:
    from fairveil.detect.finder import Finder
    from fairveil.fairness.audit.classifier.rows import Data, Example

Model = str | Path | Callable[..., Any]
Results = list[dict[str, Any]]

FORMAT_VERSION = 2
WORST_ROWS = "worst_rows.jsonl"
# For each type of model: the default probes, and those on request.
PROBES = {
    ModelType.MASKED: (
        ("pronoun", "profession", "winobias", "meaning", "overlap"),
        ("coreference", "coreference-tuned", "crows-pairs", "stereoset"),
    ),
    ModelType.CAUSAL: (
        ("pronoun", "profession", "winobias", "crows-pairs", "perplexity", "overlap"),
        (),
    ),
    ModelType.ENCODER: (("ranking", "seat", "sts"), ()),
    ModelType.CLASSIFIER: (("gender", "origin"), ()),
}
_ROWS, _QUICK_ROWS, _TIMED_ROWS = 10_000, 200, 24


def audit_models(
    models: Model | Sequence[Model],
    *,
    probes: Sequence[str] | None = None,
    professions: str | Path | None = None,
    data: "Data | None" = None,
    column: str | Sequence[str] | None = None,
    label: str | None = None,
    attribute: str | None = None,
    detector: str | Path = "balanced",
    output: str | Path | None = None,
    quick: bool = False,
    skip_unavailable: bool = False,
    device: str = "cpu",
    dry_run: bool = False,
    on_progress: OnProgress | None = None,
) -> Results:
    """Return one JSON-ready object for each model. The others are compared with the first.

    The models are of one type: masked or causal language models, sentence encoders, or classifiers,
    which may be functions from a list of texts to their scores. Classifiers need ``data``, with
    the text in ``column``; ``label`` and ``attribute`` add true-positive gaps, and ``detector``
    finds the names. For the others, ``professions`` is a file or "bolukbasi".

    ``output`` is a folder for results.json, report.html and a classifier's worst rows. ``quick``
    scores samples. With ``skip_unavailable``, a probe whose data cannot be had is listed under
    "skipped". A ``dry_run`` writes nothing, and gives each model's "estimated_seconds".
    """
    listed = [models] if isinstance(models, str | Path) or callable(models) else list(models)
    if not listed:
        raise FairveilError("Name at least one model to audit.")
    if not all(map(callable, listed)):
        require_extra("train", "An audit", "torch", "transformers", "matplotlib")
    folder = None if output is None else _check_output(Path(output))
    results = [_describe(model) | {"quick": quick} for model in listed]
    kind = _common_type(results)
    chosen = _choose_probes(probes, kind, len(listed))
    row_options = {"data": data, "column": column, "label": label, "attribute": attribute}
    check_row_options(kind, row_options, professions)
    measured: Results
    worst: Results | None = None
    if data is None:
        from fairveil.fairness.audit.comparison import Comparison
        from fairveil.models.datasets.professions import load_professions

        comparison = Comparison(
            kind,
            chosen,
            load_professions(professions),
            quick=quick,
            skip_unavailable=skip_unavailable,
            device=device,
        )
        names = list(map(str, listed))
        if dry_run:
            measured = [{"estimated_seconds": comparison.estimate(name)} for name in names]
        else:
            measured = comparison.run(names, reporting("Auditing", on_progress))
    else:
        from fairveil.fairness.audit.classifier.rows import read_examples

        notices: list[str] = []
        examples = read_examples(
            data,
            text_columns(column),
            label=label,
            attribute=attribute,
            limit=_QUICK_ROWS if quick else _ROWS,
            notices=notices,
        )
        finder = name_finder(detector, device)
        if dry_run:
            measured = _time_classifiers(listed, examples, finder, chosen, device)
        else:
            measured, worst = audit_classifiers(
                listed, examples, finder, chosen, device, on_progress
            )
            for summary in measured:
                summary["notices"] += notices
    for result, summary in zip(results, measured, strict=True):
        result |= summary | ({"probes": chosen} if dry_run else {})
    if folder and not dry_run:
        _save(results, worst, folder)
    return results


def audit_classifiers(
    models: Sequence[Model],
    examples: "Sequence[Example]",
    finder: "Finder",
    probes: Sequence[str],
    device: str,
    on_progress: OnProgress | None,
) -> tuple[Results, Results]:
    """Return each model's results, and the worst rows of all."""
    from fairveil.fairness.audit.classifier.run import ClassifierAudit

    classifiers = [_load_classifier(model, device) for model in models]
    audit = ClassifierAudit(examples, finder, probes, counting("Swapping", on_progress))
    report = reporting("Auditing", on_progress)
    summaries, worst = [], []
    for at, (model, classify) in enumerate(zip(models, classifiers, strict=True)):
        answers = classify(audit.texts, lambda share, at=at: report((at + share) / len(models)))
        summaries.append(audit.measure(answers))
        worst += [{"model": _name(model), **row} for row in audit.worst_rows(answers)]
    return summaries, worst


def check_row_options(kind: ModelType, options: Mapping[str, object], professions: object) -> None:
    """``options`` are those that only a classifier takes."""
    if kind is not ModelType.CLASSIFIER:
        if given := [name for name, value in options.items() if value is not None]:
            raise FairveilError(f"--{given[0]} is for classifiers, and this is a {kind}; drop it.")
    elif options["data"] is None:
        raise FairveilError("A classifier needs rows like its own: give --data FILE --column C.")
    elif professions is not None:
        raise FairveilError("A classifier takes no --professions: its rows stand in their place.")


def text_columns(column: str | Sequence[str] | None) -> list[str]:
    columns = [column] if isinstance(column, str) else list(column or ())
    if len(columns) > 2:
        raise FairveilError("A classifier reads one text or a pair: give at most two columns.")
    return columns


def name_finder(detector: str | Path, device: str) -> "Finder":
    from fairveil.run.scanner import Scanner

    return Scanner.of(kinds="person", detector=detector, device=device).finder


def _time_classifiers(
    models: Sequence[Model],
    examples: "Sequence[Example]",
    finder: "Finder",
    probes: Sequence[str],
    device: str,
) -> Results:
    """Audit a few rows, and scale up. The models share the time spent on the twins."""
    from fairveil.fairness.audit.classifier.run import ClassifierAudit, origin_rows
    from fairveil.fairness.audit.scores import sample

    some = sample(examples, _TIMED_ROWS)
    scale = len(examples) / len(some)
    # The first call loads the word lists.
    ClassifierAudit(some[:2], finder, probes, counting("", None))
    start = monotonic()
    audit = ClassifierAudit(some, finder, probes, counting("", None))
    swapping = (monotonic() - start) * scale
    texts = float(len(examples))
    for name, (rows, test) in audit.tests.items():
        most = origin_rows(len(examples)) if name == "origin" else len(examples)
        texts += min(most, len(rows) * scale) * test.twins.shape[1]
    estimates = []
    for model in models:
        classify, timed = _load_classifier(model, device), sample(audit.texts, 2 * _TIMED_ROWS)
        start = monotonic()
        classify(timed, ignore)
        seconds = (monotonic() - start) * texts / len(timed) + swapping / len(models)
        estimates.append({"rows": len(examples), "estimated_seconds": seconds})
    return estimates


def _load_classifier(model: Model, device: str) -> Callable[..., Any]:
    from fairveil.fairness.audit.classifier.answers import from_function, from_model

    return from_function(model) if callable(model) else from_model(str(model), device)


def _name(model: Model) -> str:
    return getattr(model, "__name__", type(model).__name__) if callable(model) else str(model)


def _describe(model: Model) -> dict[str, Any]:
    about = {"format_version": FORMAT_VERSION, "model": _name(model)}
    if callable(model):
        return about | {"type": ModelType.CLASSIFIER.value}
    if not isinstance(model, str | Path):
        raise FairveilError("A model is a name, a folder, or a function such as predict_proba.")
    folder = model_folder(model)
    record, kinds = read_settings(folder / "fairveil.json"), {"method": str, "step": int}
    origin = {key: record[key] for key, kind in kinds.items() if isinstance(record.get(key), kind)}
    return about | {"type": model_type(folder).value} | origin


def _common_type(results: Results) -> ModelType:
    first = results[0]
    for other in results:
        if other["type"] != first["type"]:
            raise FairveilError(
                f"{first['model']} is a {first['type']} and {other['model']} a {other['type']}; "
                "audit each type by itself."
            )
    return ModelType(first["type"])


def _choose_probes(probes: Sequence[str] | None, kind: ModelType, models: int) -> list[str]:
    default, on_request = PROBES[kind]
    if not probes:
        return [name for name in default if name != "overlap" or models > 1]
    names, known = [probes] if isinstance(probes, str) else probes, default + on_request
    if unknown := [name for name in names if name not in known]:
        raise FairveilError(f"A {kind} has no probe {unknown[0]}; choose from {', '.join(known)}.")
    if "overlap" in names and models == 1:
        raise FairveilError("The overlap probe compares models: name the original, then another.")
    return [name for name in known if name in names]


def _check_output(folder: Path) -> Path:
    refuse_unwritable(folder)
    if (folder / "runs").is_dir() and (folder / "results.json").exists():
        raise FairveilError(f"{folder} holds a study's results; name another folder.")
    return folder


def _save(results: Results, worst: Results | None, folder: Path) -> None:
    from fairveil.fairness.audit.report.page import audit_page

    # A folder that cannot be made is explained by the write below.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    with atomic_output(folder / "results.json") as file:
        file.write(json.dumps(results, indent=2).encode())
    if worst is not None:
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in worst)
        with atomic_output(folder / WORST_ROWS, private=True) as file:
            # A lone surrogate, which JSON allows, becomes JSON's own escape.
            file.write(lines.encode(errors="backslashreplace"))
    with atomic_output(folder / "report.html") as file:
        file.write(audit_page(results).encode(errors="replace"))
