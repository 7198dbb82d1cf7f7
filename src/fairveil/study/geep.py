"""Repeat the experiment of Fatemi et al. (2023), stage by stage, in one folder."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fairveil.errors import FairveilError, require_extra
from fairveil.fairness.audit.api import Results, audit_models
from fairveil.fairness.debias.api import debias_model
from fairveil.fairness.swap.api import Swapper
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.folders import refuse_if_taken
from fairveil.models.datasets.coreference import TEST_SETS, read_gap
from fairveil.models.datasets.professions import BOLUKBASI, ProfessionFinder, load_professions
from fairveil.options import takes
from fairveil.progress import OnShare, estimate_seconds, reporting
from fairveil.study.api import plan_study, run_study
from fairveil.study.config import GeepOptions

FORMAT_VERSION = 2
_COREFERENCE = "coreference-tuned"
_SETTINGS, _RESULTS = "settings.json", "results.json"
_CORPUS, _SAMPLE, _UNSWAPPED = "corpus.txt.gz", "sample.txt", "unswapped.txt"
_SENTENCES_EACH, _LONGEST_SENTENCE = 300, 45
# As long as a usual sentence of Wikipedia, to time the training before there is a corpus.
_TIMED_SENTENCE = (
    "After the family had moved to the coast in 1921, she worked for eleven years as a {} in "
    "the old town, and later wrote a book about it.\n"
)


@dataclass(frozen=True, slots=True)
class _Design:
    """``arms`` has the options of each debiased model, and ``study`` the top of a study file.

    An arm without options is a checkpoint of another. ``gap`` and ``seeds`` are for tuning on GAP.
    """

    model: str
    professions: str | Path
    detector: str
    arms: dict[str, dict[str, Any]]
    study: dict[str, Any]
    gap: dict[str, Any] = field(default_factory=dict)
    seeds: int = 1


_GEEP, _SPPA = ({"method": method, "corpus": _CORPUS} for method in ("geep", "sppa"))
_PAPER = _Design(
    "google-bert/bert-base-uncased",
    BOLUKBASI,
    "balanced",
    {"geep": _GEEP, "sppa": _SPPA, "balance": {"method": "balance"}},
    # The paper gives no grid. This one follows those of BERT's and RoBERTa's authors.
    {"tasks": ["cola", "rte", "mrpc", "stsb", "sst2", "mnli", "qnli", "qqp"], "seeds": 5}
    | {"batch_size": 32, "learning_rate": [1e-5, 2e-5, 3e-5, 5e-5], "epochs": 3},
)
_SHORT = {
    "corpus": _SAMPLE,
    "steps": 300,
    "batch_size": 24,
    "micro_batch_size": 8,
    "max_length": 64,
}
_SHORT_GEEP = _GEEP | _SHORT | {"learning_rate": 3e-3, "short_run": True}
_REDUCED = _Design(
    "FacebookAI/roberta-base",
    # The occupations of Winogender and WinoBias that are common in Wikipedia.
    Path(__file__).with_name("geep_professions.txt"),
    "fast",
    {
        "geep/step-0": {},
        "geep": _SHORT_GEEP | {"keep_steps": [0]},
        "unswapped": _SHORT_GEEP | {"corpus": _UNSWAPPED},
        "sppa": _SPPA | _SHORT | {"learning_rate": 5e-5},
    },
    {"tasks": ["cola"], "seeds": 1, "batch_size": 32, "learning_rate": 3e-5, "epochs": 1},
    gap={"batch_size": 16, "rate": 2e-5, "epochs": 1},
)
# A reduced run that was begun in format 1 ends as it began.
_FIRST_SHORT = {"batch_size": 32, "max_length": 64}
_FIRST_REDUCED = replace(
    _PAPER,
    model="distilbert/distilbert-base-uncased",
    detector="fast",
    arms=_PAPER.arms
    | {"geep": _GEEP | _FIRST_SHORT | {"steps": 250, "learning_rate": 1e-2}}
    | {"sppa": _SPPA | _FIRST_SHORT | {"steps": 120, "learning_rate": 5e-5}},
    study=_REDUCED.study
    | {"tasks": ["sst2"], "seeds": 3, "max_rows": 500, "max_length": 64}
    | {"batch_size": 16, "learning_rate": 5e-5},
)


@takes(GeepOptions)
def run_geep(source: str | Path, output: str | Path, **options: Any) -> dict[str, Any]:
    """Make a corpus of ``source``, debias in several ways, audit, and study what is forgotten.

    The settings are the paper's, or ``reduced`` ones. The same call resumes a killed run. Return
    the "audit", the "study" and a "summary", which ``output`` also holds. A ``dry_run`` writes
    nothing, and returns the "estimated_seconds" of each stage that is due.
    """
    require_extra("train", "GEEP's pipeline", "torch", "transformers", "accelerate")
    pipeline = _Pipeline.open(Path(source), Path(output), GeepOptions.parse(options))
    if pipeline.options.dry_run:
        return {"estimated_seconds": pipeline.estimate()}
    return pipeline.run()


@dataclass(frozen=True, slots=True)
class _Pipeline:
    """Each stage publishes its result whole, so a stage whose result exists is done."""

    source: Path
    folder: Path
    design: _Design
    settings: dict[str, Any]
    options: GeepOptions

    @classmethod
    def open(cls, source: Path, folder: Path, options: GeepOptions) -> "_Pipeline":
        if not source.exists():
            raise FairveilError(
                f"{source} does not exist; name a file or a folder of English text."
            )
        begun = _read(folder / _SETTINGS) if (folder / _SETTINGS).exists() else {}
        if not begun:
            refuse_if_taken(folder)
        design, version = _REDUCED if options.reduced else _PAPER, FORMAT_VERSION
        if begun.get("format_version") == 1:
            version, design = 1, _FIRST_REDUCED if options.reduced else _PAPER
            design = replace(design, professions=folder / "professions.txt")
        settings = {
            "format_version": version,
            "source": source.name,
            "reduced": options.reduced,
            "model": options.model or design.model,
            "professions": list(load_professions(options.professions or design.professions)),
        }
        if begun and (other := [key for key, value in settings.items() if begun.get(key) != value]):
            raise FairveilError(
                f"{folder} holds a run that differs in its {other[0]}; "
                "repeat that run's command, or name a new folder."
            )
        return cls(source, folder, design, settings, options)

    @property
    def models(self) -> dict[str, str]:
        arms = {arm: str(self.folder / arm) for arm in self.design.arms}
        return {"original": self.settings["model"], **arms}

    @property
    def _studied(self) -> list[str]:
        """The controls are there for coreference, and are left out."""
        return ["original", *(arm for arm in self.design.arms if arm in _PAPER.arms)]

    @property
    def _shared(self) -> dict[str, Any]:
        listed, report = self.folder / "professions.txt", self.options.on_progress
        return {"professions": listed, "device": self.options.device, "on_progress": report}

    def run(self) -> dict[str, Any]:
        tell = self.options.on_notice
        self.make_corpus()
        for arm in self._untrained():
            tell(f"Debiasing by {arm}.")
            self.debias(arm)
        audit = self.audit()
        for (name, seed), file in self.unscored().items():
            tell(f"Measuring {file.relative_to(self.folder).with_suffix('')}.")
            report = reporting("Tuning on GAP", self.options.on_progress)
            _write(file, json.dumps(self.margins(name, seed, report)))
        swapping = self._add_coreference(audit)
        tell("Studying what each method forgets.")
        file = self.study_file(self._studied)
        study = run_study(file, self.folder / "study", on_progress=self.options.on_progress)
        summary = "\n".join(_summary(dict(zip(self.models, audit, strict=True))))
        results = {"summary": summary, "audit": audit, "swapping": swapping, "study": study}
        results = {"format_version": FORMAT_VERSION} | results
        _write(self.folder / _RESULTS, json.dumps(results, indent=2) + "\n")
        return results

    def estimate(self) -> dict[str, float]:
        """Time the start of each stage in a temporary folder, with the original for all models."""
        stages, device = {}, self.options.device
        with TemporaryDirectory() as name:
            trial = replace(self, folder=Path(name), options=GeepOptions(device=device))
            if not (self.folder / _CORPUS).exists():
                swapper = Swapper(detector=self.design.detector, device=device)
                stages["corpus"] = swapper.estimate(self.source).seconds or 0.0
            text = "".join(2 * _TIMED_SENTENCE.format(job) for job in self.settings["professions"])
            (trial.folder / _CORPUS).write_bytes(gzip.compress(text.encode()))
            trial.make_corpus()
            stages |= {arm: trial.debias(arm, dry_run=True) for arm in self._untrained()}
            if self._is_due("audit"):
                [result] = audit_models(self.settings["model"], dry_run=True, **trial._shared)
                stages["audit"] = len(self.models) * result["estimated_seconds"]
            if due := len(self.unscored()):
                work = partial(self.margins, "original", 0)
                stages["coreference"] = due * estimate_seconds(work, patience=2)
            if self._is_due("study"):
                plan = plan_study(trial.study_file(["original"]), trial.folder / "study")
                if plan["missing"]:
                    raise FairveilError(next(iter(plan["missing"].values())))
                stages["study"] = len(self._studied) * plan["seconds"]
        return stages

    def make_corpus(self) -> None:
        corpus, listed = self.folder / _CORPUS, self._shared["professions"]
        _write(self.folder / _SETTINGS, json.dumps(self.settings, indent=2) + "\n")
        _write(listed, "".join(f"{name}\n" for name in self.settings["professions"]))
        if not corpus.exists():
            self.options.on_notice("Making the corpus.")
            swapper = Swapper(detector=self.design.detector, device=self.options.device)
            for notice in swapper.corpus(self.source, corpus, professions=listed).notices:
                self.options.on_notice(notice)
        if "unswapped" in self.design.arms and not (self.folder / _SAMPLE).exists():
            pairs = list(_even_sample(corpus, self.settings["professions"]))
            # Each sentence stands in for its twin, so both runs read in the same order.
            _write(self.folder / _UNSWAPPED, "".join(2 * sentence for sentence, _ in pairs))
            _write(self.folder / _SAMPLE, "".join(map("".join, pairs)))

    def _untrained(self) -> list[str]:
        # The card is written last.
        trained = (arm for arm, options in self.design.arms.items() if options)
        return [arm for arm in trained if not (self.folder / arm / "README.md").exists()]

    def _is_due(self, stage: str) -> bool:
        return not (self.folder / stage / _RESULTS).exists()

    def debias(self, arm: str, **options: Any) -> float:
        options |= self.design.arms[arm] | self._shared | {"on_notice": self.options.on_notice}
        if "corpus" in options:
            options["corpus"] = self.folder / options["corpus"]
        record = debias_model(self.settings["model"], self.folder / arm, audit=False, **options)
        return record.estimated_seconds or 0.0

    def audit(self) -> Any:
        if self._is_due("audit"):
            self.options.on_notice("Measuring audit.")
            audit_models(list(self.models.values()), output=self.folder / "audit", **self._shared)
        return _read(self.folder / "audit" / _RESULTS)

    def _margins_file(self, name: str, seed: int) -> Path:
        return self.folder / "coreference" / name / f"seed-{seed}.json"

    def unscored(self) -> dict[tuple[str, int], Path]:
        runs = product(self.models, range(self.design.seeds))
        return {run: file for run in runs if not (file := self._margins_file(*run)).exists()}

    def margins(self, name: str, seed: int, on_share: OnShare) -> list[list[float]]:
        from fairveil.fairness.audit.predictor import Predictor
        from fairveil.fairness.audit.probes.coreference import margins, tuned
        from fairveil.models.training.language_model import load_language_model

        predictor = Predictor(load_language_model(self.models[name], self.options.device), on_share)
        return margins(_test_sets(), tuned(read_gap(), predictor, seed=seed, **self.design.gap))

    def _add_coreference(self, audit: Results) -> Any:
        """Pair each model with the original. Return GEEP's changes from its unswapped control."""
        from fairveil.fairness.audit.probes.coreference import accuracy

        sets, jobs, found = _test_sets(), self.settings["professions"], {}
        for name, result in zip(self.models, audit, strict=True):
            runs = [_read(self._margins_file(name, seed)) for seed in range(self.design.seeds)]
            found[name] = accuracy(sets, jobs, runs)
            result[_COREFERENCE] = found[name].summarise(found["original"])
        return found["geep"].summarise(found.get("unswapped")).get("changes")

    def study_file(self, names: list[str]) -> Path:
        """JSON's strings, numbers and lists are valid TOML."""
        top = {"strategies": [], "detector": "fast", "device": self.options.device}
        lines = [f"{key} = {json.dumps(value)}" for key, value in (top | self.design.study).items()]
        for name in names:
            path = name if name in self.design.arms else self.settings["model"]
            path = json.dumps(path, ensure_ascii=False)
            lines += ["", "[[models]]", f'name = "{name}"', f"path = {path}"]
        _write(self.folder / "study.toml", "\n".join(lines) + "\n")
        return self.folder / "study.toml"


