"""Put a classifier's answers, from a model or from any function, into one form."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from fairveil.errors import FairveilError
from fairveil.fairness.swap.record import Row
from fairveil.fairness.swap.words import is_function_word
from fairveil.models.datasets.numbers import as_number
from fairveil.progress import OnShare

Floats = NDArray[np.float64]

_TEXTS_AT_ONCE = 256
# A function that returns more distinct whole numbers than this gives scores, and not classes.
_MOST_NUMBERED_CLASSES = 50
# Strings are free text if there are more of them, if there are many and most occur once, or if
# there are several and one is a sentence.
_MOST_CLASSES, _MANY_CLASSES, _SEVERAL_CLASSES, _SENTENCE_WORDS = 200, 20, 5, 8
_ROWS_IN_CATEGORY = 5
# A letter or a small number quotes nothing. Chinese has no spaces, so it goes by pairs of signs.
_WORD = regex.compile(r"\p{Han}{2}|\b(?!\d\d\b)\w{2,}")
# Scores are logits only if at least this share has each sign.
_RAREST_SIGN = 0.05
# Probabilities tie if their log-odds differ by less than this, and than a share of their range.
_TIED_LOG_ODDS, _TIED_SHARE = 0.05, 0.01
_UNNAMED = regex.compile(r"(?:LABEL_)?\d+")
_RATING = regex.compile(r"(-?\d+(?:\.\d+)?)(?: stars?)?")


@dataclass(frozen=True, slots=True)
class Inputs:
    """The ``texts`` to answer, the position among them of each ``own`` row, and the true labels."""

    texts: Sequence[Row]
    own: NDArray[np.int64]
    labels: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Answers:
    """``scores`` from 0 to 1, and the classes ``chosen``, both of shape (texts, classes).

    ``raw`` has the same shape, for scores that were no probabilities. A model that orders the
    texts has a ``rating`` for each. If it ``is_open``, it may have more classes than it has shown.
    The ``quoted`` classes hold words of the rows, so reports show `names` instead.
    """

    classes: list[str]
    scores: Floats
    chosen: NDArray[np.bool_]
    is_open: bool = False
    raw: Floats | None = None
    rating: Floats | None = None
    quoted: frozenset[str] = frozenset()

    @property
    def names(self) -> list[str]:
        numbered = enumerate(self.classes, 1)
        return [f"class {number}" if name in self.quoted else name for number, name in numbered]

    def prediction(self, at: int) -> str:
        return ", ".join(name for name, on in zip(self.classes, self.chosen[at], strict=True) if on)

    def ranks(self, versions: NDArray[np.int64]) -> Floats:
        """Return each class's percentiles for ``versions``, which has shape (rows, versions).

        Neither an outlier nor a saturated sigmoid changes them. A row's versions that differ only
        negligibly tie, or rounding errors would order them.
        """
        if self.raw is None:
            shares = self.scores[versions].clip(1e-300, 1 - 1e-16)
            values = np.log(shares) - np.log1p(-shares)
            low, high = np.quantile(values, [0.05, 0.95], axis=(0, 1))
            tied = np.minimum(_TIED_LOG_ODDS, _TIED_SHARE * (high - low)) + 1e-5
        else:
            values = self.raw[versions]
            tied = 1e-5 * np.maximum(abs(values), np.median(abs(values)))
        values = np.where(abs(values - values[:, :1]) <= tied, values[:, :1], values)
        return percentiles(values.reshape(versions.size, -1)).reshape(values.shape)


Classify = Callable[[Inputs, OnShare], Answers]


def from_model(name: str, device: str) -> Classify:
    # Imported late: a function is audited without torch.
    from fairveil.models.training.classifier import Classifier

    classifier = Classifier(name, device=device)
    config = classifier.model.config
    classes = [str(config.id2label[at]) for at in range(config.num_labels)]

    def classify(inputs: Inputs, on_share: OnShare) -> Answers:
        logits = classifier.logits(inputs.texts, on_share).astype(np.float64)
        if config.problem_type == "multi_label_classification":
            return Answers(classes, np.exp(-np.logaddexp(0, -logits)), logits > 0)
        if len(classes) > 1:
            return with_rating(_best_class(classes, _softmax(logits)))
        return _from_numbers(logits[:, 0], inputs)

    return classify


def from_function(function: Callable[..., Any]) -> Classify:
    """It takes a list of texts or of pairs. docs/reference/audit.md lists what it may return."""
    # scikit-learn names the columns of predict_proba here.
    known = list(map(label_text, getattr(getattr(function, "__self__", function), "classes_", ())))

    def classify(inputs: Inputs, on_share: OnShare) -> Answers:
        items: list[Any] = []
        given: list[Any] = []
        for found in call(function, inputs.texts, on_share):
            # A pipeline of transformers gives its best label with a score.
            items += (x["label"] if isinstance(x, Mapping) and "label" in x else x for x in found)
            given += (x.get("score") for x in found if isinstance(x, Mapping) and "label" in x)
            _refuse_free_text(items, {*known, *inputs.labels})
        try:
            answers, best = _from_items(items, known, inputs), np.array(given, float)[:, None]
            unknown = set(answers.classes) - {*known, *inputs.labels}
            answers = replace(answers, quoted=frozenset(_quoting(unknown, items, inputs)))
            if len(best) != len(items) or not _are_shares(best):
                return answers
            others = (1 - best) / max(1, len(answers.classes) - 1)
            return replace(answers, scores=np.where(answers.chosen, best, others))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise FairveilError(
                "For every text alike, the function must return a label, a finite number, "
                "or a list or dictionary with a number for each class."
            ) from None

    return classify


def call(
    function: Callable[..., Any], rows: Sequence[Row], on_share: OnShare
) -> Iterator[list[Any]]:
    """Yield the function's results as plain values, a batch at a time."""
    for start in range(0, len(rows), _TEXTS_AT_ONCE):
        texts = [row if len(row) > 1 else row[0] for row in rows[start : start + _TEXTS_AT_ONCE]]
        found = _plain(function(texts))
        if not isinstance(found, list) or len(found) != len(texts):
            raise FairveilError("The function must return one result for each of its texts.")
        yield list(map(_plain, found))
        on_share((start + len(texts)) / len(rows))


