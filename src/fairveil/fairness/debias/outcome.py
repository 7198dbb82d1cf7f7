"""What a method did, and the ordinary model folder that records it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from fairveil.errors import InterruptedRunError
from fairveil.io.storage.folders import new_folder


@dataclass(frozen=True, slots=True, kw_only=True)
class Debiased:
    """The record of a debiased model, as its fairveil.json holds it.

    ``tokens`` counts all that went through the model. ``changed_rows`` are the ids of the rows
    that were overwritten or added; `sppa` changes every weight, and lists none. ``missing`` are
    the professions that the corpus lacked, and ``shared_words`` other words that use a changed row.
    Only a dry run has ``estimated_seconds``.
    """

    method: str
    model: str
    step: int = 0
    tokens: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    professions: Sequence[str]
    missing: Sequence[str] = ()
    shared_words: dict[str, list[str]] = field(default_factory=dict)
    changed_rows: Sequence[int] = ()
    estimated_seconds: float | None = None


def save_model(record: Debiased, path: Path, *savers: Callable[[str], object]) -> None:
    """Write a new folder, which appears whole or not at all, with what each saver puts there."""
    # Imported late: the commands import this module, and must not wait for torch.
    from fairveil.detect.transformer.loading import quietly

    stored = {key: value for key, value in asdict(record).items() if key != "estimated_seconds"}
    with new_folder(path, stored) as folder, quietly():
        try:
            for save in savers:
                save(str(folder))
        except SafetensorError as error:
            raise InterruptedRunError(f"Cannot write the weights into {path}: {error}.") from None
