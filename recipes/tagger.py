"""Retrain the built-in tagger: ``python -m recipes.tagger DATA WORK``.

It also learns from the built-in encoder: retrain that first, with the same WORK.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from random import Random

import numpy as np
import torch
import typer

from fairveil.detect.tagger.lexicon import code_points, word_keys
from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.tagger import NAME_OUTPUTS
from fairveil.detect.tagger.weights import BUILT_IN, load_weights, save_weights
from fairveil.detect.transformer import ENCODER
from fairveil.models.detector.examples import Example, LabelledToken, to_example
from fairveil.models.detector.fitting import fit
from fairveil.models.detector.noise import roughen
from fairveil.text.sentences import split_passage
from fairveil.text.words import fold, normalise, tokenize
from recipes import corpora, english_lexicon, lexicon, teacher
from recipes.mixture import Mixture
from recipes.samples import Sample

# Percentages of the samples, roughly.
SHARES = {
    "en": "web 5, taught 6, news 1, wikipedia 2, instructions 1.5, tweets 2.6, fiction 0.6, "
    "chats 2.2, dialogues 1, support 0.8, personal 1.6, templates 0.4, nicknames 0.8, lower 0.6, "
    "requests 0.4, technical 0.9, reviews 0.3, code 1.6, frames 9, forms 20",
    "fr": "news 2.2, reports 0.3, clinical 0.4, translated 0.3, taught 0.5, requests 0.3, "
    "frames 0.8, forms 2.2",
    "de": "news 2, tweets 0.3, translated 0.4, taught 1, requests 0.3, frames 1.3, forms 3",
    "es": "translated 0.7, taught 1.4, clinical 1, lower 0.8, requests 0.3, frames 0.7, forms 1.9",
    "it": "translated 0.7, taught 1.9, requests 0.3, frames 0.8, forms 1.9",
    "nl": "translated 0.7, taught 1.5, lower 0.8, old 0.1, requests 0.3, frames 0.8, forms 1.8",
    "pt": "news 1.9, translated 0.3, taught 0.5, requests 0.3, frames 0.6, forms 1.8",
    "ru": "news 1.7, taught 1, requests 0.3, frames 0.8, forms 1.7",
    "zh": "wikipedia 1.4, traditional 0.6, posts 0.4, linked 1.3, dialogues 0.3, requests 0.2, "
    "frames 0.9, forms 1.4",
    "pl": "mixed 0.4, frames 0.03",
    "sv": "news 0.2, translated 0.1, frames 0.03",
    "da": "news 0.25, translated 0.1, frames 0.03",
    "ja": "mixed 0.6, frames 0.2",
    "ko": "mixed 0.4, frames 0.07",
    "ar": "wikipedia 0.2, requests 0.1",
    "uk": "frames 0.2",
}
_TAUGHT_SENTENCES = 10_000
_KEPT_SHARE = 0.3
_WORDS = 40_000
_GRAM_BUCKETS = 1 << 16
_INVENTED_TEXTS = 4000
# Drawing a sample costs more than learning from it, so each is roughened in several ways.
_USES, _POOL = 3, 20_000


def retrain(
    data: Path,
    work: Path,
    output: Path = BUILT_IN,
    start: Path | None = None,
    steps: int = 20_000,
    rate: float = 2e-3,
    bfloat16: bool = True,
    seed: int = 0,
) -> None:
    """Train from the corpora in DATA: anew, or on from the tagger in the file --start."""
    torch.manual_seed(seed)
    random = Random(seed)
    mixture = Mixture(data, work, random)
    mixture.corpora["en taught"] = _taught(data, work)
    network = _resumed(start) if start else _new(data, mixture)
    # With its cache, autocast would go on using the first step's weights.
    precision = torch.autocast("cpu", torch.bfloat16, enabled=bfloat16, cache_enabled=False)
    with precision, typer.progressbar(length=steps, label="Training") as progress:
        stream = _examples(mixture, random)
        fit(network, stream, steps=steps, rate=rate, on_progress=lambda *_: progress.update(1))
    if start:
        _blend(network, start)
    with output.open("wb") as file:
        save_weights(network.to_weights(_invented_texts(mixture)), file)


def _blend(network: Network, start: Path) -> None:
    """Go a little way back to the start, which restores what a short run forgets of rare words."""
    earlier = load_weights(start).parameters
    for name, tensor in network.state_dict().items():
        if name in earlier and earlier[name].shape == tensor.shape:
            tensor.lerp_(torch.from_numpy(earlier[name]), _KEPT_SHARE)


def _taught(data: Path, work: Path) -> list[Sample]:
    """Have the encoder label the English Wikipedia that its own teacher did not."""
    cache = work / "taught.jsonl"
    sentences = islice(teacher.informative(corpora.english_wikipedia(data)), 6000, None)
    teacher.label(sentences, _TAUGHT_SENTENCES, teacher.transformer(ENCODER), cache)
    return teacher.read_labels(cache, "en")


def _new(data: Path, mixture: Mixture) -> Network:
    sentences = [each for text in corpora.english_wikipedia(data) for each in split_passage(text)]
    tables = lexicon.extend(english_lexicon.build_lexicon(sentences, mixture.names), data)
    network = Network(tables, _vocabulary(chain(*mixture.corpora.values())), _GRAM_BUCKETS)
    for table in (network.words, network.grams, network.shapes, network.casings):
        torch.nn.init.normal_(table.weight, std=0.1)
    torch.nn.init.constant_(network.output.bias, -4)
    return network


def _resumed(start: Path) -> Network:
    """The layers and outputs that an older tagger lacks start by changing next to nothing."""
    weights = load_weights(start)
    network = Network(weights.lexicon, weights.word_keys, len(weights.parameters["grams.weight"]))
    for name, tensor in network.state_dict().items():
        stored = torch.from_numpy(weights.parameters.get(name, np.zeros(0, np.float32)))
        if stored.shape == tensor.shape:
            tensor[:] = stored
        elif name.startswith("output."):
            tensor[:] = -6 * name.endswith("bias")
            tensor[: NAME_OUTPUTS + 1], tensor[-2:] = stored[: NAME_OUTPUTS + 1], stored[-2:]
        else:
            tensor *= 0.05
    return network


def _vocabulary(samples: Iterable[Sample]) -> np.ndarray:
    forms = Counter(chain.from_iterable(tokenize(sample.text).forms for sample in samples))
    words: Counter[str] = Counter()
    for form, count in forms.items():
        words[fold(normalise(form))] += count
    return np.unique(word_keys(code_points([word for word, _ in words.most_common(_WORDS)])))


def _examples(mixture: Mixture, random: Random) -> Iterator[Example]:
    drawn = map(_example, mixture.stream(SHARES, plain=0.5))
    while True:
        pool = list(islice(drawn, _POOL))
        for example in random.sample(pool * _USES, _USES * _POOL):
            # Users' texts run on from one sentence into the next, and most corpora do not.
            if random.random() < 0.3 and example:
                line_break = LabelledToken("\n", (np.nan,) * len(example[0].targets), True)
                example = [*example, *random.choice(([], [line_break])), *random.choice(pool)]
            yield roughen(example, random)


def _invented_texts(mixture: Mixture) -> tuple[str, ...]:
    """What an adapted tagger goes over, so as not to forget a language or a kind."""
    shares = dict.fromkeys("fr de es it nl pt ru zh".split(), "frames 1, forms 0.5")
    samples = mixture.stream(shares | {"en": "frames 10, forms 5"}, plain=1)
    return tuple(sample.text for sample in islice(samples, _INVENTED_TEXTS))


def _example(sample: Sample) -> Example:
    tokens = tokenize(sample.text)
    casing = [
        (form[0].isupper(), len(form) > 1 and form.isupper())
        if sample.is_cased and form[0].isalpha()
        else (np.nan, np.nan)
        for form in tokens.forms
    ]
    columns = [sample.targets(tokens), np.array(casing, np.float32).reshape(-1, 2)]
    return to_example(tokens, np.hstack(columns))


if __name__ == "__main__":
    typer.run(retrain)
