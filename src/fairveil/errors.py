"""Errors that are the user's to mend."""

import errno
import re
from importlib.util import find_spec

OUT_OF_MEMORY = (
    "The memory ran out: allow more, or use fewer workers, a smaller model or shorter records."
)


class FairveilError(ValueError):
    """Bad input or settings. The message gives the cure and never quotes the user's data."""


class InterruptedRunError(FairveilError):
    """The machine failed, and not the input: the same command can succeed later."""


class DataUnavailableError(FairveilError):
    """A benchmark file or a model is not on this machine and cannot be downloaded."""


class UnknownColumnError(FairveilError):
    """An option names a column that the input lacks. In a folder too, that stops the run."""


class LeftoverError(FairveilError):
    """A replaced value is still in a document's output, which is therefore not written."""


class PictureError(FairveilError):
    """The input is a picture, and the run removes those."""


class WorkerError(RuntimeError):
    """A fault in a worker. The message is its place and type, without what it said of the data."""


def is_out_of_memory(error: Exception) -> bool:
    """ONNX Runtime and torch have no type for it, and say so only in their messages."""
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    return bool(re.search("bad_alloc|(Failed to|can't) allocate memory|out of memory", str(error)))


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise `FairveilError` with the install command unless all ``modules`` are installed."""
    if any(find_spec(module) is None for module in modules):
        raise FairveilError(
            f"{purpose} needs the [{extra}] extra: "
            f'run pip install ".[{extra}]" in a clone of fairveil.'
        )