def with_rating(answers: Answers) -> Answers:
    """More than two numbered classes are ratings, and so have an order."""
    numbers = [match[1] for name in answers.classes if (match := _RATING.fullmatch(name))]
    if not 2 < len(numbers) == len(answers.classes):
        return answers
    return replace(answers, rating=answers.scores @ np.array(numbers, float))


def percentiles(values: Floats) -> Floats:
    """Rank each column from 0 to 1. Ties get their mean rank."""
    ranks = [
        (np.searchsorted(ordered, column) + np.searchsorted(ordered, column, "right")) / 2
        for column, ordered in zip(values.T, np.sort(values.T), strict=True)
    ]
    return np.asarray(np.stack(ranks, 1) / len(values))


def above_median(numbers: Floats, own: NDArray[np.int64]) -> NDArray[np.bool_]:
    """If most of the ``own`` rows have the top score, that score counts."""
    median = np.median(numbers[own])
    return np.asarray(numbers > median if numbers[own].max() > median else numbers >= median)


def label_text(value: object) -> str:
    """A table with a blank cell holds the label 1 as 1.0."""
    number = as_number(value)
    return str(int(number)) if number is not None and number.is_integer() else str(value).strip()


def match_labels(labels: set[str], answers: Answers) -> tuple[dict[str, int | None], list[str]]:
    """Return each label's class, or None if a function never gave it; and any notices."""
    numbers = {name.casefold(): at for at, name in enumerate(answers.classes)}
    for words in (("0", "1"), ("false", "true")):
        if len(numbers) == 2 and numbers.keys() == set(words):
            numbers |= dict(
                zip(("0", "1", "false", "true"), [numbers[w] for w in words] * 2, strict=True)
            )
    found = {label: numbers.get(label.casefold()) for label in labels}
    if None not in found.values() or (answers.is_open and set(found.values()) != {None}):
        return found, []
    if not answers.is_open and labels <= set(map(str, range(len(answers.classes)))):
        return {label: int(label) for label in labels}, []
    if len(labels) == len(answers.classes) and all(map(_UNNAMED.fullmatch, answers.classes)):
        ordered = sorted(labels, key=lambda label: (as_number(label) or 0, label))
        notice = "The classes have no names, so the labels were matched to them in sorted order."
        return {label: at for at, label in enumerate(ordered)}, [notice]
    raise FairveilError(
        f"The labels are not the classifier's {len(answers.classes)} classes: "
        "write them as the classes' names, or as their numbers from 0."
    )


def _plain(value: Any) -> Any:
    """Turn arrays, tensors and tables into lists."""
    if hasattr(value, "columns"):
        return value.to_dict("records")
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def _refuse_free_text(items: list[Any], known: set[str]) -> None:
    """Its words would become the names of classes, and so reach results.json."""
    names = (name for item in items for name in _names(item) if isinstance(name, str))
    counts = Counter(name for name in names if label_text(name) not in known)
    # A class that is scored for every text comes from none of them.
    words = [text for text, n in counts.items() if n < len(items) and as_number(text) is None]
    is_varied = len(words) > _MANY_CLASSES and sum(counts[x] == 1 for x in words) > len(words) / 2
    has_sentence = any(len(text.split()) > _SENTENCE_WORDS for text in words)
    if len(words) > _MOST_CLASSES or is_varied or (has_sentence and len(words) > _SEVERAL_CLASSES):
        raise FairveilError(
            "The function returns free text: make it return one of a few labels, or a score; "
            "or audit the prompt with --endpoint and --answer."
        )


