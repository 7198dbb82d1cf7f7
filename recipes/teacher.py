"""Have a model label unlabelled text, and keep its answers between runs."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from fairveil.detect.transformer.classifier import TokenClassifier
from fairveil.io.storage.lines import read_lines
from fairveil.text.sentences import split_passage
from fairveil.text.words import Tokens, tokenize
from recipes.samples import NO_PERSON, PERSON, TYPES, UNKNOWN, Entity, Sample

Teacher = Callable[[list[Tokens]], Iterable[np.ndarray]]
"""Gives each text's probabilities, of shape (tokens, `TYPES`)."""

_CHUNK = 200


def transformer(name: str) -> Teacher:
    classifier = TokenClassifier(name)
    columns = np.equal.outer(np.array(classifier.kinds), TYPES).astype(np.float32)
    return lambda texts: (
        answer @ columns for answer in classifier.classify([t.passage(t.forms) for t in texts])
    )


def paragraphs(file: Path) -> list[str]:
    """Return the lines of a text file, or the texts of a JSON Lines file."""
    lines = list(filter(None, read_lines(file)))
    return [json.loads(line)["text"] for line in lines] if ".jsonl" in file.suffixes else lines


def informative(texts: Iterable[str], longest: int = 150) -> Iterator[str]:
    """Yield, in a fixed random order, the sentences with the most unmet capitalised words."""
    sentences = sorted({s for text in texts for s in split_passage(text) if 20 < len(s) < longest})
    Random(0).shuffle(sentences)
    met: Counter[str] = Counter()
    for sentence in sentences:
        forms = tokenize(sentence).forms
        capitalised = {form for form in forms if form[0].isupper()}
        if sum(1 / (1 + met[form]) for form in capitalised) >= 0.05 * len(forms):
            met.update(capitalised)
            yield sentence


def label(texts: Iterable[str], count: int, teacher: Teacher, cache: Path) -> None:
    """Extend ``cache`` to ``count`` labelled texts. A killed run goes on where it stopped.

    Each line holds a text and its likely entity tokens, as start, end and type probabilities.
    """
    done = cache.read_bytes().splitlines(keepends=True) if cache.exists() else []
    done = [line for line in done if line.endswith(b"\n")]
    if len(done) >= count:
        return
    pending = islice(texts, len(done), count)
    with cache.open("a", encoding="utf-8") as output:
        output.truncate(sum(map(len, done)))
        while chunk := [tokenize(text) for text in islice(pending, _CHUNK)]:
            for tokens, answer in zip(chunk, teacher(chunk), strict=True):
                entities = [
                    [tokens.starts[at], tokens.ends[at], *answer[at].astype(float).round(3)]
                    for at in np.flatnonzero(answer.sum(axis=1) > 0.02)
                ]
                output.write(json.dumps({"text": tokens.text, "entities": entities}) + "\n")
            output.flush()


def read_labels(cache: Path, language: str, sure: float = 0.75) -> list[Sample]:
    """Take the teacher's sure answers as labels, and leave its doubts out of the loss."""
    samples = []
    for row in map(json.loads, filter(None, read_lines(cache))):
        entities: list[Entity] = []
        for start, end, *scores in row["entities"]:
            if sum(scores) < 0.3:
                continue
            best = max(scores)
            label = TYPES[scores.index(best)] if best > sure else NO_PERSON
            if label != PERSON and scores[0] > 0.15:
                label = UNKNOWN
            if entities and entities[-1].label == label and start - entities[-1].end <= 1:
                start = entities.pop().start
            entities.append(Entity(start, end, label))
        samples.append(Sample(row["text"], tuple(entities), language))
    return samples
