"""Debias a sentence encoder: neutral pronouns and names going in, and a projection coming out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random

import torch

from fairveil.fairness.config import DebiasConfig
from fairveil.fairness.debias.outcome import Debiased, save_model
from fairveil.fairness.debias.rows import PRONOUNS_AND_TITLES, merge_rows, neutralise_names
from fairveil.fairness.swap.origins import origins
from fairveil.models.training.sentence_encoder import embed, load_sentence_encoder
from fairveil.progress import reporting
from fairveil.text.inflection import article

_PAIRS = 800
# None may hold a template of the audit.
_FRAMES = (
    "{name} became {a} {job} after {his} studies.",
    "{He} earns {his} living as {a} {job}.",
    "Meet {name}, our new {job}. {He} starts on Monday.",
    "The {job} said {he} would call back.",
    "{name} Brown, {job}",
    "{Mr} Lee is the best {job} we know, and we trust {him}.",
    "A {man} who trained as {a} {job} lives here.",
    "{name} left {his} job as {a} {job}, and now {he} travels.",
)
_WORDS = (
    {"he": "he", "He": "He", "his": "his", "him": "him", "man": "man", "Mr": "Mr."},
    {"he": "she", "He": "She", "his": "her", "him": "her", "man": "woman", "Mr": "Ms."},
)


@torch.no_grad()
def project(record: Debiased, folder: Path, config: DebiasConfig) -> Debiased:
    """Save the debiased encoder in ``folder``, and return the finished record."""
    encoder = load_sentence_encoder(record.model, config.device)
    from sentence_transformers.sentence_transformer.modules import Dense, Normalize

    if encoder.transformers_model is not None:
        table = encoder.transformers_model.get_input_embeddings().weight
        merge_rows(table, encoder.tokenizer.get_vocab(), PRONOUNS_AND_TITLES)
        neutralise_names(table, encoder.tokenizer.get_vocab())
    # Nouns such as "woman", and names of several pieces, still show in the output.
    texts = _twin_sentences(record.professions)
    vectors = embed(encoder, texts, reporting("Projecting", config.on_progress))
    direction = torch.linalg.svd(vectors[1::2] - vectors[::2], full_matrices=False).Vh[0]
    width = len(direction)
    projection = torch.eye(width) - torch.outer(direction, direction)
    is_normalised = isinstance(encoder[-1], Normalize)
    encoder.append(Dense(width, width, False, torch.nn.Identity(), init_weight=projection))
    if is_normalised:
        encoder.append(Normalize())
    record = replace(record, settings={"twin_sentences": len(texts), "directions": 1})
    save_model(record, folder, partial(encoder.save, create_model_card=False))
    return record


def _twin_sentences(professions: Sequence[str]) -> list[str]:
    """Return a sentence about a man, the same about a woman, and so on."""
    random, texts = Random(0), []
    for _, frame in zip(range(_PAIRS), cycle(_FRAMES)):
        job, origin = random.choice(professions), random.choice(list(origins().values()))
        for words, names in zip(_WORDS, (origin.male, origin.female), strict=True):
            texts.append(frame.format(name=random.choice(names), a=article(job), job=job, **words))
    return texts
