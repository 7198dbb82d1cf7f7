"""Repeat the whole experiment of Fatemi et al. (2023), stage by stage, in one folder."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fairveil.errors import FairveilError, require_extra
from fairveil.fairness.audit.api import audit_models
from fairveil.fairness.debias.api import debias_model
from fairveil.fairness.swap.api import Swapper
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.folders import refuse_if_taken
from fairveil.models.datasets.professions import load_professions
from fairveil.options import takes
from fairveil.study.api import plan_study, run_study
from fairveil.study.config import GeepOptions

FORMAT_VERSION = 1
METHODS = ("geep", "sppa", "balance")
_COREFERENCE = "coreference-tuned"
_SETTINGS, _RESULTS = "settings.json", "results.json"
# As long as a usual sentence of Wikipedia, to time the training before there is a corpus.
_TIMED_SENTENCE = (
    "After the family had moved to the coast in 1921, she worked for eleven years as a {} in "
    "the old town, and later wrote a book about it.\n"
)


@dataclass(frozen=True, slots=True)
class _Scale:
    """``training`` has each method's options, and ``study`` the top of a study file."""

    model: str
    detector: str
    training: dict[str, dict[str, Any]]
    study: dict[str, Any]


_PAPER = _Scale(
    "google-bert/bert-base-uncased",
    "balanced",
    {"geep": {}, "sppa": {}},
    # The paper gives no grid. This one follows those of BERT's and RoBERTa's authors.
    {
        "tasks": ["cola", "rte", "mrpc", "stsb", "sst2", "mnli", "qnli", "qqp"],
        "seeds": 5,
        "batch_size": 32,
        "learning_rate": [1e-5, 2e-5, 3e-5, 5e-5],
        "epochs": 3,
    },
)
_SHORT_RUN = {"batch_size": 32, "micro_batch_size": 16, "max_length": 64, "checkpoint_every": 50}
_REDUCED = _Scale(
    "distilbert/distilbert-base-uncased",
    "fast",
    # At the paper's rate, so short a run would leave GEEP's rows random.
    {
        "geep": _SHORT_RUN | {"steps": 250, "learning_rate": 1e-2},
        "sppa": _SHORT_RUN | {"steps": 120, "learning_rate": 5e-5},
    },
    {
        "tasks": ["sst2"],
        "max_rows": 500,
        "seeds": 3,
        "batch_size": 16,
        "learning_rate": 5e-5,
        "epochs": 1,
        "max_length": 64,
    },
)


@takes(GeepOptions)
def run_geep(source: str | Path, output: str | Path, **options: Any) -> dict[str, Any]:
    """Make a corpus of ``source``, debias by three methods, audit, and study what is forgotten.

    The settings are the paper's, or ``reduced`` ones for a CPU. The same call resumes a killed run.
    Return the "audit" and the "study", which ``output`` also holds. A ``dry_run`` writes nothing,
    and returns the "estimated_seconds" of each stage that is due.
    """
    require_extra("train", "GEEP's pipeline", "torch", "transformers", "accelerate")
    given = GeepOptions.parse(options)
    scale = _REDUCED if given.reduced else _PAPER
    if not Path(source).exists():
        raise FairveilError(f"{source} does not exist; name a file or a folder of English text.")
    scale = replace(scale, model=given.model or scale.model)
    professions = _professions(given.professions, given.reduced)
    pipeline = _Pipeline(Path(source), Path(output), scale, professions, given)
    pipeline.check_folder()
    return {"estimated_seconds": pipeline.estimate()} if given.dry_run else pipeline.run()


def _professions(given: str | Path | None, reduced: bool) -> list[str]:
    from fairveil.fairness.audit.probes.embeddings import MENS_JOBS, WOMENS_JOBS

    if reduced and given is None:
        return [*WOMENS_JOBS, *MENS_JOBS]
    return list(load_professions(given or "bolukbasi"))


