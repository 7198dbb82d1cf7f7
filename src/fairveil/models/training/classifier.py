"""Run or fine-tune a model that labels a text or a pair of texts."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from fairveil.detect.transformer.hub import model_folder
from fairveil.detect.transformer.loading import choose_device, load_pretrained, longest_input
from fairveil.errors import FairveilError
from fairveil.models.training.loop import in_parts, length_grouped_batches, mixed_batches, optimise
from fairveil.progress import OnShare, ignore

Texts = Sequence[tuple[str, ...]]
_Encoded = dict[str, list[int]]

# A larger batch goes through the model in parts, so that memory sets no limit to its size.
_ROWS_AT_ONCE = 32
_TOKENS_AT_ONCE = 2048


class Classifier:
    """A model under a head with ``outputs`` classes, or with 1 for regression.

    The head is new, unless the model has one of that size. Without ``outputs`` it must have one.
    Raise `FairveilError` if the model cannot be had, or cannot take such a head.
    """

    def __init__(
        self,
        name: str,
        outputs: int | None = None,
        *,
        max_length: int | None = None,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        self._device = choose_device(device)
        self._seed = seed
        self._centre, self._spread = 0.0, 1.0
        if outputs:
            torch.manual_seed(seed)
        self.model, self.tokenizer, report = load_pretrained(
            transformers.AutoModelForSequenceClassification,
            model_folder(name),
            name,
            **{"num_labels": outputs} if outputs else {},
        )
        config = self.model.config
        if not outputs:
            if report["new_keys"]:
                raise FairveilError(f"{name} lacks the weights of its classifier; check its files.")
            # A GPT's classifier finds the end of a text by its padding.
            self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
            if config.pad_token_id is None:
                config.pad_token_id = self.tokenizer.pad_token_id
        if self.tokenizer.pad_token_id is None:
            raise FairveilError(
                f"The tokenizer of {name} cannot pad; name an encoder such as BERT."
            )
        self.model.to(self._device)
        self._outputs: int = config.num_labels
        self._max_length = min(
            max_length or self.tokenizer.model_max_length, longest_input(self.model)
        )

    def fit(
        self,
        texts: Texts,
        targets: NDArray[Any],
        *,
        batch_size: int,
        rate: float,
        epochs: int,
        weigh_classes: bool = False,
    ) -> None:
        """``weigh_classes`` weighs all classes alike, however few rows they have."""
        rows = self.encode(texts)
        lengths = [len(row["input_ids"]) for row in rows]
        batches = length_grouped_batches(lengths, batch_size, epochs, Random(self._seed))
        if self._outputs == 1:
            # A new head predicts small numbers, and would spend its few steps on reaching a price.
            self._centre, self._spread = float(np.mean(targets)), float(np.std(targets)) or 1.0
            targets = (targets - self._centre) / self._spread
        truth = torch.as_tensor(targets).to(torch.float32 if self._outputs == 1 else torch.int64)
        weights = None
        if weigh_classes and self._outputs > 1:
            counts = truth.bincount(minlength=self._outputs).clamp(min=1)
            weights = (len(truth) / (self._outputs * counts)).to(self._device)

        def loss(part: list[int]) -> torch.Tensor:
            logits, right = self.forward([rows[at] for at in part]), truth[part].to(self._device)
            if self._outputs == 1:
                return torch.nn.functional.mse_loss(logits[:, 0], right, reduction="sum")
            return torch.nn.functional.cross_entropy(logits, right, weights, reduction="sum")

        losses = in_parts(batches, _ROWS_AT_ONCE, loss)
        optimise(self.model, losses, steps=len(batches), rate=rate)

    def predict(self, texts: Texts) -> NDArray[Any]:
        """Return a class's number, or a value, for each row."""
        logits = self.logits(texts)
        if self._outputs == 1:
            return logits[:, 0].astype(np.float64) * self._spread + self._centre
        return np.asarray(logits.argmax(axis=1))

    def logits(self, texts: Texts, on_share: OnShare = ignore) -> NDArray[np.float32]:
        """Return an array of shape (texts, outputs). ``on_share`` takes the share done."""
        rows = self.encode(texts)
        logits = np.zeros((len(rows), self._outputs), np.float32)
        lengths = [len(row["input_ids"]) for row in rows]
        self.model.eval()
        with torch.inference_mode():
            for batch in mixed_batches(lengths, _TOKENS_AT_ONCE, on_share):
                logits[batch] = self.forward([rows[at] for at in batch]).cpu().numpy()
        if not np.isfinite(logits).all():
            raise FairveilError("Fine-tuning diverged: choose a lower learning rate.")
        return logits

    def encode(self, texts: Texts) -> list[_Encoded]:
        columns = [list(column) for column in zip(*texts, strict=True)]
        encoded = self.tokenizer(*columns, truncation=True, max_length=self._max_length)
        return [{name: values[at] for name, values in encoded.items()} for at in range(len(texts))]

    def forward(self, rows: list[_Encoded]) -> torch.Tensor:
        padded = self.tokenizer.pad(rows, return_tensors="pt").to(self._device)
        logits: torch.Tensor = self.model(**padded).logits
        return logits
