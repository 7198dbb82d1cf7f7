"""Train, score and download detectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairveil.detect.detectors import Choice
from fairveil.detect.finder import Finder
from fairveil.detect.tagger.tagger import Tagger
from fairveil.detect.tagger.weights import FILE_NAME, load_weights, save_weights
from fairveil.detect.transformer import ENCODER
from fairveil.detect.transformer.checkpoint import fetch
from fairveil.errors import FairveilError, require_extra
from fairveil.io.storage.folders import new_folder
from fairveil.models.datasets.labelled import Labelled, read_labelled, split_off_tenth
from fairveil.models.detector.config import TrainConfig
from fairveil.models.detector.scoring import Mistake, Parity, measure_parity, score
from fairveil.options import takes
from fairveil.progress import OnProgress, Progress, counting
from fairveil.run.config import DetectConfig
from fairveil.run.scanner import Scanner
from fairveil.text.spans import PERSON, Span

_TEXTS_AT_ONCE = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """Scores over words. F2 weighs a miss four times as much as a false alarm."""

    precision: float
    recall: float
    f1: float
    f2: float
    name_words: int
    false_alarms: int
    misses: tuple[Mistake, ...]
    parity: Parity | None


@takes(DetectConfig)
def evaluate_detector(
    labelled: str | Path,
    *,
    parity: bool = False,
    on_progress: OnProgress | None = None,
    **options: Any,
) -> Evaluation:
    """Score a detector on a CoNLL-style or span JSON Lines file.

    With ``parity``, also put names of many origins where the file has names, and score those.
    """
    scanner = Scanner.of(**options, kinds=PERSON)
    examples = read_labelled(labelled)

    def find(texts: list[str]) -> list[list[Span]]:
        found: list[list[Span]] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            found += scanner.finder.find_in_texts(texts[start : start + _TEXTS_AT_ONCE])
            if on_progress:
                on_progress(Progress("Scoring", len(found), len(texts)))
        return found

    result = score(examples, find([example.text for example in examples]))
    return Evaluation(
        precision=result.precision,
        recall=result.recall,
        f1=result.f1,
        f2=result.f2,
        name_words=result.found + len(result.misses),
        false_alarms=len(result.false_alarms),
        misses=result.misses,
        parity=measure_parity(examples, find) if parity else None,
    )


@takes(TrainConfig)
def train_detector(labelled: str | Path, output: str | Path, **options: Any) -> Path:
    """Train on the persons of a labelled file, and write a folder that works as ``detector``.

    ``model`` is "fast" or a tagger's folder, to adapt that tagger, or else a Hugging Face encoder
    to fine-tune. ``batch_size`` and ``device`` concern an encoder.

    A tenth of the rows is held out, if both parts then name someone. The folder's fairveil.json
    gives their F1 as ``f1_after``, and as ``f1_before`` that of the tagger or of "balanced".
    """
    require_extra("train", "Training a detector", "torch", "transformers")
    config = TrainConfig.parse(options)
    model, epochs, seed = config.model, config.epochs, config.seed
    if model in ("balanced", "thorough", ENCODER):
        raise FairveilError("--model takes fast, a tagger's folder, or a Hugging Face encoder.")
    examples = read_labelled(labelled)
    training, held_out = split_off_tenth(examples)
    if not all(any(example.persons for example in part) for part in (training, held_out)):
        training, held_out = examples, []
    choice = Choice(model)
    weights = load_weights(choice.tagger_file)
    is_tagger = choice.preset.policy is None
    rate = config.learning_rate or (5e-4 if is_tagger else 5e-5)
    report = counting("Training", config.on_progress)
    record = {"model": model, "epochs": epochs, "learning_rate": rate, "seed": seed}
    record |= {"texts": len(training), "held_out": len(held_out)}
    if not is_tagger:
        record["batch_size"] = config.batch_size
    with new_folder(Path(output), record) as folder:
        if is_tagger:
            from fairveil.models.detector.adapting import adapt

            adapted = adapt(
                weights, training, epochs=epochs, rate=rate, seed=seed, on_progress=report
            )
            with (folder / FILE_NAME).open("wb") as file:
                save_weights(adapted, file)
        else:
            from fairveil.models.detector.tuning import fine_tune

            fine_tune(
                fetch(model),
                training,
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
            record["f1_before"] = _f1(choice if is_tagger else Choice("balanced"), held_out)
            record["f1_after"] = _f1(Choice(str(folder), device=config.device), held_out)
    return Path(output)


def _f1(choice: Choice, examples: list[Labelled]) -> float:
    found = Finder(choice.load()).find_in_texts([example.text for example in examples])
    return round(score(examples, found).f1, 4)


def fetch_detector(
    detector: str | Path = "balanced", *, transformer: str | Path | None = None
) -> Path:
    """Download what a detector needs, so that it then runs offline. Return where that is."""
    choice = Choice(str(detector), str(transformer) if transformer else None)
    preset = choice.preset
    return fetch(preset.transformer).folder if preset.policy else choice.tagger_file.parent