@dataclass(frozen=True, slots=True)
class _Pipeline:
    """Each stage publishes its result whole, so a stage whose result exists is done."""

    source: Path
    folder: Path
    scale: _Scale
    professions: list[str]
    options: GeepOptions

    @property
    def _settings(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "source": self.source.name,
            "model": self.scale.model,
            "professions": self.professions,
            "reduced": self.options.reduced,
        }

    @property
    def _models(self) -> dict[str, str]:
        return {"original": self.scale.model} | {m: str(self.folder / m) for m in METHODS}

    @property
    def _list(self) -> Path:
        return self.folder / "professions.txt"

    @property
    def _corpus(self) -> Path:
        return self.folder / "corpus.txt.gz"

    def check_folder(self) -> None:
        if not (self.folder / _SETTINGS).exists():
            refuse_if_taken(self.folder)
            return
        begun = _read(self.folder / _SETTINGS)
        if other := [name for name, value in self._settings.items() if begun.get(name) != value]:
            raise FairveilError(
                f"{self.folder} holds a run that differs in its {other[0]}; "
                "repeat that run's command, or name a new folder."
            )

    def run(self) -> dict[str, Any]:
        self._write_settings()
        if not self._corpus.exists():
            self.options.on_notice("Making the corpus.")
            swapper = Swapper(detector=self.scale.detector, device=self.options.device)
            summary = swapper.corpus(self.source, self._corpus, professions=self._list)
            for notice in summary.notices:
                self.options.on_notice(notice)
        for method in self._untrained():
            self.options.on_notice(f"Debiasing by {method}.")
            self._debias(method, self._corpus)
        audit = self._audit("audit", list(self._models.values()))
        # One by one, since each takes an epoch of training that a kill would lose.
        for result, (name, model) in zip(audit, self._models.items(), strict=True):
            [alone] = self._audit(f"coreference/{name}", [model], [_COREFERENCE])
            result[_COREFERENCE] = alone[_COREFERENCE]
        self.options.on_notice("Studying what each method forgets.")
        study = run_study(
            self._study_file(self._models),
            self.folder / "study",
            on_progress=self.options.on_progress,
        )
        results = {"format_version": FORMAT_VERSION, "audit": audit, "study": study}
        _write(self.folder / _RESULTS, json.dumps(results, indent=2) + "\n")
        return results

    def estimate(self) -> dict[str, float]:
        """Time the start of each stage in a temporary folder, with the original for all models."""
        stages = {}
        with TemporaryDirectory() as name:
            trial = replace(
                self, folder=Path(name), options=GeepOptions(device=self.options.device)
            )
            trial._write_settings()
            if not self._corpus.exists():
                swapper = Swapper(detector=self.scale.detector, device=self.options.device)
                stages["corpus"] = swapper.estimate(self.source).seconds or 0.0
            corpus = trial.folder / "corpus.txt"
            _write(corpus, "".join(map(_TIMED_SENTENCE.format, self.professions)))
            for method in self._untrained():
                stages[method] = trial._debias(method, corpus, dry_run=True) or 0.0
            audits = {"audit": len(self._models) * self._is_due("audit")}
            audits["coreference"] = sum(self._is_due(f"coreference/{n}") for n in self._models)
            for stage, due in audits.items():
                if due:
                    stages[stage] = due * trial._time_audit(stage)
            if self._is_due("study"):
                file = trial._study_file({"original": self.scale.model})
                plan = plan_study(file, trial.folder / "study")
                if plan["missing"]:
                    raise FairveilError(next(iter(plan["missing"].values())))
                stages["study"] = len(self._models) * plan["seconds"]
        return stages

    def _write_settings(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        _write(self.folder / _SETTINGS, json.dumps(self._settings, indent=2) + "\n")
        _write(self._list, "".join(f"{name}\n" for name in self.professions))

    def _untrained(self) -> list[str]:
        # The card is written last.
        return [method for method in METHODS if not (self.folder / method / "README.md").exists()]

    def _is_due(self, stage: str) -> bool:
        return not (self.folder / stage / _RESULTS).exists()

    def _debias(self, method: str, corpus: Path, *, dry_run: bool = False) -> float | None:
        options: dict[str, Any] = {}
        if method in self.scale.training:
            options = {"corpus": corpus, **self.scale.training[method]}
        return debias_model(
            self.scale.model,
            self.folder / method,
            method=method,
            professions=self._list,
            device=self.options.device,
            audit=False,
            dry_run=dry_run,
            on_progress=self.options.on_progress,
            on_notice=self.options.on_notice,
            **options,
        ).estimated_seconds

    def _audit(self, stage: str, models: list[str], probes: list[str] | None = None) -> Any:
        if self._is_due(stage):
            self.options.on_notice(f"Measuring {stage}.")
            audit_models(
                models,
                probes=probes,
                professions=self._list,
                output=self.folder / stage,
                device=self.options.device,
                on_progress=self.options.on_progress,
            )
        return _read(self.folder / stage / _RESULTS)

    def _time_audit(self, stage: str) -> float:
        [result] = audit_models(
            self.scale.model,
            probes=[_COREFERENCE] if stage == "coreference" else None,
            professions=self._list,
            device=self.options.device,
            dry_run=True,
        )
        return float(result["estimated_seconds"])

    def _study_file(self, models: dict[str, str]) -> Path:
        """JSON's strings, numbers and lists are valid TOML."""
        top = {
            "strategies": [],
            "detector": "fast",
            "device": self.options.device,
        } | self.scale.study
        lines = [f"{key} = {json.dumps(value)}" for key, value in top.items()]
        for name, model in models.items():
            path = json.dumps(name if name in METHODS else model, ensure_ascii=False)
            lines += ["", "[[models]]", f'name = "{name}"', f"path = {path}"]
        _write(self.folder / "study.toml", "\n".join(lines) + "\n")
        return self.folder / "study.toml"


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except ValueError:
        raise FairveilError(f"{file} is damaged; delete its folder and run again.") from None


def _write(file: Path, text: str) -> None:
    with atomic_output(file) as stream:
        stream.write(text.encode())
