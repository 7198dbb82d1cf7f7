"""Retrain the built-in tagger: ``python -m fairveil.detect.tagger.recipe DATA WORK``."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
import typer

from fairveil.detect.tagger.examples import UNKNOWN, Example, Token
from fairveil.detect.tagger.fitting import fit
from fairveil.detect.tagger.lexicon import code_points, word_keys
from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.noise import roughen
from fairveil.detect.tagger.recipe import sources, teacher
from fairveil.detect.tagger.recipe.counting import build_lexicon
from fairveil.detect.tagger.recipe.disguise import Disguise
from fairveil.detect.tagger.recipe.frames import Frames
from fairveil.detect.tagger.recipe.name_lists import read_name_lists
from fairveil.detect.tagger.recipe.stand_ins import StandIns
from fairveil.detect.tagger.weights import BUILT_IN, save_weights
from fairveil.storage.atomic import atomic_output
from fairveil.text.words import fold, normalise

# Shares of the examples drawn, and how often each source has its names replaced.
_SHARES = {
    "wikipedia": 32,
    "nameless": 6,
    "web": 16,
    "tweets": 11,
    "fiction": 5,
    "french": 5,
    "frames": 20,
    "disguised": 5,
}
_SUBSTITUTED = {"wikipedia": 0.35, "web": 0.6, "tweets": 0.4, "fiction": 0.6, "french": 0.6}
_VOCABULARY = 24_000
_REHEARSAL = 3000


def retrain(
    data: Path,
    work: Path,
    output: Path = BUILT_IN,
    sentences: int = 30_000,
    steps: int = 14_000,
    seed: int = 0,
) -> None:
    """Train from the corpora in DATA. WORK keeps the teacher's labels between runs."""
    torch.manual_seed(seed)
    random = Random(seed)
    work.mkdir(parents=True, exist_ok=True)
    wikipedia = teacher.wikipedia_sentences(data / "wikipedia")
    teacher.label(wikipedia, work / "teacher.jsonl", sentences)
    names = read_name_lists(data / "names")
    lexicon = build_lexicon(wikipedia, names)
    corpora = sources.human_labelled(data)
    corpora["wikipedia"] = sources.model_labelled(work / "teacher.jsonl")[:sentences]
    corpora["nameless"] = sources.nameless(wikipedia, lexicon)

    forms = Counter(t.form for corpus in corpora.values() for example in corpus for t in example)
    stand_ins = StandIns(names, corpora["wikipedia"], lexicon, random)
    frames = Frames(stand_ins, _plain_words(corpora["nameless"] + corpora["wikipedia"]), random)
    network = Network(lexicon, _vocabulary(forms))
    with typer.progressbar(length=steps, label="Training") as progress:
        stream = _stream(corpora, frames, stand_ins, random)
        fit(network, stream, steps=steps, rate=3e-3, on_progress=lambda *_: progress.update(1))
    rehearsal = tuple(" ".join(t.form for t in frames.draw()) for _ in range(_REHEARSAL))
    with atomic_output(output) as file:
        save_weights(network.to_weights(rehearsal), file)


def _vocabulary(forms: Counter[str]) -> np.ndarray[tuple[int], np.dtype[np.uint32]]:
    words: Counter[str] = Counter()
    for form, count in forms.items():
        words[fold(normalise(form))] += count
    return np.unique(word_keys(code_points([word for word, _ in words.most_common(_VOCABULARY)])))


def _plain_words(examples: Sequence[Example]) -> list[str]:
    counts = Counter(t.form for example in examples for t in example if t.form.islower())
    return [word for word, count in counts.items() if count >= 2 and len(word) > 3]


def _stream(
    corpora: dict[str, list[Example]], frames: Frames, stand_ins: StandIns, random: Random
) -> Iterator[Example]:
    disguise = Disguise(corpora["french"], random)

    def draw() -> Example:
        [source] = random.choices(list(_SHARES), list(_SHARES.values()))
        if source == "frames":
            return frames.draw()
        if source == "disguised":
            return disguise.apply(stand_ins.substitute(random.choice(corpora["wikipedia"])))
        example = random.choice(corpora[source])
        is_substituted = random.random() < _SUBSTITUTED.get(source, 0)
        return stand_ins.substitute(example) if is_substituted else example

    while True:
        # Users' texts run on from one sentence into the next, and most corpora do not.
        example = draw()
        if random.random() < 0.3:
            example = [*example, *random.choice(([], [Token("\n", UNKNOWN)])), *draw()]
        yield roughen(example, random)


if __name__ == "__main__":
    typer.run(retrain)
