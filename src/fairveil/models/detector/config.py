"""The options of scoring and of training a detector."""

from dataclasses import dataclass

from fairveil.options import Count, Options, Rate, option
from fairveil.progress import OnProgress, ignore
from fairveil.run.config import MODELS, DetectConfig


@dataclass(frozen=True, kw_only=True)
class LabelOptions(Options):
    kinds: tuple[str, ...] = option(
        (),
        "The kinds that count, separated by commas. By default all that are labelled.",
        metavar="LIST",
    )
    data: str | None = option(
        None,
        "For the output of detect: its input, if that has moved or was a pipe.",
        metavar="PATH",
    )
    on_progress: OnProgress = ignore


@dataclass(frozen=True, kw_only=True)
class EvalConfig(LabelOptions):
    parity: bool = option(False, "Also give recall by the origin and gender of a name.")
    detector: str = DetectConfig.shared("detector")
    transformer: str | None = DetectConfig.shared("transformer")
    threshold: float | None = DetectConfig.shared("threshold")
    device: str = DetectConfig.shared("device")
    locale: str = DetectConfig.shared("locale", group=MODELS)


@dataclass(frozen=True, kw_only=True)
class TrainConfig(LabelOptions):
    model: str = option("fast", "fast, to adapt the built-in tagger, or a Hugging Face encoder.")
    epochs: Count = option(3, "Passes over the data.")
    learning_rate: Rate | None = option(None, "By default 5e-4, or 5e-5 for an encoder.")
    batch_size: Count = option(16, "Texts in each step of an encoder.")
    seed: int = option(0, "The seed of all that is random in training.")
    device: str = DetectConfig.shared("device", group=None)
