"""Go on training the built-in models, on a CPU: ``python -m recipes.refine DATA WORK``.

This teaches new frames or corpora in about 90 minutes of one core. There is no teacher, so it adds
little on names.
"""

from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
import torch
import typer
from transformers import BertConfig, BertForTokenClassification

from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.weights import BUILT_IN, load_weights
from fairveil.detect.transformer import ENCODER
from fairveil.detect.transformer.checkpoint import ENCODER_FOLDER, fetch
from fairveil.detect.transformer.runtimes import dequantised
from recipes import export, passages, tagger, transformer
from recipes.passages import Shard, endlessly, shard_files

_KEPT_SHARE = 0.3
_TOKENS = 8_000_000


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
    taught = tagger.taught_by_encoder(map(Shard.load, shard_files(work, "unlabelled")))
    shards = map(Shard.load, cycle(shard_files(work, "labelled")))
    tagger.train_on_cpu(network, tagger.mixed(shards, taught, random), steps, 1.2e-3)
    _go_back(network, weights.parameters)
    tagger.save(network.to_weights(weights.rehearsal), file)


def _go_back(model: torch.nn.Module, start: dict[str, np.ndarray]) -> None:
    """Going a little way back to the start restores what a short run forgets of rare words."""
    for name, tensor in model.state_dict().items():
        tensor.lerp_(torch.from_numpy(start[name]), _KEPT_SHARE)


if __name__ == "__main__":
    typer.run(refine)
