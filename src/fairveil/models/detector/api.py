"""Train, score and download detectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from fairveil.detect.detectors import Choice
from fairveil.detect.tagger.tagger import OUTPUTS, Tagger
from fairveil.detect.tagger.weights import FILE_NAME, load_weights, save_weights
from fairveil.detect.transformer import ENCODER
from fairveil.detect.transformer.checkpoint import fetch
from fairveil.errors import FairveilError, require_extra
from fairveil.io.storage.folders import new_folder
from fairveil.kinds import resolve_kinds
from fairveil.models.datasets.labelled import (
    Labelled,
    labelled_kinds,
    read_labelled,
    split_off_tenth,
)
from fairveil.models.detector.config import EvalConfig, LabelOptions, TrainConfig
from fairveil.models.detector.scoring import (
    Mistake,
    Parity,
    Score,
    measure_parity,
    score,
    score_kind,
)
from fairveil.options import takes
from fairveil.progress import OnProgress, Progress, counting, ignore
from fairveil.run.chunks import chunks
from fairveil.run.config import DetectConfig
from fairveil.run.scanner import Scanner
from fairveil.run.steps import detect_chunk
from fairveil.text.document import Document, Segment
from fairveil.text.spans import ORGANISATION, PERSON, PLACE, Span

_PERSONS = {"kinds": PERSON}


@dataclass(frozen=True, slots=True)
class KindEvaluation:
    precision: float
    recall: float
    found: int
    false_alarms: int
    misses: tuple[Mistake, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """Scores over words: of persons, and in ``kinds`` of each kind that is labelled.

    F2 weighs a miss four times as much as a false alarm.
    """

    precision: float
    recall: float
    f1: float
    f2: float
    name_words: int
    false_alarms: int
    misses: tuple[Mistake, ...]
    parity: Parity | None
    kinds: dict[str, KindEvaluation]


@takes(EvalConfig)
def evaluate_detector(labelled: str | Path, **options: Any) -> Evaluation:
    """Score a detector on labelled text, a review's corrections or the mended output of detect.

    With ``parity``, also put names of many origins where the file has names, and score those.
    """
    config = EvalConfig.parse(options)
    examples, kinds = _read(labelled, config)
    if config.parity and PERSON not in kinds:
        raise FairveilError("--parity needs labelled persons: leave it out.")
    detection = DetectConfig.own(config.settings())
    scores = _scores(examples, kinds, detection, config.on_progress)
    persons, parity = scores.get(PERSON, Score(0, (), ())), None
    if config.parity:
        parity = measure_parity(examples, Scanner.of(**detection | _PERSONS).finder.find_in_texts)
    return Evaluation(
        precision=persons.precision,
        recall=persons.recall,
        f1=persons.f1,
        f2=persons.f2,
        name_words=persons.found + len(persons.misses),
        false_alarms=len(persons.false_alarms),
        misses=persons.misses,
        parity=parity,
        kinds={
            kind: KindEvaluation(s.precision, s.recall, s.found, len(s.false_alarms), s.misses)
            for kind, s in scores.items()
        },
    )


def _read(labelled: str | Path, config: LabelOptions) -> tuple[list[Labelled], list[str]]:
    examples = read_labelled(labelled, config.data)
    chosen = resolve_kinds(config.kinds or "all")
    if not (kinds := [kind for kind in labelled_kinds(examples) if kind in chosen]):
        raise FairveilError(f"{labelled} labels none of those kinds: leave out --kinds.")
    return examples, kinds


def _scores(
    examples: Sequence[Labelled],
    kinds: Sequence[str],
    detection: dict[str, Any],
    on_progress: OnProgress = ignore,
) -> dict[str, Score]:
    """Persons are sought without places and organisations, as they are by default."""

    @cache
    def find(sought: tuple[str, ...]) -> list[list[Span]]:
        finder, found = Scanner.of(**detection | {"kinds": sought}).finder, []
        for chunk in chunks(Document([Segment(each.column, each.text)]) for each in examples):
            found += [outcome.spans[0] for outcome in detect_chunk(chunk, finder)]
            on_progress(Progress("Scoring", len(found), len(examples)))
        return found

    scores = {}
    if PERSON in kinds:
        found = find(tuple(kind for kind in kinds if kind not in (PLACE, ORGANISATION)))
        scores[PERSON] = score(examples, [[s for s in own if s.kind == PERSON] for own in found])
    for kind in (kind for kind in kinds if kind != PERSON):
        scores[kind] = score_kind(examples, find(tuple(kinds)), kind)
    return scores


@takes(TrainConfig)
def train_detector(labelled: str | Path, output: str | Path, **options: Any) -> Path:
    """Train on a labelled file, and write a folder that works as ``detector``.

    ``model`` is "fast" or a tagger's folder, to adapt that tagger, or else a Hugging Face encoder
    to fine-tune. ``batch_size`` and ``device`` concern an encoder.

    A tenth of the rows is held out, if both parts then hold a label. The folder's fairveil.json
    gives their F1 as ``f1_after``, and as ``f1_before`` that of the tagger or of "balanced".
    """
    require_extra("train", "Training a detector", "torch", "transformers")
    config = TrainConfig.parse(options)
    model, epochs, seed = config.model, config.epochs, config.seed
    if model in ("balanced", "thorough", ENCODER):
        raise FairveilError("--model takes fast, a tagger's folder, or a Hugging Face encoder.")
    examples, kinds = _read(labelled, config)
    training, held_out = split_off_tenth(examples)
    if any(set(kinds).isdisjoint(labelled_kinds(part)) for part in (training, held_out)):
        training, held_out = examples, []
    choice = Choice(model)
    weights = load_weights(choice.tagger_file)
    is_tagger = choice.preset.policy is None
    if is_tagger and not (kinds := [kind for kind in kinds if kind in OUTPUTS]):
        raise FairveilError(
            "The tagger learns none of the labelled kinds: give --model an encoder."
        )
    rate = config.learning_rate or (5e-4 if is_tagger else 5e-5)
    report = counting("Training", config.on_progress)
    record = {"model": model, "epochs": epochs, "learning_rate": rate, "seed": seed}
    record |= {"texts": len(training), "held_out": len(held_out), "kinds": kinds}
    if not is_tagger:
        record["batch_size"] = config.batch_size
    with new_folder(Path(output), record) as folder:
        if is_tagger:
            from fairveil.models.detector.adapting import adapt

            adapted = adapt(
                weights, training, kinds, epochs=epochs, rate=rate, seed=seed, on_progress=report
            )
            with (folder / FILE_NAME).open("wb") as file:
                save_weights(adapted, file)
        else:
            from fairveil.models.detector.tuning import fine_tune

            fine_tune(
                fetch(model),
                training,
                kinds,
                Tagger(weights),
                folder,
                epochs=epochs,
                rate=rate,
                batch_size=config.batch_size,
                seed=seed,
                device=config.device,
                on_progress=report,
            )
        if held_out:
            record["f1_before"] = _f1(held_out, kinds, detector=model if is_tagger else "balanced")
            record["f1_after"] = _f1(held_out, kinds, detector=folder, device=config.device)
    return Path(output)


def _f1(examples: Sequence[Labelled], kinds: Sequence[str], **detection: Any) -> float:
    scores = _scores(examples, kinds, detection).values()
    found = 2 * sum(each.found for each in scores)
    errors = sum(len(each.misses) + len(each.false_alarms) for each in scores)
    return round(found / max(1, found + errors), 4)


def fetch_detector(
    detector: str | Path = "balanced", *, transformer: str | Path | None = None
) -> Path:
    """Download what a detector needs, so that it then runs offline. Return where that is."""
    choice = Choice(str(detector), str(transformer) if transformer else None)
    preset = choice.preset
    return fetch(preset.transformer).folder if preset.policy else choice.tagger_file.parent
