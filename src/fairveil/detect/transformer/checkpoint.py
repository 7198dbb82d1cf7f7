"""A token classifier's folder, and its settings."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairveil.errors import DataUnavailableError, FairveilError

READER = "built-in"
"""What the reader inside the package is called, wherever a model's name is asked for."""
READER_FOLDER = Path(__file__).with_name("reader")


@dataclass(frozen=True)
class Checkpoint:
    """A model's folder on disk. ``name`` is what the user called it."""

    name: str
    folder: Path

    def settings(self, file: str) -> dict[str, Any]:
        """Return a JSON file of the checkpoint, or no settings if it is absent."""
        path = self.folder / file
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (OSError, TypeError, ValueError):
            raise FairveilError(f"Cannot read {file} of the model {self.name}.") from None

    def safetensors_files(self) -> list[Path]:
        """Return the files that transformers would load, and not variants or stale shards."""
        if (whole := self.folder / "model.safetensors").exists():
            return [whole]
        shards = self.settings("model.safetensors.index.json").get("weight_map", {})
        return [self.folder / shard for shard in sorted(set(shards.values()))]


def fetch(name: str) -> Checkpoint:
    """Return the checkpoint in folder ``name``, or download hub model ``name[@revision]``."""
    if name == READER:
        return Checkpoint(name, READER_FOLDER)
    # Imported late, so that `fast` never waits for what downloads.
    from fairveil.detect.transformer.hub import model_folder

    try:
        folder = model_folder(name)
    except DataUnavailableError as error:
        cure = "or use --detector balanced, which works offline."
        raise FairveilError(f"{str(error).removesuffix('.')}, {cure}") from error
    if not (folder / "config.json").exists():
        raise FairveilError(f"{name} holds no model: it has no config.json.")
    return Checkpoint(name, folder)
