"""Debias a classifier: fit it so that a row and its twin get the mean of their original logits."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import ceil
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from fairveil.errors import FairveilError
from fairveil.fairness.debias.outcome import Debiased, save_model
from fairveil.fairness.debias.rows import PRONOUNS_AND_TITLES, merge_rows, neutralise_names
from fairveil.fairness.swap.record import Row
from fairveil.fairness.swap.words import vocabulary
from fairveil.models.training.batching import length_grouped_batches
from fairveil.models.training.classifier import Classifier
from fairveil.models.training.loop import in_parts, optimise
from fairveil.progress import OnProgress, counting, reporting

# Beside the distance from the original's logits, whose weight is 1.
_AGREEMENT_WEIGHT = 10.0
_PAIRS_AT_ONCE, _PAIRS_TRIED = 4, 128


@dataclass(frozen=True, slots=True, kw_only=True)
class FitSettings:
    """``batch_size`` counts rows, each with its twin."""

    steps: int
    learning_rate: float
    batch_size: int
    seed: int


def fit_twins(
    classifier: Classifier,
    pairs: Sequence[tuple[Row, Row]],
    settings: FitSettings,
    record: Debiased,
    folder: Path,
    on_progress: OnProgress,
) -> Debiased:
    """Change ``classifier`` in place, save it in ``folder``, and return the finished record.

    A row that is its own twin only holds the model near the original.
    """
    texts = [row for pair in Random(settings.seed).sample(pairs, len(pairs)) for row in pair]
    original = torch.from_numpy(classifier.logits(texts, reporting("Reading", on_progress)))
    targets = ((original[::2] + original[1::2]) / 2).to(classifier.model.device)
    tried = 2 * _PAIRS_TRIED
    is_merged = _try_merging(classifier, texts[:tried], original[:tried])
    encoded = classifier.encode(texts)
    lengths = [len(row["input_ids"]) for row in encoded]
    epochs = ceil(settings.steps * settings.batch_size / len(pairs))
    batches = length_grouped_batches(
        lengths[::2], settings.batch_size, epochs, Random(settings.seed)
    )[: settings.steps]

    def loss(part: list[int]) -> Tensor:
        logits = classifier.forward([encoded[2 * at + side] for at in part for side in (0, 1)])
        if not (total := _loss(logits, targets[part], _AGREEMENT_WEIGHT)).isfinite():
            raise FairveilError("The fit diverged: choose a lower learning rate.")
        return total

    # Dropout would make a row disagree even with itself.
    optimise(
        classifier.model,
        in_parts(batches, _PAIRS_AT_ONCE, loss),
        steps=settings.steps,
        rate=settings.learning_rate,
        on_progress=counting("Fitting", on_progress),
        has_dropout=False,
    )
    trained = sum(lengths[2 * at] + lengths[2 * at + 1] for batch in batches for at in batch)
    record = replace(
        record,
        settings=asdict(settings) | {"rows": len(pairs), "gendered_words_merged": is_merged},
        tokens=sum(lengths) + sum(lengths[:tried]) + trained,
    )
    save_model(
        record, folder, classifier.model.save_pretrained, classifier.tokenizer.save_pretrained
    )
    return record


def _loss(logits: Tensor, targets: Tensor, agreement_weight: float) -> Tensor:
    """``logits`` has each row and then its twin."""
    own, twins = logits[::2], logits[1::2]
    drift = ((own + twins) / 2 - targets).square().sum()
    return drift + agreement_weight * (own - twins).square().sum()


@torch.no_grad()
def _try_merging(classifier: Classifier, texts: Sequence[Row], original: Tensor) -> bool:
    """Merge the embedding rows of gendered words, which makes most twins agree at once.

    It is undone if it loses more than it gains, as where the task is to tell whether two texts
    are about the same person. The rows are frozen either way.
    """
    table = classifier.model.get_input_embeddings().weight.requires_grad_(False)
    before = table.clone()
    ids, counterparts = classifier.tokenizer.get_vocab(), vocabulary().counterparts
    nouns = [(a, b) for a, b in counterparts.items() if a < b and counterparts.get(b) == a]
    neutralise_names(table, ids)
    merge_rows(table, ids, (*nouns, *PRONOUNS_AND_TITLES))
    merged = torch.from_numpy(classifier.logits(texts))
    targets = (original[::2] + original[1::2]) / 2
    if _loss(merged, targets, 1) <= _loss(original, targets, 1):
        return True
    table.copy_(before)
    return False
