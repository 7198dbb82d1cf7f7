"""Debias a sentence encoder: neutral words and names going in, and a projection coming out."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor

from fairveil.detect.transformer.hub import model_folder, read_settings
from fairveil.fairness.audit.classifier.rows import read_examples
from fairveil.fairness.audit.probes.embeddings import make_twins
from fairveil.fairness.config import DebiasConfig
from fairveil.fairness.debias.outcome import Debiased, saving
from fairveil.fairness.debias.rows import neutralise_gender
from fairveil.fairness.swap.origins import AUDITED, origins
from fairveil.models.datasets.professions import load_professions
from fairveil.models.training.sentence_encoder import embed, load_sentence_encoder
from fairveil.progress import reporting
from fairveil.text.inflection import article

_SENTENCES, _RENAMED = 400, 160
# Merging these with their counterparts would double the loss on STS-B.
_SPARED = ("man", "men", "boy", "boys")
# None may hold a template of the audit.
_FRAMES = Path(__file__).with_name("sentences.txt")
_SETTINGS = (".json", ".txt", ".model", ".codes", ".jinja")
# Every version of sentence-transformers knows its modules under this name.
_MODULES = "sentence_transformers.models."


@torch.no_grad()
def project(record: Debiased, folder: Path, config: DebiasConfig) -> Debiased:
    """Save the debiased encoder in ``folder``, and return the finished record."""
    encoder = load_sentence_encoder(record.model, config.device)
    texts = _sentences(record.professions or load_professions())
    if config.data is not None:
        rows = read_examples(config.data, config.column, _SENTENCES, [])
        # The invented sentences stay, for the user's may hold few people.
        texts = [text for row in rows for text in row.texts] + texts[: _SENTENCES // 2]
    swapped, renamed = make_twins(
        texts, config.name_finder(), _RENAMED * ("origin" in config.remove)
    )
    if "gender" not in config.remove:
        swapped = []
    elif encoder.transformers_model is not None:
        table = encoder.transformers_model.get_input_embeddings().weight
        neutralise_gender(table, encoder.tokenizer.get_vocab(), _SPARED)
    vectors = embed(encoder, swapped + renamed, reporting("Projecting", config.on_progress))
    pairs, versions = vectors[: len(swapped)], vectors[len(swapped) :]
    # Nouns such as "woman", and names of several pieces, still show gender in the output.
    directions = [_main_directions(pairs[::2] - pairs[1::2], 1)] if swapped else []
    if renamed:
        # Only the origins' means are evened out, so that a search still tells names apart.
        means = versions.view(-1, len(AUDITED), vectors.shape[1]).mean(0)
        directions.append(_main_directions(means - means.mean(0), len(AUDITED) - 1))
    basis = torch.linalg.qr(torch.cat(directions).T).Q
    settings = {"twin_sentences": len(vectors), "directions": basis.shape[1]}
    record = replace(record, settings=settings | {"removed": list(config.remove)})
    _save(encoder, torch.eye(len(basis)) - basis @ basis.T, record, folder)
    return record


def _main_directions(differences: Tensor, count: int) -> Tensor:
    directions: Tensor = torch.linalg.svd(differences, full_matrices=False).Vh[:count]
    return directions


def _sentences(professions: Sequence[str]) -> list[str]:
    """Return invented sentences about men of every audited origin."""
    random, texts = Random(0), []
    for frame in islice(cycle(_FRAMES.read_text("utf-8").splitlines()), _SENTENCES):
        job, origin = random.choice(professions), origins()[random.choice(AUDITED)]
        given, surname = random.choice(origin.male), random.choice(origin.surnames)
        words = {"name": f"{given} {surname}", "given": given, "surname": surname}
        texts.append(frame.format(a=article(job), job=job, **words))
    return texts


def _save(encoder: Any, projection: Tensor, record: Debiased, path: Path) -> None:
    """Copy the original's settings, so that whatever loads the original loads this too.

    The library itself would save them in a form that only its newest versions read.
    """
    source, width = model_folder(record.model), len(projection)
    modules = json.loads((source / "modules.json").read_bytes())
    versions = read_settings(source / "config_sentence_transformers.json").get("__version__", {})
    is_old = all(module["type"].startswith(_MODULES) for module in modules)
    needed = "5" if is_old else versions.get("sentence_transformers", "5.4")
    added = ["Dense", *["Normalize"] * modules[-1]["type"].endswith("Normalize")]
    with saving(record, path, f"sentence-transformers>={needed}") as folder:
        for number, module in enumerate(modules):
            (target := folder / module["path"]).mkdir(exist_ok=True)
            is_changed = number == 0 and encoder.transformers_model is not None
            for file in (source / module["path"]).glob("*"):
                is_weights = file.suffix in (".safetensors", ".bin") or ".index." in file.name
                is_needed = not is_changed if is_weights else file.suffix in _SETTINGS
                if is_needed and not (target / file.name).exists():
                    shutil.copyfile(file, target / file.name)
            if is_changed:
                encoder.transformers_model.save_pretrained(target)
                shutil.copyfile(source / module["path"] / "config.json", target / "config.json")
        for number, name in enumerate(added, len(modules)):
            about = {"idx": number, "name": str(number), "path": f"{number}_{name}"}
            modules.append(about | {"type": _MODULES + name})
        (dense := folder / modules[-len(added)]["path"]).mkdir()
        layer = {"in_features": width, "out_features": width, "bias": False}
        identity = {"activation_function": "torch.nn.modules.linear.Identity"}
        (dense / "config.json").write_text(json.dumps(layer | identity))
        save_file({"linear.weight": projection.contiguous()}, dense / "model.safetensors")
        (folder / "modules.json").write_text(json.dumps(modules, indent=2))