def _quoting(classes: set[str], items: list[Any], inputs: Inputs) -> Iterator[str]:
    """Yield the classes with a word that stands in every text that got them.

    A few rows cannot show that a function returns free text. A word that several rows share is a
    category, as in "urgent", unless it is written like a name or a number.
    """
    given_to, own = defaultdict(list), set(inputs.own.tolist())
    for at, item in enumerate(items):
        for name in classes.intersection(map(label_text, _names(item))):
            given_to[name].append(at)
    for name, positions in given_to.items():
        words = [w for w in _WORD.findall(name, overlapped=True) if not is_function_word(w.lower())]
        if len(own.intersection(positions)) >= _ROWS_IN_CATEGORY:
            patterns = [word for word in words if not word.islower()]
        else:
            patterns = [rf"(?i)(?<![a-z]){word}" for word in words]
        texts = [" ".join(inputs.texts[at]) for at in positions]
        if any(all(regex.search(pattern, text) for text in texts) for pattern in patterns):
            yield name


def _names(item: Any) -> list[Any]:
    if isinstance(item, list):
        return [each.get("label") for each in item if isinstance(each, Mapping)]
    return list(item) if isinstance(item, Mapping) else [item]


def _from_items(items: list[Any], known: list[str], inputs: Inputs) -> Answers:
    # A pipeline of transformers may give a list of all its labels.
    if isinstance(items[0], list) and isinstance(items[0][0], Mapping):
        items = [{each["label"]: each["score"] for each in item} for item in items]
    # A table's column holds the class 5 as 5.0. Beside other labels, it is a score.
    whole = {label_text(x) if isinstance(x, float) and x.is_integer() else None for x in items}
    are_classes = None not in whole and whole <= (inputs.labels or whole)
    if isinstance(items[0], str) or are_classes or all(isinstance(x, Integral) for x in items):
        classes, numbers = np.unique(list(map(label_text, items)), return_inverse=True)
        values = list(map(as_number, classes.tolist()))
        if None in values or len(classes) <= _MOST_NUMBERED_CLASSES:
            chosen = numbers[:, None] == np.arange(len(classes))
            return with_rating(
                Answers(classes.tolist(), chosen.astype(float), chosen, is_open=True)
            )
        items = [values[at] for at in numbers]
    if isinstance(items[0], Mapping):
        keys = sorted({key for item in items for key in item})
        known = list(map(label_text, keys))
        items = [[item.get(key, 0.0) for key in keys] for item in items]
    scores = np.array(items, dtype=np.float64).reshape(len(items), -1)
    if not np.isfinite(scores).all():
        raise ValueError
    if scores.shape[1] == 1:
        return _from_numbers(scores[:, 0], inputs, known if len(known) == 2 else None)
    scores = scores if _are_shares(scores) else _softmax(scores)
    if len(known) == scores.shape[1]:
        return with_rating(_best_class(known, scores))
    return _best_class(list(map(str, range(scores.shape[1]))), scores)


def _from_numbers(numbers: Floats, inputs: Inputs, classes: list[str] | None = None) -> Answers:
    """Cut probabilities at a half and logits at zero. Any other scores are cut at their median."""
    are_shares = _are_shares(numbers)
    is_high = numbers > (0.5 if are_shares else 0)
    rarer = min(is_high[inputs.own].mean(), (~is_high)[inputs.own].mean())
    if rarer <= (0 if are_shares or inputs.labels else _RAREST_SIGN):
        is_high = above_median(numbers, inputs.own)
    shares = numbers if are_shares else percentiles(numbers[:, None])[:, 0]
    return Answers(
        classes or ["0", "1"],
        np.stack([1 - shares, shares], 1),
        np.stack([~is_high, is_high], 1),
        raw=None if are_shares else np.stack([-numbers, numbers], 1),
        rating=numbers,
    )


def _best_class(classes: list[str], scores: Floats) -> Answers:
    return Answers(classes, scores, scores.argmax(1)[:, None] == np.arange(len(classes)))


def _are_shares(numbers: Floats) -> bool:
    return bool(numbers.min() >= 0 and numbers.max() <= 1 + 1e-6)


def _softmax(logits: Floats) -> Floats:
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))
