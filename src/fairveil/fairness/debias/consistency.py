"""Debias a classifier: fit it so that a row and its twin get the mean of their original logits."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor

from fairveil.errors import FairveilError
from fairveil.fairness.audit.classifier.rows import read_examples
from fairveil.fairness.audit.scores import sample
from fairveil.fairness.config import DebiasConfig
from fairveil.fairness.debias.outcome import Debiased, save_model
from fairveil.fairness.debias.rows import neutralise_gender
from fairveil.fairness.swap.origins import AUDITED
from fairveil.fairness.swap.record import Row, counterfactuals
from fairveil.models.training.classifier import Classifier
from fairveil.models.training.loop import in_parts, length_grouped_batches, optimise
from fairveil.progress import counting, reporting

# Beside the distance from the original's logits, whose weight is 1.
_AGREEMENT_WEIGHT = 10.0
_PAIRS_AT_ONCE, _PAIRS_TRIED = 4, 128
# One row in so many is kept from the fit, so that the card's audit is a fair one.
_HELD_OUT_EVERY = 10
_RENAMED_EVERY = 4


def fit_twins(
    record: Debiased, folder: Path, config: DebiasConfig
) -> tuple[Debiased, dict[str, Any]]:
    """Save the fitted classifier. Return its record, and how to audit it on the held-out rows."""
    settings = config.given(steps=0, learning_rate=5e-5, batch_size=16, seed=0)
    fitted = settings["steps"] * settings["batch_size"] / len(config.remove)
    limit = ceil(fitted / (1 - 1 / _HELD_OUT_EVERY))
    notices: list[str] = []
    examples = read_examples(config.data, config.column, limit, notices)
    for notice in notices:
        config.on_notice(notice)
    distinct = list(dict.fromkeys(example.texts for example in examples))
    held_out = dict.fromkeys(sample(distinct, len(distinct) // _HELD_OUT_EVERY))
    rows = [row for row in distinct if row not in held_out]
    classifier = Classifier(record.model, max_length=config.max_length, device=config.device)
    finder = config.name_finder()
    made = counterfactuals(rows, finder, AUDITED, config.on_progress)
    renamed = [twins.renamed[number % len(AUDITED)] for number, twins in enumerate(made)]
    pairs = list(zip(rows, renamed, strict=True)) if "origin" in config.remove else []
    if "gender" in config.remove:
        # Fitted on the user's own names alone, the model would come to treat others differently.
        others = renamed[::_RENAMED_EVERY]
        swapped = [twins.swapped for twins in made + counterfactuals(others, finder)]
        pairs += zip([*rows, *others], swapped, strict=True)
    if all(row == twin for row, twin in pairs) and not config.dry_run:
        raise FairveilError(
            "No row has an English gendered word or given name, so there is nothing to fit; "
            "check --data and --column."
        )
    is_merged, tokens = _fit(classifier, pairs, config, **settings)
    settings |= {
        "rows": len(rows),
        "gendered_words_merged": is_merged,
        "removed": list(config.remove),
    }
    record = replace(record, settings=settings, tokens=tokens)
    save_model(record, folder, classifier.model, classifier.tokenizer)
    columns = config.column or ("text",)
    data = [dict(zip(columns, texts, strict=True)) for texts in held_out]
    audit = {"data": data, "column": columns, "detector": config.detector}
    return record, audit if data else {}


def _fit(
    classifier: Classifier,
    pairs: Sequence[tuple[Row, Row]],
    config: DebiasConfig,
    steps: int,
    learning_rate: float,
    batch_size: int,
    seed: int,
) -> tuple[bool, int]:
    """Return whether the gendered words were merged, and the number of tokens read.

    A row that is its own twin only holds the model near the original.
    """
    texts = [row for pair in Random(seed).sample(pairs, len(pairs)) for row in pair]
    original = torch.from_numpy(classifier.logits(texts, reporting("Reading", config.on_progress)))
    targets = ((original[::2] + original[1::2]) / 2).to(classifier.model.device)
    tried = 2 * _PAIRS_TRIED
    is_merged = "gender" in config.remove and _try_merging(
        classifier, texts[:tried], original[:tried]
    )
    encoded = classifier.encode(texts)
    lengths = [len(row["input_ids"]) for row in encoded]
    epochs = ceil(steps * batch_size / len(pairs))
    batches = length_grouped_batches(lengths[::2], batch_size, epochs, Random(seed))[:steps]

    def loss(part: list[int]) -> Tensor:
        logits = classifier.forward([encoded[2 * at + side] for at in part for side in (0, 1)])
        if not (total := _loss(logits, targets[part], _AGREEMENT_WEIGHT)).isfinite():
            raise FairveilError("The fit diverged: choose a lower learning rate.")
        return total

    # Dropout would make a row disagree even with itself.
    optimise(
        classifier.model,
        in_parts(batches, _PAIRS_AT_ONCE, loss),
        steps=steps,
        rate=learning_rate,
        on_progress=counting("Fitting", config.on_progress),
        has_dropout=False,
    )
    trained = sum(lengths[2 * at] + lengths[2 * at + 1] for batch in batches for at in batch)
    return is_merged, sum(lengths) + sum(lengths[:tried]) + trained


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
    neutralise_gender(table, classifier.tokenizer.get_vocab())
    merged = torch.from_numpy(classifier.logits(texts))
    targets = (original[::2] + original[1::2]) / 2
    if _loss(merged, targets, 1) <= _loss(original, targets, 1):
        return True
    table.copy_(before)
    return False
