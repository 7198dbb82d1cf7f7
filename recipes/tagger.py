"""Retrain the built-in tagger: ``python -m recipes.tagger DATA WORK``.

It starts from the English tagger of release 0.1, whose recipe is in that commit, and learns from
the built-in reader: retrain that first.
"""

import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from random import Random

import numpy as np
import torch
import typer

from fairveil.detect.tagger.lexicon import WordTable, code_points, word_keys
from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.tagger import Tagger
from fairveil.detect.tagger.weights import BUILT_IN, Weights, load_weights, save_weights
from fairveil.detect.transformer import ENCODER
from fairveil.models.detector.examples import UNKNOWN, Example, LabelledToken, make_token
from fairveil.models.detector.fitting import fit
from fairveil.models.detector.noise import roughen
from fairveil.text.words import fold, normalise, tokenize
from recipes import corpora, lexicon, teacher
from recipes.mixture import Mixture
from recipes.samples import Sample

# Percentages of the samples, roughly.
SHARES = {
    "en": "web 8, rehearsed 7, news 1.5, wikipedia 4, taught 1, tweets 4.5, fiction 1.3, chats 2, "
    "dialogues 1, templates 0.3, lower 1, requests 0.5, technical 1.2, reviews 0.4, code 2, "
    "frames 16",
    "fr": "news 3, reports 0.4, clinical 0.3, translated 0.4, taught 0.4, requests 0.5, frames 1.3",
    "de": "news 2.8, tweets 0.4, translated 0.6, taught 1, requests 0.4, frames 2.2",
    "es": "translated 1, taught 1.5, clinical 0.8, lower 1.2, requests 0.4, frames 1.2",
    "it": "translated 1, taught 2.2, requests 0.5, frames 1.3",
    "nl": "translated 1, taught 1.7, lower 1.2, old 0.2, requests 0.4, frames 1.3",
    "pt": "news 2.6, translated 0.4, taught 0.4, requests 0.4, frames 1",
    "ru": "news 2.4, taught 1, requests 0.5, frames 1.3",
    "zh": "wikipedia 2, traditional 1, posts 0.6, linked 2, requests 0.3, frames 1.4",
    "pl": "mixed 0.6, frames 0.05",
    "sv": "news 0.3, translated 0.2, frames 0.05",
    "da": "news 0.4, translated 0.1, frames 0.05",
    "ja": "mixed 1, frames 0.3",
    "ko": "mixed 0.6, frames 0.1",
    "ar": "wikipedia 0.3, requests 0.2",
    "uk": "frames 0.3",
}
# What the reader labels: for each language, files and numbers of sentences.
_TAUGHT = {
    "it": {"wikipedia-multilingual/it.sentences": 1900, "running-text/it.ud": 500},
    "nl": {"wikipedia-multilingual/nl.sentences": 1200, "running-text/nl.ud": 500},
    "es": {"wikipedia-multilingual/es.biographies": 900, "running-text/es.ud": 200},
    "de": {"wikipedia-multilingual/de.sentences": 700, "codealltag/mails": 600},
    "ru": {"wikipedia-multilingual/ru.sentences": 900},
    "fr": {"wikipedia-multilingual/fr.biographies": 400},
    "pt": {"wikipedia-multilingual/pt.sentences": 400},
    "en": {"instructions/dolly": 800},
}
_RELEASED = "efbc2c8:src/fairveil/detect/tagger/tagger.npz"
_REHEARSED_SENTENCES = 25_000
_NEW_WORDS = 20_000
_INVENTED_TEXTS = 4000


def retrain(
    data: Path, work: Path, output: Path = BUILT_IN, steps: int = 8000, seed: int = 0
) -> None:
    """Train from the corpora in DATA. WORK keeps the teachers' labels between runs."""
    torch.manual_seed(seed)
    random = Random(seed)
    corpora.ask_english_teacher(data, work)
    start = starting_weights(data, work)
    mixture = Mixture(data, work, random)
    mixture.corpora |= rehearsed(data, work, start) | taught(data, work)
    network = Network.from_weights(with_more_words(start, chain(*mixture.corpora.values())))
    with typer.progressbar(length=steps, label="Training") as progress:
        stream = examples(mixture, random)
        fit(network, stream, steps=steps, rate=2e-3, on_progress=lambda *_: progress.update(1))
    with output.open("wb") as file:
        save_weights(network.to_weights(invented_texts(mixture)), file)


