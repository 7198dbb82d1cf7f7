"""Retrain the built-in reader: ``python -m recipes.reader DATA WORK``."""

from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
import typer
from tokenizers import Tokenizer
from transformers import BertForTokenClassification

from fairveil.detect.entity_types import ENTITY_TYPES
from fairveil.detect.transformer.checkpoint import ENCODER_FOLDER
from fairveil.detect.transformer.classifier import length_sorted_batches, pad
from fairveil.text.words import tokenize
from recipes import corpora, encoder
from recipes.mixture import Mixture
from recipes.samples import Sample

# Percentages of the samples, roughly. Frames and requests are half as long as the others.
SHARES = {
    "en": "web 8, news 3.5, wikipedia 8, tweets 4, fiction 0.8, chats 3, dialogues 1.2, "
    "templates 0.8, lower 2, requests 0.8, technical 1, reviews 0.3, code 1.2, frames 14",
    "fr": "news 3.2, reports 0.5, clinical 0.7, translated 0.3, requests 0.4, frames 1.9",
    "de": "news 4.5, tweets 0.4, translated 0.5, lower 0.4, requests 0.4, frames 3",
    "es": "translated 1.6, clinical 1.1, lower 1.4, requests 0.4, frames 1.7",
    "it": "translated 2, requests 0.5, frames 2",
    "nl": "translated 1.8, lower 1.5, old 0.2, requests 0.4, frames 1.9",
    "pt": "news 3, translated 0.3, requests 0.4, frames 1.3",
    "ru": "news 3.8, requests 0.4, frames 1.5",
    "zh": "wikipedia 2.7, traditional 0.8, posts 0.9, linked 1.5, requests 0.3, frames 1.7",
    "pl": "mixed 0.9, requests 0.1, frames 0.1",
    "sv": "news 0.4, translated 0.2, requests 0.1, frames 0.1",
    "da": "news 0.5, translated 0.1, requests 0.1, frames 0.1",
    "ja": "mixed 1.2, requests 0.1, frames 0.5",
    "ko": "mixed 1, requests 0.1, frames 0.15",
    "ar": "wikipedia 0.7, requests 0.3",
    "uk": "frames 0.4",
}
# The top two of the twelve mostly serve sentence embeddings, and cost a sixth of the time.
_LAYERS = 10
_BATCH_PIECES = 512
_BATCHES_A_STEP = 2
_WARM_UP_STEPS = 80
_LONGEST_SAMPLE = 34
_OUTPUT_WEIGHTS = np.array((1.0, 0.3, 0.3, 0.15, 0.4), np.float32)
_START, _PADDING, _END = range(3)


class Row(NamedTuple):
    """``targets`` and ``weights`` leave out the first and the last of ``ids``."""

    ids: list[int]
    targets: np.ndarray
    weights: np.ndarray


def retrain(
    data: Path,
    work: Path,
    output: Path = ENCODER_FOLDER,
    pieces: int = 4_200_000,
    bfloat16: bool = False,
    seed: int = 0,
) -> None:
    """Train from the corpora in DATA. WORK keeps the teacher's labels between runs.

    --bfloat16 is more than twice as fast on a CPU with AMX.
    """
    torch.manual_seed(seed)
    random = Random(seed)
    corpora.ask_english_teacher(data, work)
    mixture = Mixture(data, work, random)
    model = new_model()
    rows = _rows(mixture.stream(SHARES, plain=0.15), encoder.tokenizer(), random)
    _fit(model, _batches(rows, random), pieces, bfloat16)
    texts = (sample.text for sample in chain.from_iterable(mixture.corpora.values()))
    encoder.export(model, encoder.choose_pieces(texts, mixture.names), output)


