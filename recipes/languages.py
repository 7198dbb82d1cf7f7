"""Rebuild the model that tells languages apart: ``python -m recipes.languages DATA``."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import typer
import wordfreq

from fairveil.detect.language import BUCKETS, COST_SCALE, MODEL_FILE, hash_grams, words_only
from fairveil.io.storage.lines import read_lines

_WORDS = 20_000
_FLOOR = 0.02 / BUCKETS
# wordfreq's codes that are not ISO 639-1's. Malay is too near to Indonesian to tell.
_CODES = {"fil": "tl", "sh": "hr", "nb": "no"}


def _traditional_chinese(data: Path) -> dict[str, float]:
    """wordfreq has the simplified characters only."""
    lines = filter(None, read_lines(data / "uner/zh_gsd.train.jsonl.gz"))
    counts = Counter(c for line in lines for c in json.loads(line)["text"] if c >= "\u4e00")
    return {character: count / counts.total() / 2 for character, count in counts.items()}


def _costs(frequencies: list[tuple[str, float]]) -> np.ndarray:
    words = [words_only(word) for word, _ in frequencies]
    grams, starts = hash_grams("".join(words))
    # Damped, so that the rarer words count too.
    weights = np.repeat([share**0.8 for _, share in frequencies], list(map(len, words)))
    totals = np.bincount(grams, weights[starts], BUCKETS)
    costs = -np.log(totals / totals.sum() + _FLOOR)
    # Steps of half a nat lose nothing, and compress better.
    return (np.round(2 * costs) * COST_SCALE / 2).astype(np.uint8)


def rebuild(data: Path, output: Path = MODEL_FILE) -> None:
    """Count letter n-grams in wordfreq's lists, and in the traditional Chinese of DATA."""
    columns = {}
    for code in sorted(set(wordfreq.available_languages("small")) - {"ms"}):
        listed = list(islice(wordfreq.get_frequency_dict(code, "small").items(), _WORDS))
        listed += _traditional_chinese(data).items() if code == "zh" else ()
        columns[_CODES.get(code, code)] = _costs(listed)
    np.savez_compressed(output, codes=list(columns), costs=np.column_stack(list(columns.values())))


if __name__ == "__main__":
    typer.run(rebuild)
