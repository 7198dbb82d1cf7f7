"""A fine-tuned Hugging Face encoder."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.transformer.hub import model_folder
from fairveil.errors import require_extra
from fairveil.study.data.task import Texts
from fairveil.study.digests import folder_digest


@dataclass(frozen=True, slots=True, kw_only=True)
class Encoder:
    """``revision`` tells the weights apart, wherever they are kept."""

    path: str
    revision: str
    batch_size: int
    learning_rate: float
    epochs: int
    max_length: int
    weigh_classes: bool
    device: str

    @property
    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key not in ("path", "device")}

    def start(self, classes: int, seed: int) -> "EncoderModel":
        return EncoderModel(self, classes, seed)


class EncoderModel:
    def __init__(self, encoder: Encoder, classes: int, seed: int) -> None:
        # Imported late: torch takes seconds, and the linear learner does without it.
        from fairveil.models.training.classifier import Classifier

        self._encoder = encoder
        self._is_regression = not classes
        self._centre, self._spread = 0.0, 1.0
        self._classifier = Classifier(
            encoder.path,
            classes or 1,
            max_length=encoder.max_length,
            seed=seed,
            device=encoder.device,
        )

    def fit(self, texts: Texts, labels: NDArray[Any]) -> None:
        # A new head predicts small numbers, and would spend its few steps on reaching a price.
        if self._is_regression:
            self._centre, self._spread = float(np.mean(labels)), float(np.std(labels)) or 1.0
        self._classifier.fit(
            texts,
            (labels - self._centre) / self._spread,
            batch_size=self._encoder.batch_size,
            rate=self._encoder.learning_rate,
            epochs=self._encoder.epochs,
            weigh_classes=self._encoder.weigh_classes,
        )

    def predict(self, texts: Texts) -> NDArray[Any]:
        predicted = self._classifier.predict(texts)
        if not self._is_regression:
            return predicted
        return predicted.astype(np.float64) * self._spread + self._centre


def locate_encoder(name: str) -> tuple[str, str]:
    """Return a model's path and revision, or raise `DataUnavailableError`."""
    require_extra("train", "Fine-tuning", "torch", "transformers")
    folder = model_folder(name)
    if Path(name).is_dir():
        return str(folder.absolute()), folder_digest(folder)
    # By its commit, every run gets the same weights, on any node and without asking the hub again.
    return f"{name.partition('@')[0]}@{folder.name}", folder.name
