"""Retrain the built-in encoder: ``python -m recipes.encoder DATA WORK``.

The first stage teaches the pretrained model names. The second adds the other identifiers, and text
that the first has labelled.
"""

import time
from collections.abc import Iterator, Mapping
from itertools import chain, count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
import typer
from safetensors.numpy import load_file
from tokenizers import Tokenizer
from transformers import BertConfig, BertForTokenClassification

from fairveil.detect.entity_types import ENTITY_TYPES, IDENTIFIER
from fairveil.detect.transformer.checkpoint import ENCODER_FOLDER
from fairveil.detect.transformer.classifier import length_sorted_batches, pad
from fairveil.text.words import tokenize
from recipes import corpora, export
from recipes.mixture import Mixture
from recipes.samples import ADDRESS, ORGANISATION, OTHER, PERSON, PLACE, Sample

# Percentages of the samples, roughly. Frames and requests are half as long as the others.
NAME_SHARES = {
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
SHARES = {
    "en": "web 4, news 1.5, wikipedia 3, instructions 2.2, tweets 1.6, fiction 0.3, chats 3, "
    "dialogues 1, support 1, personal 2.2, templates 0.7, nicknames 0.8, lower 0.6, requests 0.5, "
    "technical 0.7, reviews 0.15, code 0.9, frames 5, forms 27",
    "fr": "news 2.2, reports 0.3, clinical 0.7, translated 0.2, taught 0.4, requests 0.2, "
    "frames 0.7, forms 3.4",
    "de": "news 2.4, tweets 0.3, translated 0.3, taught 0.8, lower 0.3, requests 0.2, frames 1.2, "
    "forms 4",
    "es": "translated 0.8, taught 1.2, clinical 1.3, lower 0.9, requests 0.2, frames 0.6, "
    "forms 2.1",
    "it": "translated 0.9, taught 1.9, requests 0.2, frames 0.7, forms 2.1",
    "nl": "translated 0.8, taught 1.3, lower 0.8, old 0.1, requests 0.2, frames 0.6, forms 2",
    "pt": "news 2, translated 0.2, taught 0.4, lower 0.15, requests 0.2, frames 0.5, forms 2",
    "ru": "news 2, taught 0.8, lower 0.15, requests 0.2, frames 0.5, forms 1.9",
    "zh": "wikipedia 1.5, traditional 0.4, posts 0.5, linked 0.9, dialogues 0.25, requests 0.15, "
    "frames 0.6, forms 1.5",
    "pl": "mixed 0.4, requests 0.05, frames 0.05",
    "sv": "news 0.15, translated 0.1, frames 0.05",
    "da": "news 0.2, translated 0.05, frames 0.05",
    "ja": "mixed 0.45, requests 0.05, frames 0.2",
    "ko": "mixed 0.4, requests 0.05, frames 0.07",
    "ar": "wikipedia 0.25, requests 0.1",
    "uk": "frames 0.15",
}
# The top two of the twelve mostly serve sentence embeddings, and cost a sixth of the time.
_LAYERS = 10
_BATCH_PIECES = 1024
_BATCHES_A_STEP = 2
_WARM_UP_STEPS = 60
_SAVE_EVERY = 200
_LONGEST_SAMPLE = 40
_WEIGHTS = {PERSON: 1, IDENTIFIER: 1, PLACE: 0.4, ORGANISATION: 0.4, OTHER: 0.15, ADDRESS: 0.3}
_OUTPUT_WEIGHTS = np.array([_WEIGHTS.get(kind, 0.2) for kind in ENTITY_TYPES], np.float32)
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
    first_pieces: int = 4_200_000,
    pieces: int = 7_000_000,
    bfloat16: bool = True,
    seed: int = 0,
) -> None:
    """Train from the corpora in DATA. WORK keeps the labels and stages that are done.

    --bfloat16 is more than twice as fast on a CPU that has it, and far slower on others.
    """
    torch.manual_seed(seed)
    random = Random(seed)
    corpora.ask_english_teacher(data, work)
    first = work / "names"
    if not first.exists():
        mixture = Mixture(data, work, random)
        model = _pretrained()
        texts = (sample.text for sample in chain.from_iterable(mixture.corpora.values()))
        splitter = export.cut_down(model, export.choose_pieces(texts, mixture.names))
        batches = _batches(mixture, NAME_SHARES, splitter, random)
        _fit(model, batches, first_pieces, bfloat16, work / "names.pt")
        export.export(model, splitter, first)
    corpora.ask_first_stage(data, work, str(first))
    model, splitter = load(first), Tokenizer.from_file(str(first / "tokenizer.json"))
    batches = _batches(Mixture(data, work, random), SHARES, splitter, random)
    # What the first stage taught the lowest layer serves as it is.
    model.bert.embeddings.requires_grad_(False)
    model.bert.encoder.layer[0].requires_grad_(False)
    _fit(model, batches, pieces, bfloat16, work / "identifiers.pt")
    export.export(model, splitter, output)


