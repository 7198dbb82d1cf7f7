"""Find a model's files, in a folder or on the Hugging Face hub. This needs no torch."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from fairveil.errors import DataUnavailableError, FairveilError
from fairveil.io.storage.folders import check_version

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.codes"]
_WEIGHT_FORMATS = ("model*.safetensors", "pytorch_model*.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
# A sentence encoder keeps its later modules in folders such as 1_Pooling.
_MODULE_FILES = ["[0-9]_*/*.json", "[0-9]_*/model.safetensors"]


def read_settings(path: Path) -> dict[str, Any]:
    """Return the object in a model's JSON file, or no settings if the file is absent."""
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, TypeError, ValueError):
        raise FairveilError(f"Cannot read {path}; check the model's files.") from None


def model_folder(name: str | Path) -> Path:
    """Return the folder ``name``, or the cached copy of the hub model ``name[@revision]``.

    The latter is named after its commit. Raise `DataUnavailableError` if there is neither.
    """
    folder = Path(name)
    if not folder.is_dir():
        if folder.is_absolute() or str(name).startswith("."):
            raise DataUnavailableError(f"There is no folder {name}: make it, or mend the path.")
        folder = _download(str(name))
    check_version(folder)
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import GatedRepoError

    repository, _, revision = name.partition("@")
    revision = revision or "main"
    whole = _whole_copy(repository, revision)
    # A commit's files never change, so once they are here the hub need not hear of us.
    if whole and whole.name == revision:
        return whole
    try:
        # This fails at once, where a download would retry for half a minute.
        newest = get_hf_file_metadata(hf_hub_url(repository, "config.json", revision=revision))
        if whole and whole.name == newest.commit_hash:
            return whole
        # This records the revision's commit. A mirror may name another if it is asked again.
        commit = Path(hf_hub_download(repository, "config.json", revision=revision)).parent.name
        folder = _snapshot(repository, commit, offline=False)
    # The hub client passes on the errors of its HTTP library, which share no base class.
    except Exception as error:
        if folder := _usable_copy(repository, revision):
            return folder
        if isinstance(error, GatedRepoError):
            raise DataUnavailableError(
                f"{name} is a gated model: accept its terms at https://huggingface.co/{repository} "
                "and log in with hf auth login."
            ) from error
        raise DataUnavailableError(
            f"{name} is neither a folder nor a model that can be fetched from the Hugging Face "
            f"hub ({type(error).__name__}); check the name and the connection."
        ) from error
    if folder is None:
        raise DataUnavailableError(f"{name} has neither safetensors nor PyTorch weights.")
    return folder


def _snapshot(repository: str, revision: str, *, offline: bool) -> Path | None:
    """Get the small files and the weights in one format, and none of a repository's other bulk."""
    from huggingface_hub import snapshot_download

    for weights in _WEIGHT_FORMATS:
        folder = snapshot_download(
            repository,
            revision=revision,
            allow_patterns=[*_SMALL_FILES, *_MODULE_FILES, weights],
            ignore_patterns=["[!0-9]*/*"],
            local_files_only=offline,
        )
        if any(Path(folder).glob(weights)):
            return Path(folder)
    return None


def _whole_copy(repository: str, revision: str) -> Path | None:
    with suppress(OSError, ValueError):
        folder = _snapshot(repository, revision, offline=True)
        if folder and has_tokenizer(folder):
            return folder
    return None


def _usable_copy(repository: str, revision: str) -> Path | None:
    """Accept what plain transformers has fetched, which is less than a snapshot would hold."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):
        config = try_to_load_from_cache(repository, "config.json", revision=revision)
        folder = Path(config).parent if isinstance(config, str) else None
        if folder and any(any(folder.glob(pattern)) for pattern in _WEIGHT_FORMATS):
            return folder
    return None


def has_tokenizer(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)
