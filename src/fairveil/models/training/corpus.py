"""Stream a corpus of one sentence a line, in an order that a seed fixes."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from random import Random

from fairveil.errors import FairveilError
from fairveil.io.storage.decoding import TextInput
from fairveil.io.storage.inputs import open_input

_SHUFFLED_LINES = 100_000


def read_sentences(path: Path) -> Iterator[str]:
    """Yield the lines that hold text. Raise `FairveilError` if there are none."""
    if not path.is_file():
        raise FairveilError(
            f"The corpus {path} is not a file; make one with fairveil swap --corpus."
        )
    is_empty = True
    with open_input(path) as opened:
        for line in TextInput(opened).lines():
            if sentence := line.strip():
                is_empty = False
                yield sentence
    if is_empty:
        raise FairveilError(f"The corpus {path} is empty; make one with fairveil swap --corpus.")


def shuffled_pass(path: Path, seed: int, epoch: int) -> Iterator[str]:
    """Yield each sentence once, shuffled within blocks so that memory stays bounded."""
    random = Random(f"{seed} {epoch}")
    sentences = read_sentences(path)
    while block := list(islice(sentences, _SHUFFLED_LINES)):
        random.shuffle(block)
        yield from block


def endless_batches(path: Path, size: int, seed: int) -> Iterator[list[str]]:
    """Yield full batches, pass after pass."""
    sentences = (sentence for epoch in count() for sentence in shuffled_pass(path, seed, epoch))
    while True:
        yield list(islice(sentences, size))