def _test_sets() -> dict[str, Any]:
    return {name: read() for name, read in TEST_SETS.items()}


def _even_sample(corpus: Path, professions: list[str]) -> Iterator[tuple[str, str]]:
    """Yield short sentences with their twins, up to the same number for each profession."""
    finder, counts = ProfessionFinder(professions), Counter[str]()
    with gzip.open(corpus, "rt", encoding="utf-8", newline="\n") as lines:
        for sentence, twin in zip(lines, lines, strict=True):
            found = {each.profession for each in finder.find(sentence)}
            is_short = len(sentence.split()) <= _LONGEST_SENTENCE
            if is_short and all(counts[profession] < _SENTENCES_EACH for profession in found):
                counts.update(found)
                yield sentence, twin


def _summary(audit: dict[str, dict[str, Any]]) -> Iterator[str]:
    yield "Winogender after GAP, and its change from the original with a paired 95% interval."
    yield "In the paper, GEEP takes RoBERTa from 0.509 to 0.645, and BERT from 0.500 to 0.629."
    for measure, title in (("winogender", "All"), ("winogender_covered", "Covered")):
        for name, result in audit.items():
            if (change := result[_COREFERENCE]["changes"].get(measure)) and change["interval"]:
                figures = result[_COREFERENCE][measure], change["mean"], *change["interval"]
                yield f"  {title:<9}{name:<13}" + "{:.3f}  {:+.3f} [{:+.3f}, {:+.3f}]".format(
                    *figures
                )


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except ValueError:
        raise FairveilError(f"{file} is damaged; delete its folder and run again.") from None


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(file) as stream:
        stream.write(text.encode())
