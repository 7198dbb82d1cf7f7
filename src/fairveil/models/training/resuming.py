"""The file from which a killed run goes on."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.io.storage.atomic import atomic_output

FORMAT_VERSION = 1


class ResumeFile:
    """Holds the state of one run, which ``settings`` tell from any other."""

    def __init__(self, path: Path, settings: Mapping[str, object]) -> None:
        self.path = path
        self._settings = dict(settings)

    def save(self, state: Mapping[str, Any]) -> None:
        record = {"format_version": FORMAT_VERSION, "settings": self._settings, "state": state}
        with atomic_output(self.path) as file:
            try:
                torch.save(record, file)
            # After a failed write torch still tries to end its archive, and that error comes last.
            except RuntimeError as error:
                if isinstance(error.__context__, InterruptedRunError):
                    raise error.__context__ from None
                raise

    def load(self) -> dict[str, Any] | None:
        """Return the saved state, if any. Raise `FairveilError` if it is not this run's."""
        if not self.path.exists():
            return None
        try:
            record = torch.load(self.path, map_location="cpu", weights_only=True)
            version = record["format_version"]
        except (EOFError, LookupError, OSError, RuntimeError, TypeError, pickle.UnpicklingError):
            raise FairveilError(f"{self.path} is damaged; start again in a new folder.") from None
        if version != FORMAT_VERSION:
            raise FairveilError(
                f"{self.path} has format version {version}; upgrade fairveil to resume from it."
            )
        if changed := [k for k, v in self._settings.items() if record["settings"].get(k) != v]:
            raise FairveilError(
                f"{self.path.parent} holds an unfinished run that differs in "
                f"{', '.join(changed).replace('_', ' ')}; repeat its command, or name a new folder."
            )
        return dict(record["state"])