def new_model() -> BertForTokenClassification:
    model = BertForTokenClassification.from_pretrained(
        encoder.base_folder(),
        id2label=dict(enumerate(ENTITY_TYPES)),
        problem_type="multi_label_classification",
        num_hidden_layers=_LAYERS,
        attn_implementation="eager",
        # Samples come with new names and new cuts each time, so they need no dropout.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    model.get_input_embeddings().requires_grad_(False)
    torch.nn.init.constant_(model.classifier.bias, -3)
    return model


def _fit(
    model: BertForTokenClassification, batches: Iterator[list[Row]], pieces: int, bfloat16: bool
) -> None:
    body = [parameter for parameter in model.bert.parameters() if parameter.requires_grad]
    groups = [
        {"params": body, "peak": 2e-4},
        {"params": model.classifier.parameters(), "peak": 1e-3},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    model.train()
    with typer.progressbar(length=pieces, label="Training") as progress:
        for step in count(1):
            if (left := 1 - progress.pos / pieces) <= 0:
                return
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(step / _WARM_UP_STEPS, 1, left / 0.85)
            optimiser.zero_grad()
            chosen = list(islice(batches, _BATCHES_A_STEP))
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                loss = sum(_loss(model, batch) for batch in chosen)
            loss.backward()
            progress.update(sum(len(row.ids) for row in chain(*chosen)))
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()


def _loss(model: BertForTokenClassification, batch: list[Row]) -> torch.Tensor:
    ids = torch.from_numpy(pad([row.ids for row in batch], _PADDING))
    logits = model(ids, attention_mask=ids != _PADDING).logits[ids > _END].float()
    targets = np.concatenate([row.targets for row in batch])
    weights = np.concatenate([row.weights for row in batch])[:, None] * _OUTPUT_WEIGHTS
    total = torch.nn.functional.binary_cross_entropy_with_logits(
        logits,
        torch.from_numpy(np.nan_to_num(targets)),
        weight=torch.from_numpy(weights * ~np.isnan(targets)).float(),
        reduction="sum",
    )
    return total / (_BATCH_PIECES * _BATCHES_A_STEP)


def _batches(rows: Iterator[Row], random: Random) -> Iterator[list[Row]]:
    while True:
        pool = [next(rows) for _ in range(1500)]
        batches = list(length_sorted_batches([len(row.ids) for row in pool], _BATCH_PIECES))
        random.shuffle(batches)
        yield from ([pool[index] for index in batch] for batch in batches)


def _rows(samples: Iterator[Sample], tokenizer: Tokenizer, random: Random) -> Iterator[Row]:
    while True:
        # Users' texts run on from one sentence into the next, and most corpora do not.
        spelled, targets = [], []
        for _ in range(random.choices((1, 2, 4), (86, 11, 3))[0]):
            if spelled and random.random() < 0.5:
                spelled.append("\n")
                targets.append(np.full((1, len(ENTITY_TYPES)), np.nan, np.float32))
            forms, own = _passage(next(samples), random)
            spelled += [" " + form.strip(" ") for form in forms[:1]] + forms[1:]
            targets.append(own)
        encoding = tokenizer.encode("".join(spelled), add_special_tokens=False)
        if 0 < len(encoding.ids) <= 128:
            ends = np.cumsum([len(form) for form in spelled])
            owners = np.searchsorted(ends, [end for _, end in encoding.offsets])
            # A token's pieces share a weight that grows slowly with their number.
            weights = np.bincount(owners)[owners] ** -0.5
            yield Row([_START, *encoding.ids, _END], np.concatenate(targets)[owners], weights)


def _passage(sample: Sample, random: Random) -> tuple[list[str], np.ndarray]:
    """Spell a sample, cut down to a stretch around a name if it is long."""
    tokens = tokenize(sample.text)
    targets = sample.targets(tokens)
    size = random.randint(11, _LONGEST_SAMPLE) * (3 if sample.language in ("zh", "ja") else 2) // 2
    kept = slice(0, len(tokens))
    if len(tokens) > size + 4:
        names = np.flatnonzero(targets[:, 0] == 1).tolist() or range(len(tokens))
        start = min(max(0, random.choice(names) - random.randint(3, size - 4)), len(tokens) - size)
        kept = slice(start, start + size)
    spelled = tokens.passage(_recase(tokens.forms[kept], sample, random), kept.start)
    if random.random() < 0.04 and sample.language == "en":
        spelled = [" " + form.strip(" ") for form in spelled]
    return spelled, targets[kept]


def _recase(forms: list[str], sample: Sample, random: Random) -> list[str]:
    draw = random.random()
    is_chat = not sample.is_cased and sample.text[:1].islower()
    if draw < (0.65 if is_chat else 0.16 if sample.language == "en" else 0.07):
        return [form.lower() for form in forms]
    if draw > 0.985:
        return [form.upper() for form in forms]
    if draw > 0.965:
        return [f.upper() if f.istitle() and random.random() < 0.6 else f for f in forms]
    if draw > 0.95:
        return [form.capitalize() for form in forms]
    if draw > 0.91:
        # As when the tagger restores casing, and errs.
        flip = (str.lower, str.capitalize)
        return [flip[form.islower()](form) if random.random() < 0.12 else form for form in forms]
    return forms


if __name__ == "__main__":
    typer.run(retrain)
