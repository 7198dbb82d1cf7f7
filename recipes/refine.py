"""Go on training the built-in models, on a CPU: ``python -m recipes.refine DATA WORK``.

This teaches new frames or corpora in about 90 minutes of one core. There is no teacher, so it adds
little on names.
"""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import torch
import typer
from transformers import BertConfig, BertForTokenClassification

from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.weights import BUILT_IN, load_weights, save_weights
from fairveil.detect.transformer import ENCODER
from fairveil.detect.transformer.checkpoint import ENCODER_FOLDER, fetch
from fairveil.detect.transformer.classifier import TokenClassifier
from fairveil.detect.transformer.runtimes import dequantised
from fairveil.models.detector.examples import Example
from fairveil.models.detector.fitting import batches, loss
from fairveil.models.detector.noise import roughen
from recipes import export, passages, tagger, transformer
from recipes.passages import Shard, endlessly, shard_files

_KEPT_SHARE = 0.3
_TOKENS = 8_000_000
# Passages without labels, on which the tagger keeps what the encoder knows of names.
_TAUGHT_PASSAGES, _TAUGHT_SHARE = 30_000, 0.33


def refine(
    data: Path, work: Path, encoder_steps: int = 3400, tagger_steps: int = 4500, seed: int = 0
) -> None:
    """Train on the corpora in DATA, and replace the models in the package."""
    passages.draw(data, work, _TOKENS, seed)
    torch.manual_seed(seed)
    refine_tagger(work, tagger_steps, Random(seed), BUILT_IN)
    refine_encoder(work, encoder_steps, Random(seed), ENCODER_FOLDER)


def refine_encoder(work: Path, steps: int, random: Random, folder: Path) -> None:
    model = BertForTokenClassification(BertConfig.from_pretrained(ENCODER_FOLDER))
    weights = dequantised(fetch(ENCODER).weights())
    model.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    model.bert.embeddings.requires_grad_(False)
    model.bert.encoder.layer[0].requires_grad_(False)
    tokenizer = transformer.open_tokenizer(ENCODER_FOLDER)
    shards = [(shard, shard.labels) for shard in map(Shard.load, shard_files(work, "labelled"))]
    lessons = transformer.lessons(shards, tokenizer, 1536, random)
    transformer.fit(model.to(transformer.DEVICE), endlessly([lessons], random), steps, 1.5e-4)
    _go_back(model.cpu(), weights)
    export.export(model, tokenizer, folder)


def refine_tagger(work: Path, steps: int, random: Random, file: Path) -> None:
    weights = load_weights()
    network = Network.from_weights(weights)

    def losses() -> Iterator[torch.Tensor]:
        for batch in batches(network, _examples(work, random), 3072):
            with torch.autocast("cpu", torch.bfloat16):
                found = loss(network, *batch)
            yield found

    transformer.train(network, losses(), steps, 1.2e-3)
    _go_back(network, weights.parameters)
    with file.open("wb") as stream:
        save_weights(network.to_weights(weights.rehearsal), stream)


def _go_back(model: torch.nn.Module, start: dict[str, np.ndarray]) -> None:
    """Going a little way back to the start restores what a short run forgets of rare words."""
    for name, tensor in model.state_dict().items():
        tensor.lerp_(torch.from_numpy(start[name]), _KEPT_SHARE)


def _examples(work: Path, random: Random) -> Iterator[Example]:
    encoder, taught = TokenClassifier(ENCODER), []
    for shard in map(Shard.load, shard_files(work, "unlabelled")):
        scores = encoder.classify([shard.spelled[start:stop] for start, stop in shard.passages()])
        taught += tagger.examples(shard, np.concatenate(scores))
        if len(taught) >= _TAUGHT_PASSAGES:
            break
    while True:
        for shard in map(Shard.load, shard_files(work, "labelled")):
            examples = list(tagger.examples(shard, shard.labels))
            examples += random.choices(taught, k=int(_TAUGHT_SHARE * len(examples)))
            yield from (roughen(each, random) for each in random.sample(examples, len(examples)))


if __name__ == "__main__":
    typer.run(refine)
