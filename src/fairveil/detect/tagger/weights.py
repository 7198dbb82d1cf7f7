"""The tagger's file: lexicon and network in one compressed archive, with a format version."""

import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.batch import Floats
from fairveil.detect.tagger.features import FOREIGN_WIDTH, MEANING_WIDTH, SHAPES
from fairveil.detect.tagger.lexicon import FOREIGN_COLUMNS, Lexicon, WordTable
from fairveil.errors import FairveilError

FORMAT_VERSION = 3
FILE_NAME = "tagger.npz"
BUILT_IN = Path(__file__).with_name(FILE_NAME)

# The embedding tables are nearly all of the network, and lose nothing in one byte a number.
_BYTE_TABLES = ("words.weight", "grams.weight")


@dataclass(frozen=True, slots=True)
class Weights:
    """``parameters`` are named as in the torch network. Word ``n`` has ``word_keys[n]``.

    ``rehearsal`` is invented text, which an adapted tagger goes over so as not to forget.
    """

    lexicon: Lexicon
    word_keys: NDArray[np.uint32]
    dilations: tuple[int, ...]
    parameters: dict[str, Floats]
    rehearsal: tuple[str, ...]


def save_weights(weights: Weights, file: BinaryIO) -> None:
    arrays: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "word_keys": weights.word_keys,
        "dilations": weights.dilations,
        "rehearsal": np.frombuffer("\0".join(weights.rehearsal).encode(), np.uint8),
    }
    for field in fields(Lexicon):
        table = getattr(weights.lexicon, field.name)
        # The gaps between sorted keys compress, and the keys themselves do not.
        arrays[f"{field.name}/gaps"] = np.diff(table.keys, prepend=np.uint32(0))
        arrays[f"{field.name}/values"] = table.values
    for name, values in weights.parameters.items():
        if name in _BYTE_TABLES:
            arrays[f"scale/{name}"] = scale = np.abs(values).max() / np.float32(127)
            arrays[f"network/{name}"] = np.round(values / scale).astype(np.int8)
        else:
            arrays[f"network/{name}"] = values.astype(np.float16)
    np.savez_compressed(file, **arrays)


def load_weights(path: Path = BUILT_IN) -> Weights:
    """Raise `FairveilError` if the file is damaged, or comes from a later release."""
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        version = int(arrays["version"])
        if version == 1:
            arrays |= _added_in_version_2(arrays)
        if version < 3:
            arrays |= _added_in_version_3(arrays)
        weights = _assemble(arrays) if version <= FORMAT_VERSION else None
    except (EOFError, KeyError, OSError, TypeError, ValueError, zipfile.BadZipFile, zlib.error):
        raise FairveilError(f"{path} is damaged, or is not a fairveil tagger.") from None
    if weights is None:
        raise FairveilError(f"{path} has format version {version}; upgrade fairveil to read it.")
    return weights


def _added_in_version_2(arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Empty tables for the other languages."""
    added = {
        "network/mix.weight": np.pad(arrays["network/mix.weight"], ((0, 0), (0, FOREIGN_WIDTH)))
    }
    for table, width in (("foreign_counts", len(FOREIGN_COLUMNS)), ("meaning", MEANING_WIDTH)):
        added[f"{table}/gaps"] = np.zeros(1, np.uint32)
        added[f"{table}/values"] = np.zeros((2, width), np.int8)
    return added


def _added_in_version_3(arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The same vectors for longer numbers, and for tokens that touch. It gains no outputs."""
    shapes = arrays["network/shapes.weight"]
    return {
        "network/shapes.weight": np.pad(shapes, ((0, SHAPES - len(shapes)), (0, 0)), mode="edge"),
        "network/casings.weight": np.tile(arrays["network/casings.weight"], (2, 1)),
    }


def _assemble(arrays: dict[str, NDArray[Any]]) -> Weights:
    tables = [
        WordTable(np.cumsum(arrays[f"{f.name}/gaps"], dtype=np.uint32), arrays[f"{f.name}/values"])
        for f in fields(Lexicon)
    ]
    names = [key.removeprefix("network/") for key in arrays if key.startswith("network/")]
    parameters = {
        name: arrays[f"network/{name}"].astype(np.float32) * arrays.get(f"scale/{name}", 1)
        for name in names
    }
    # Training that has diverged leaves NaN, with which no word would be a name.
    if not all(np.isfinite(values).all() for values in parameters.values()):
        raise ValueError
    dilations = tuple(arrays["dilations"].tolist())
    rehearsal = tuple(arrays["rehearsal"].tobytes().decode().split("\0"))
    return Weights(Lexicon(*tables), arrays["word_keys"], dilations, parameters, rehearsal)
