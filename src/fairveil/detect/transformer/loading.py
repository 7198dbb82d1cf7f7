"""Load a model and its tokenizer through transformers, and refuse what it would make up."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from fairveil.errors import FairveilError

_NO_LIMIT = 1 << 20


def choose_device(name: str) -> torch.device:
    """Return the device called ``name``. Raise `FairveilError` if this machine lacks it."""
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    # torch reports a backend that it was built without in any of these ways.
    except (AssertionError, ImportError, RuntimeError):
        raise FairveilError(
            f"torch finds no device {name} here; use --device cpu, cuda or mps."
        ) from None
    return device


def load_pretrained(
    kind: Any, folder: Path, name: str | Path, **settings: Any
) -> tuple[Any, Any, dict[str, Any]]:
    """Return ``folder`` as a float32 model of the class ``kind``, its tokenizer, and transformers'
    report on the weights. Only the head and the pooler may be new.

    Errors call the model ``name``. Code that comes with a model is never run.
    """
    try:
        with quietly():
            model, report = kind.from_pretrained(
                folder,
                dtype=torch.float32,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
                trust_remote_code=False,
                **settings,
            )
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False
            )
    # For a damaged file, the tokenizers library raises a bare Exception.
    except Exception as error:
        raise FairveilError(
            f"Cannot load the weights and tokenizer of {name}; check its files."
        ) from error
    refuse_relative_positions(model, name)
    report["new_keys"] = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    encoder = f"{model.base_model_prefix}."
    if any(key.startswith(encoder) and ".pooler." not in key for key in report["new_keys"]):
        raise FairveilError(f"The weights of {name} do not fit its config.json; check its files.")
    # Without its files, transformers makes up a tokenizer that knows only the special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise FairveilError(f"{name} has no tokenizer; save one in its folder.")
    return model, tokenizer, report


def refuse_relative_positions(model: Any, name: str | Path) -> None:
    """transformers 5 builds such a BERT with absolute positions, and drops the weights."""
    is_relative = str(getattr(model.config, "position_embedding_type", "")).startswith("relative_k")
    if is_relative and not any("distance_embedding" in key for key in model.state_dict()):
        raise FairveilError(
            f"{name} has relative positions, whose weights transformers would drop; "
            "name a model with absolute positions."
        )


def longest_input(model: Any) -> int:
    """Return the number of tokens that the model can read at once."""
    # XLNet has no limit, and says -1.
    positions: int = max(0, getattr(model.config, "max_position_embeddings", 0)) or _NO_LIMIT
    # The positions of RoBERTa and its kin start after the padding token's id.
    padding = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", None)
    return positions if padding is None else positions - int(padding) - 1


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back transformers' warnings and bars, which a caller's own code should still get."""
    settings: Any = transformers.logging
    level, has_bars = settings.get_verbosity(), settings.is_progress_bar_enabled()
    settings.set_verbosity(logging.ERROR)
    if has_bars:
        settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(level)
        if has_bars:
            settings.enable_progress_bar()