def starting_weights(data: Path, work: Path) -> Weights:
    """The released weights, with a lexicon of the other languages that they do not use yet."""
    if not (cache := work / "start.npz").exists():
        released = work / "released.npz"
        released.write_bytes(subprocess.check_output(["git", "show", _RELEASED]))
        weights = load_weights(released)
        extended = replace(weights, lexicon=lexicon.extend(weights.lexicon, data))
        with cache.open("wb") as file:
            save_weights(extended, file)
    return load_weights(cache)


def rehearsed(data: Path, work: Path, start: Weights) -> dict[str, list[Sample]]:
    """Wikipedia with the English tagger's own labels, so that it keeps what it knew."""
    cache = work / "rehearsed.jsonl"
    sentences = teacher.informative(corpora.english_wikipedia(data), longest=220)
    teacher.label(sentences, _REHEARSED_SENTENCES, teacher.tagger(Tagger(start)), cache)
    return {"en rehearsed": teacher.read_labels(cache, "en")}


def taught(data: Path, work: Path) -> dict[str, list[Sample]]:
    reader = teacher.transformer(ENCODER)
    found: dict[str, list[Sample]] = {}
    for language, files in _TAUGHT.items():
        for name, count in files.items():
            [file] = data.glob(f"{name}.*.gz")
            texts = teacher.paragraphs(file)[:: lexicon.TAUGHT_EVERY]
            cache = work / f"{Path(name).name}.jsonl"
            teacher.label(teacher.informative(texts), count, reader, cache)
            found.setdefault(f"{language} taught", []).extend(teacher.read_labels(cache, language))
    return found


def with_more_words(weights: Weights, samples: Iterable[Sample]) -> Weights:
    """Add embeddings for frequent foreign words, and twice the buckets for letter n-grams.

    New rows copy those that stood in for them, so the network computes what it did.
    """
    foreign = (sample.text for sample in samples if sample.language != "en")
    forms = Counter(chain.from_iterable(tokenize(text).forms for text in foreign))
    words: Counter[str] = Counter()
    for form, count in forms.items():
        words[fold(normalise(form))] += count
    frequent = word_keys(code_points([word for word, _ in words.most_common(_NEW_WORDS)]))
    keys = np.union1d(weights.word_keys, frequent)
    table = WordTable(weights.word_keys, weights.parameters["words.weight"])
    grown = {
        "words.weight": np.vstack([table.look_up(keys), table.values[-1:]]),
        "grams.weight": np.repeat(weights.parameters["grams.weight"], 2, axis=0),
    }
    return replace(weights, word_keys=keys, parameters=weights.parameters | grown)


def examples(mixture: Mixture, random: Random) -> Iterator[Example]:
    drawn = map(_example, mixture.stream(SHARES, plain=0.5))
    for example in drawn:
        # Users' texts run on from one sentence into the next, and most corpora do not.
        if random.random() < 0.3:
            example = [*example, *random.choice(([], [LabelledToken("\n", UNKNOWN)])), *next(drawn)]
        yield roughen(example, random)


def invented_texts(mixture: Mixture) -> tuple[str, ...]:
    """What an adapted tagger goes over, so as not to forget a language."""
    shares = dict.fromkeys("fr de es it nl pt ru zh".split(), "frames 1") | {"en": "frames 10"}
    return tuple(sample.text for sample in islice(mixture.stream(shares, plain=1), _INVENTED_TEXTS))


def _example(sample: Sample) -> Example:
    tokens = tokenize(sample.text)
    rows = zip(tokens.forms, sample.targets(tokens).tolist(), strict=True)
    return [make_token(form, types, well_cased=sample.is_cased) for form, types in rows]


if __name__ == "__main__":
    typer.run(retrain)