def _settings() -> dict:
    return {
        "id2label": dict(enumerate(ENTITY_TYPES)),
        "label2id": {kind: index for index, kind in enumerate(ENTITY_TYPES)},
        "problem_type": "multi_label_classification",
        "num_hidden_layers": _LAYERS,
        "attn_implementation": "eager",
        # Samples come with new names and new cuts each time, so they need no dropout.
        "hidden_dropout_prob": 0.0,
        "attention_probs_dropout_prob": 0.0,
    }


def _pretrained() -> BertForTokenClassification:
    model = BertForTokenClassification.from_pretrained(export.base_folder(), **_settings())
    model.get_input_embeddings().requires_grad_(False)
    torch.nn.init.constant_(model.classifier.bias, -3)
    return model


def load(folder: Path) -> BertForTokenClassification:
    """Open an exported encoder. Outputs that it lacks start as unlikely."""
    model = BertForTokenClassification(BertConfig.from_pretrained(folder, **_settings()))
    torch.nn.init.constant_(model.classifier.bias, -4)
    stored = {n: v for file in folder.glob("*.safetensors") for n, v in load_file(file).items()}
    for name, tensor in model.state_dict().items():
        values = stored[name] * stored.get(f"{name}.scale", 1)
        tensor[: len(values)] = torch.from_numpy(values)
    return model


def _fit(
    model: BertForTokenClassification,
    batches: Iterator[list[Row]],
    pieces: int,
    bfloat16: bool,
    checkpoint: Path,
) -> None:
    """Train until ``pieces`` have been read. A killed run goes on from ``checkpoint``."""
    trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
    groups = [
        {"params": [each for name, each in trained.items() if "bert" in name], "peak": 2e-4},
        {"params": model.classifier.parameters(), "peak": 2e-3},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    done, losses, started = 0, [], time.monotonic()
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    model.train()
    for step in count(1 + _WARM_UP_STEPS * bool(done)):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(step / _WARM_UP_STEPS, 1, (1 - done / pieces) / 0.7)
        optimiser.zero_grad()
        for batch in islice(batches, _BATCHES_A_STEP):
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                loss = _loss(model, batch)
            loss.backward()
            losses.append(loss.item())
            done += sum(len(row.ids) for row in batch)
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        if step % _SAVE_EVERY == 0 or done >= pieces:
            state = {"model": trained, "optimiser": optimiser.state_dict(), "done": done}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
        if step % 50 == 0:
            seconds = time.monotonic() - started
            print(
                f"{done:,} pieces, loss {np.mean(losses[-100:]):.4f}, {seconds:.0f} s", flush=True
            )
        if done >= pieces:
            return


def _loss(model: BertForTokenClassification, batch: list[Row]) -> torch.Tensor:
    ids = torch.from_numpy(pad([row.ids for row in batch], _PADDING))
    places, lengths = torch.arange(ids.shape[1]), torch.tensor([[len(row.ids)] for row in batch])
    is_text = (places > 0) & (places < lengths - 1)
    logits = model(ids, attention_mask=places < lengths).logits[is_text].float()
    targets = np.concatenate([row.targets for row in batch])
    weights = np.concatenate([row.weights for row in batch])[:, None] * _OUTPUT_WEIGHTS
    total = torch.nn.functional.binary_cross_entropy_with_logits(
        logits,
        torch.from_numpy(np.nan_to_num(targets)),
        weight=torch.from_numpy(weights * ~np.isnan(targets)).float(),
        reduction="sum",
    )
    return total / (_BATCH_PIECES * _BATCHES_A_STEP)


def _batches(
    mixture: Mixture, shares: Mapping[str, str], splitter: Tokenizer, random: Random
) -> Iterator[list[Row]]:
    splitter.encode_special_tokens = True
    rows = _rows(mixture.stream(shares, plain=0.15), splitter, random)
    while True:
        pool = list(islice(rows, 3000))
        batches = list(length_sorted_batches([len(row.ids) for row in pool], _BATCH_PIECES))
        random.shuffle(batches)
        yield from ([pool[index] for index in batch] for batch in batches)


def _rows(samples: Iterator[Sample], tokenizer: Tokenizer, random: Random) -> Iterator[Row]:
    while True:
        # Users' texts run on from one sentence into the next, and most corpora do not.
        spelled, targets = [], []
        for _ in range(random.choices((1, 2, 4), (76, 19, 5))[0]):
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
    size = random.randint(14, _LONGEST_SAMPLE) * (3 if sample.language in ("zh", "ja") else 2) // 2
    kept = slice(0, len(tokens))
    # An identifier must keep what announces it.
    has_identifier = (targets[:, ENTITY_TYPES.index(IDENTIFIER)] == 1).any()
    if len(tokens) > size + 4 + 50 * has_identifier:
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
    if draw < (0.35 if is_chat else 0.14 if sample.language == "en" else 0.07):
        return [form.lower() for form in forms]
    if draw > 0.98:
        return [form.upper() for form in forms]
    if draw > 0.96:
        return [f.upper() if f.istitle() and random.random() < 0.6 else f for f in forms]
    if draw > 0.95:
        return [form.capitalize() for form in forms]
    if draw > 0.925:
        # As when the tagger restores casing, and errs.
        flip = (str.lower, str.capitalize)
        return [flip[form.islower()](form) if random.random() < 0.12 else form for form in forms]
    return forms


if __name__ == "__main__":
    typer.run(retrain)
