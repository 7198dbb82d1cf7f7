"""Compare models' bias, and the meaning that they keep."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fairveil.detect.transformer.hub import model_folder, read_settings
from fairveil.errors import FairveilError, require_extra
from fairveil.fairness.config import PROBES, AuditConfig
from fairveil.io.storage.atomic import atomic_output, write_errors
from fairveil.io.storage.folders import refuse_unwritable
from fairveil.models.model_type import ModelType, model_type
from fairveil.options import listed, takes

Model = str | Path | Callable[..., Any]
Results = list[dict[str, Any]]
"""An audit's JSON: one object for each model."""

FORMAT_VERSION = 3
WORST_ROWS = "worst_rows.jsonl"


@takes(AuditConfig)
def audit_models(models: Model | Sequence[Model], **options: Any) -> Results:
    """Return one JSON-ready object for each model. The others are compared with the first.

    The models are of one type: masked or causal language models, sentence encoders, or classifiers,
    which may be functions from a list of texts to their scores. The options are the flags of
    ``fairveil audit``, and ``on_progress``. A ``dry_run`` gives each model's "estimated_seconds".
    """
    config = AuditConfig.parse(options)
    models = [models] if callable(models) else listed(models)
    if not models:
        raise FairveilError("Name at least one model to audit.")
    if not all(isinstance(model, str | Path) or callable(model) for model in models):
        raise FairveilError("A model is a name, a folder, or a function such as predict_proba.")
    if config.endpoint and any(map(callable, models)):
        raise FairveilError("With --endpoint, a model is the name that the URL knows it by.")
    if not (config.endpoint or all(map(callable, models))):
        require_extra("train", "An audit", "torch", "transformers", "matplotlib")
    if folder := config.output:
        refuse_unwritable(folder)
        if (folder / "runs").is_dir() and (folder / "results.json").exists():
            raise FairveilError(f"{folder} holds a study's results; name another folder.")
    results = [_describe(model, config) | {"quick": config.quick} for model in models]
    kind = _common_type(results)
    if kind is ModelType.ENCODER and (config.data is None) != (config.queries is None):
        raise FairveilError(
            "A sentence encoder is audited on your documents by --data and --queries."
        )
    if config.queries is not None:
        if kind not in (ModelType.ENCODER, ModelType.CLASSIFIER):
            raise FairveilError(f"--queries is for encoders and rerankers, not a {kind}; drop it.")
        # Each search is a class, which the rows in its top k get.
        kind = ModelType.CLASSIFIER
    probes = _choose_probes(config.probes, kind, len(models))
    config.check_rows(kind, "label", "attribute", "favourable")
    if config.data is None:
        from fairveil.fairness.audit.comparison import compare

        measured = compare(list(map(str, models)), kind, probes, config)
    else:
        from fairveil.fairness.audit.classifier.run import audit_classifiers

        measured = audit_classifiers(models, probes, config)
    worst = []
    for result, summary in zip(results, measured, strict=True):
        worst += [{"model": result["model"], **row} for row in summary.pop("worst_rows", ())]
        result |= summary | ({"probes": probes} if config.dry_run else {})
    if folder and not config.dry_run:
        _save(results, None if config.data is None else worst, folder)
    return results


def _describe(model: Model, config: AuditConfig) -> dict[str, Any]:
    name = getattr(model, "__name__", type(model).__name__) if callable(model) else str(model)
    about = {"format_version": FORMAT_VERSION, "model": name}
    if callable(model) or config.endpoint:
        return about | {"type": ModelType.CLASSIFIER.value}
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


def _choose_probes(names: Sequence[str], kind: ModelType, models: int) -> list[str]:
    default, on_request = PROBES[kind]
    if not names:
        return [name for name in default if name != "overlap" or models > 1]
    known = default + on_request
    if unknown := [name for name in names if name not in known]:
        raise FairveilError(f"A {kind} has no probe {unknown[0]}; choose from {', '.join(known)}.")
    if "overlap" in names and models == 1:
        raise FairveilError("The overlap probe compares models: name the original, then another.")
    return [name for name in known if name in names]


def _save(results: Results, worst: Results | None, folder: Path) -> None:
    from fairveil.fairness.audit.report.text import audit_page

    files = {"results.json": json.dumps(results, indent=2), "report.html": audit_page(results)}
    if worst is not None:
        files[WORST_ROWS] = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in worst)
    with write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        with atomic_output(folder / name, private=name == WORST_ROWS) as file:
            # A lone surrogate, which JSON allows, becomes JSON's own escape.
            file.write(text.encode(errors="backslashreplace"))
