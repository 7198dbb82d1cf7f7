"""What is trained: a fine-tuned Hugging Face encoder, or a linear model on TF-IDF as a proxy."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain, count
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from fairveil.detect.transformer.hub import model_folder
from fairveil.errors import require_extra
from fairveil.study.store import folder_digest
from fairveil.study.task import Texts

Predictions = dict[str, NDArray[Any]]

# Each mark is a token, and so is each character of a script that has no spaces.
_TOKEN = re.compile(r"[^\W\u3040-\u9fff]+|\S")
_BEGINNING = "<s>"
_WORD_BITS = 32
# For pairs, the many features of words would otherwise drown the few of overlap.
_PAIR_WORD_WEIGHT = 0.5


class EncoderModel(NamedTuple):
    fit: Callable[[Texts, NDArray[Any]], None]
    predict: Callable[[Texts], NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Encoder:
    """``revision`` tells the weights apart, wherever they are kept."""

    path: str
    revision: str
    batch_size: int
    learning_rate: float
    epochs: int
    max_length: int
    weigh_classes: bool
    device: str

    @property
    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key not in ("path", "device")}

    def start(self, classes: int, seed: int) -> EncoderModel:
        # Imported late: torch takes seconds, and the linear learner does without it.
        from fairveil.models.training.classifier import Classifier

        classifier = Classifier(
            self.path, classes or 1, max_length=self.max_length, seed=seed, device=self.device
        )
        fit = partial(
            classifier.fit,
            batch_size=self.batch_size,
            rate=self.learning_rate,
            epochs=self.epochs,
            weigh_classes=self.weigh_classes,
        )
        return EncoderModel(fit, classifier.predict)


def locate_encoder(name: str) -> tuple[str, str]:
    """Return a model's path and revision, or raise `DataUnavailableError`."""
    require_extra("train", "Fine-tuning", "torch", "transformers")
    folder = model_folder(name)
    if Path(name).is_dir():
        return str(folder.absolute()), folder_digest(folder)
    # By its commit, every run gets the same weights, on any node and without asking the hub again.
    return f"{name.partition('@')[0]}@{folder.name}", folder.name


@dataclass(frozen=True, slots=True)
class Terms:
    """``counts`` has a row for each text of each row, and a column for each of ``codes``."""

    codes: NDArray[np.int64]
    counts: Any

    @property
    def is_word(self) -> NDArray[np.bool_]:
        return self.codes < 1 << _WORD_BITS

    def counts_of(self, codes: NDArray[np.int64]) -> Any:
        """Return the counts with a column for each of other ``codes``."""
        _, own, other = np.intersect1d(self.codes, codes, assume_unique=True, return_indices=True)
        shape = len(self.codes), len(codes)
        return self.counts @ sparse.csr_matrix((np.ones(len(own)), (own, other)), shape=shape)


@dataclass(frozen=True, slots=True)
class Linear:
    """``weigh_classes`` weighs all classes alike, as macro F1 and MCC do."""

    weigh_classes: bool
    penalty: float = 2.0

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def start(self, classes: int, seed: int) -> "LinearModel":
        if not classes:
            return LinearModel(Ridge(alpha=self.penalty / 2))
        weights = "balanced" if self.weigh_classes else None
        return LinearModel(LinearSVC(C=1 / self.penalty, class_weight=weights, random_state=seed))


Learner = Encoder | Linear
"""A picklable recipe for a model. Its ``settings`` are all that decides the result, apart from the
data and the seed, and ``start`` gives an untrained model, with 0 classes for regression."""


class LinearModel:
    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator
        self._numbers = defaultdict(count(1).__next__, {_BEGINNING: 0})
        self._weighting = TfidfTransformer(sublinear_tf=True)

    def fit(self, texts: Texts, labels: NDArray[Any]) -> None:
        terms = self._count(texts)
        self._known = terms.codes
        features = _features(self._weighting.fit_transform(terms.counts), terms, len(texts[0]))
        with warnings.catch_warnings():
            # A fit that stops a little short of the optimum serves a comparison as well.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self._estimator.fit(features, labels)

    def predict(self, texts: Texts) -> NDArray[Any]:
        terms = self._count(texts)
        vectors = self._weighting.transform(terms.counts_of(self._known))
        return np.asarray(self._estimator.predict(_features(vectors, terms, len(texts[0]))))

    def _count(self, texts: Texts) -> Terms:
        """Count words and word pairs, and give a term the same code in every call.

        scikit-learn's vectorisers build a string for every pair, which would take most of the time.
        """
        segments = [[_BEGINNING, *_TOKEN.findall(text.lower())] for row in texts for text in row]
        words = np.fromiter(map(self._numbers.__getitem__, chain.from_iterable(segments)), np.int64)
        rows = np.cumsum(words == 0) - 1
        follows = np.flatnonzero(words)
        pairs = (words[follows - 1] + 1) << _WORD_BITS | words[follows]
        codes, columns = np.unique(np.concatenate([words, pairs]), return_inverse=True)
        places = np.concatenate([rows, rows[follows]]), columns
        return Terms(codes, sparse.csr_matrix((np.ones(len(columns)), places)))


def _features(vectors: Any, terms: Terms, segments: int) -> Any:
    if segments == 1:
        return vectors
    first, second = vectors[::2], vectors[1::2]
    words = sparse.hstack([first, second, first.minimum(second)]) * _PAIR_WORD_WEIGHT
    cosines = first.multiply(second).sum(axis=1)
    return sparse.hstack([words, _overlaps(terms), cosines], format="csr")


def _overlaps(terms: Terms) -> NDArray[np.float64]:
    """Count unseen words too: whether two texts name one person is what linking preserves."""
    present = terms.counts.sign()
    kinds = np.column_stack([terms.is_word, ~terms.is_word]).astype(float)
    first, second = present[::2] @ kinds, present[1::2] @ kinds
    both = present[::2].multiply(present[1::2]) @ kinds
    shares = [both / np.maximum(1, whole) for whole in (first, second, first + second - both)]
    lengths = (terms.counts @ kinds[:, 0]).reshape(-1, 2)
    return np.column_stack([*shares, both == second, lengths.min(axis=1) / lengths.max(axis=1)])


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingRun:
    """All that a run needs, so that it can go to any process. It never sees a test label."""

    key: str
    learner: Learner
    seed: int
    classes: int
    texts: Texts
    labels: NDArray[Any]
    tests: Mapping[str, Texts]


def execute(_job: None, run: TrainingRun) -> tuple[str, Predictions, float]:
    """Return the key, each test set's predictions, which depend on ``run`` alone, and the time."""
    started = perf_counter()
    model = run.learner.start(run.classes, run.seed)
    model.fit(run.texts, run.labels)
    # Predicting each text once saves time, and gives a row that no variant changes one answer.
    distinct = list(dict.fromkeys(row for texts in run.tests.values() for row in texts))
    answers = dict(zip(distinct, model.predict(distinct).tolist(), strict=True))
    predictions = {name: np.array([answers[r] for r in rows]) for name, rows in run.tests.items()}
    return run.key, predictions, perf_counter() - started
