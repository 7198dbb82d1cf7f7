"""Load a sentence encoder through sentence-transformers, and embed texts with it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fairveil.detect.transformer.hub import model_folder
from fairveil.detect.transformer.loading import choose_device, quietly, refuse_relative_positions
from fairveil.errors import FairveilError, require_extra
from fairveil.models.training.loop import mixed_batches
from fairveil.progress import OnShare

_CHARACTERS_AT_ONCE = 4096


def load_sentence_encoder(name: str | Path, device: str = "cpu") -> Any:
    """Return a float32 ``SentenceTransformer``. Code that comes with a model is never run."""
    require_extra("train", "A sentence encoder", "sentence_transformers")
    from sentence_transformers import SentenceTransformer

    where, folder = choose_device(device), model_folder(name)
    try:
        with quietly():
            encoder = SentenceTransformer(
                str(folder), device=str(where), local_files_only=True, trust_remote_code=False
            )
    # For a damaged file, the tokenizers library raises a bare Exception.
    except Exception as error:
        raise FairveilError(
            f"sentence-transformers cannot load {name} without running its code, or at all; "
            "check its files."
        ) from error
    if encoder.transformers_model is not None:
        refuse_relative_positions(encoder.transformers_model, name)
    return encoder.float().eval()


def embed(encoder: Any, texts: Sequence[str], on_share: OnShare, role: str = "") -> Tensor:
    """Return vectors of shape (texts, width) on the CPU. ``role`` may be "query" or "document"."""
    encode = getattr(encoder, f"encode_{role}" if role else "encode")
    vectors: dict[int, Tensor] = {}
    for batch in mixed_batches(list(map(len, texts)), _CHARACTERS_AT_ONCE, on_share):
        found = encode(
            [texts[at] for at in batch],
            batch_size=len(batch),
            convert_to_tensor=True,
            show_progress_bar=False,
        )
        vectors.update(zip(batch, found.cpu(), strict=True))
    return torch.stack([vectors[at] for at in range(len(texts))])
