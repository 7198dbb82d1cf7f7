"""Rebuild the built-in encoder and tagger: ``python -m recipes.models DATA WORK``.

A large teacher learns from the labelled text, and labels that and much more for the two small
models. WORK keeps each step's result, and a step whose result is there is not done again.
"""

from itertools import chain
from pathlib import Path
from random import Random

import typer

from fairveil.detect.tagger.weights import BUILT_IN
from fairveil.detect.transformer.checkpoint import ENCODER_FOLDER
from recipes import base_models, encoder, export, passages, tagger, teacher, transformer
from recipes.mixture import Mixture


def rebuild(
    data: Path,
    work: Path,
    encoder_folder: Path = ENCODER_FOLDER,
    tagger_file: Path = BUILT_IN,
    labelled_tokens: int = 26_000_000,
    teacher_steps: int = 2000,
    encoder_steps: int = 9000,
    tagger_steps: int = 16_000,
    layers: int = 8,
    seed: int = 0,
) -> None:
    """Train from the corpora in DATA. The steps from the teacher on need a GPU to end in hours."""
    work.mkdir(parents=True, exist_ok=True)
    prepare(data, work, seed)
    passages.draw(data, work, labelled_tokens, seed)
    if not teacher.is_done(work):
        teacher.label(teacher.train(work, teacher_steps, seed), work)
    model = encoder.train(work, encoder.lessons(work), layers, encoder_steps, seed)
    export.export(model, transformer.open_tokenizer(work), encoder_folder)
    network = tagger.train(work, tagger.lessons(work), tagger_steps, seed)
    rehearsal = tagger.invented_texts(Mixture(data, Random(seed)))
    tagger.save(network.to_weights(rehearsal), tagger_file)


def prepare(data: Path, work: Path, seed: int) -> None:
    """Download the base models, cut their vocabulary down, and count the tagger's lexicon."""
    if not (work / "untrained.npz").exists():
        mixture = Mixture(data, Random(seed))
        texts = (sample.text for sample in chain.from_iterable(mixture.corpora.values()))
        base_models.save(base_models.choose_pieces(texts, mixture.names), work)
        tagger.save(tagger.untrained(data, mixture), work / "untrained.npz")


if __name__ == "__main__":
    typer.run(rebuild)
