"""The options of training a detector."""

from dataclasses import dataclass

from fairveil.options import Count, Options, Rate, option
from fairveil.progress import OnProgress, ignore
from fairveil.run.config import DetectConfig


@dataclass(frozen=True, kw_only=True)
class TrainConfig(Options):
    model: str = option("fast", "fast, to adapt the built-in tagger, or a Hugging Face encoder.")
    epochs: Count = option(3, "Passes over the data.")
    learning_rate: Rate | None = option(None, "By default 5e-4, or 5e-5 for an encoder.")
    batch_size: Count = option(16, "Texts in each step of an encoder.")
    seed: int = option(0, "The seed of all that is random in training.")
    device: str = DetectConfig.shared("device", group=None)
    on_progress: OnProgress = ignore
