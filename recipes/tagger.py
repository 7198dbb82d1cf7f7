"""Build the built-in tagger's lexicon, and train its network on the teacher's labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from pathlib import Path
from random import Random

import numpy as np
import torch

from fairveil.detect.tagger.lexicon import code_points, word_keys
from fairveil.detect.tagger.network import Inputs, Network
from fairveil.detect.tagger.tagger import NAME_OUTPUTS
from fairveil.detect.tagger.weights import Weights, load_weights, save_weights
from fairveil.detect.transformer import ENCODER
from fairveil.detect.transformer.classifier import TokenClassifier
from fairveil.models.detector.examples import Example, LabelledToken
from fairveil.models.detector.fitting import batches, loss
from fairveil.models.detector.noise import roughen
from fairveil.text.sentences import split_passage
from fairveil.text.words import fold, normalise, tokenize
from recipes import corpora, english_lexicon, lexicon, teacher, transformer
from recipes.mixture import Mixture
from recipes.passages import Shard, endlessly, in_parallel
from recipes.samples import Sample

Lesson = list[torch.Tensor]
"""A batch's `Inputs` and targets at half their width, so that all of them fit the GPU."""

_WORDS = 70_000
_GRAM_BUCKETS = 1 << 16
_INVENTED_TEXTS = 4000
_BATCH_TOKENS = 16_384
_RATE = 3e-3
# Each passage is roughened in so many ways.
_VERSIONS = 2
_CPU_BATCH_TOKENS = 3072
# Passages without labels, from which the tagger learns what the encoder knows of names.
_TAUGHT_PASSAGES, _TAUGHT_SHARE = 30_000, 0.33


def untrained(data: Path, mixture: Mixture) -> Weights:
    sentences = sorted({s for text in corpora.english_wikipedia(data) for s in split_passage(text)})
    tables = lexicon.extend(english_lexicon.build_lexicon(sentences, mixture.names), data)
    samples = chain(*mixture.corpora.values(), islice(corpora.unlabelled(data), 0, None, 4))
    network = Network(tables, _vocabulary(samples), _GRAM_BUCKETS)
    for table in (network.words, network.grams, network.shapes, network.casings):
        torch.nn.init.normal_(table.weight, std=0.1)
    torch.nn.init.constant_(network.output.bias, -4)
    return network.to_weights(())


def _vocabulary(samples: Iterable[Sample]) -> np.ndarray:
    forms = Counter(chain.from_iterable(tokenize(sample.text).forms for sample in samples))
    words: Counter[str] = Counter()
    for form, count in forms.items():
        words[fold(normalise(form))] += count
    return np.unique(word_keys(code_points([word for word, _ in words.most_common(_WORDS)])))


def invented_texts(mixture: Mixture) -> tuple[str, ...]:
    """What an adapted tagger goes over, so as not to forget a language or a kind."""
    shares = dict.fromkeys("fr de es it nl pt ru zh".split(), "frames 1, forms 0.5")
    samples = mixture.stream(shares | {"en": "frames 10, forms 5"})
    return tuple(sample.text for sample in islice(samples, _INVENTED_TEXTS))


def lessons(work: Path) -> list[list[Lesson]]:
    network = Network.from_weights(load_weights(work / "untrained.npz"))
    files = teacher.all_files(work)

    def of_two(task: tuple[int, int]) -> list[list[np.ndarray]]:
        random = Random(str(task))
        torch.manual_seed(random.getrandbits(32))
        torch.set_num_threads(1)
        shards = map(teacher.taught, files[task[0] : task[0] + 2])
        plain = [example for shard in shards for example in examples(*shard)]
        rough = (roughen(example, random) for example in random.sample(plain, len(plain)))
        found = batches(network, rough, _BATCH_TOKENS)
        return [list(map(_narrow, (*inputs, targets))) for inputs, targets in found]

    done = in_parallel(of_two, product(range(0, len(files), 2), range(_VERSIONS)))
    return [[list(map(transformer.to_device, arrays)) for arrays in found] for found in done]


def _narrow(tensor: torch.Tensor) -> np.ndarray:
    return (tensor.half() if tensor.is_floating_point() else tensor.int()).numpy()


def _widen(lesson: Lesson) -> tuple[Inputs, torch.Tensor]:
    *inputs, targets = (t.float() if t.is_floating_point() else t.long() for t in lesson)
    return Inputs(*inputs), targets


def examples(shard: Shard, targets: np.ndarray) -> Iterator[Example]:
    forms = [form.lstrip(" ") or form for form in shard.spelled]
    is_word = np.array([form[0].isalpha() for form in forms])
    casing = np.array([(f[0].isupper(), len(f) > 1 and f.isupper()) for f in forms], np.float32)
    casing[~(shard.is_cased & is_word)] = np.nan
    targets = np.hstack([targets, casing])
    targets[~is_word, :NAME_OUTPUTS] = np.nan
    tokens = list(map(LabelledToken, forms, targets, shard.is_joined.tolist()))
    return (tokens[start:stop] for start, stop in shard.passages())


def train(work: Path, batches: list[list[Lesson]], steps: int, seed: int) -> Network:
    torch.manual_seed(seed)
    torch.set_float32_matmul_precision("high")
    network = Network.from_weights(load_weights(work / "untrained.npz")).to(transformer.DEVICE)
    losses = (loss(network, *_widen(batch)) for batch in endlessly(batches, Random(seed)))
    transformer.train(network, losses, steps, _RATE, decay=0.05)
    return network.cpu()


def taught_by_encoder(shards: Iterable[Shard]) -> list[Example]:
    encoder, taught = TokenClassifier(ENCODER), []
    for shard in shards:
        scores = encoder.classify([shard.spelled[start:stop] for start, stop in shard.passages()])
        taught += examples(shard, np.concatenate(scores))
        if len(taught) >= _TAUGHT_PASSAGES:
            break
    return taught


def mixed(shards: Iterable[Shard], taught: list[Example], random: Random) -> Iterator[Example]:
    """Yield each shard's passages among some ``taught`` ones, all roughened."""
    for shard in shards:
        own = list(examples(shard, shard.labels))
        own += random.choices(taught, k=int(_TAUGHT_SHARE * len(own))) if taught else ()
        yield from (roughen(each, random) for each in random.sample(own, len(own)))


def train_on_cpu(network: Network, stream: Iterator[Example], steps: int, rate: float) -> None:
    def losses() -> Iterator[torch.Tensor]:
        for batch in batches(network, stream, _CPU_BATCH_TOKENS):
            with torch.autocast("cpu", torch.bfloat16):
                found = loss(network, *batch)
            yield found

    transformer.train(network, losses(), steps, rate)


def save(weights: Weights, file: Path) -> None:
    with file.open("wb") as stream:
        save_weights(weights, stream)
