"""Put a classifier's answers, from a model or from any function, into one form."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.errors import FairveilError
from fairveil.fairness.swap.record import Row
from fairveil.models.datasets.numbers import as_number
from fairveil.progress import OnShare

_TEXTS_AT_ONCE = 256
# A function that returns more distinct whole numbers than this gives scores, and not classes.
_MOST_NUMBERED_CLASSES = 50
_UNNAMED = re.compile(r"(?:LABEL_)?\d+")


@dataclass(frozen=True, slots=True)
class Answers:
    """``scores`` from 0 to 1, and the classes ``chosen``, both of shape (texts, classes).

    If it ``is_open``, the classifier may have more classes than it has shown.
    """

    classes: list[str]
    scores: NDArray[np.float64]
    chosen: NDArray[np.bool_]
    is_open: bool = False

    def prediction(self, at: int) -> str:
        return ", ".join(name for name, on in zip(self.classes, self.chosen[at], strict=True) if on)


Classify = Callable[[Sequence[Row], OnShare], Answers]


def from_model(name: str, device: str) -> Classify:
    # Imported late: a function is audited without torch.
    from fairveil.models.training.classifier import Classifier

    classifier = Classifier(name, device=device)
    config = classifier.model.config
    classes = [str(config.id2label[at]) for at in range(config.num_labels)]

    def classify(rows: Sequence[Row], on_share: OnShare) -> Answers:
        logits = classifier.logits(rows, on_share).astype(np.float64)
        if config.problem_type == "multi_label_classification":
            return Answers(classes, _sigmoid(logits), logits > 0)
        if len(classes) > 1:
            return _best_class(classes, _softmax(logits))
        return _from_numbers(logits[:, 0])

    return classify


def from_function(function: Callable[..., Any]) -> Classify:
    """It takes a list of texts or of pairs. docs/reference/audit.md lists what it may return."""
    # scikit-learn names the columns of predict_proba here.
    known = getattr(getattr(function, "__self__", function), "classes_", None)

    def classify(rows: Sequence[Row], on_share: OnShare) -> Answers:
        items: list[Any] = []
        for start in range(0, len(rows), _TEXTS_AT_ONCE):
            texts = [
                row if len(row) > 1 else row[0] for row in rows[start : start + _TEXTS_AT_ONCE]
            ]
            found = _plain(function(texts))
            if not isinstance(found, list) or len(found) != len(texts):
                raise FairveilError("The function must return one result for each of its texts.")
            items += map(_plain, found)
            on_share(len(items) / len(rows))
        try:
            return _from_items(items, None if known is None else list(map(label_text, known)))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise FairveilError(
                "For every text alike, the function must return a label, a finite number, "
                "or a list or dictionary with a number for each class."
            ) from None

    return classify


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


def _from_items(items: list[Any], known: list[str] | None) -> Answers:
    # A pipeline of transformers gives its best label with a score, or a list of all of them.
    if isinstance(items[0], list) and isinstance(items[0][0], Mapping):
        items = [{each["label"]: each["score"] for each in item} for item in items]
    elif isinstance(items[0], Mapping) and "label" in items[0]:
        items = [item["label"] for item in items]
    is_whole = all(isinstance(item, Integral) for item in items)
    if isinstance(items[0], str) or (is_whole and len(set(items)) <= _MOST_NUMBERED_CLASSES):
        classes, numbers = np.unique(list(map(label_text, items)), return_inverse=True)
        chosen = numbers[:, None] == np.arange(len(classes))
        return Answers(classes.tolist(), chosen.astype(np.float64), chosen, is_open=True)
    if isinstance(items[0], Mapping):
        keys = sorted({key for item in items for key in item})
        known = list(map(label_text, keys))
        items = [[item.get(key, 0.0) for key in keys] for item in items]
    scores = np.array(items, dtype=np.float64).reshape(len(items), -1)
    if not np.isfinite(scores).all():
        raise ValueError
    if scores.shape[1] == 1:
        return _from_numbers(scores[:, 0], known if known and len(known) == 2 else None)
    if not known or len(known) != scores.shape[1]:
        known = list(map(str, range(scores.shape[1])))
    return _best_class(known, scores if _are_shares(scores) else _softmax(scores))


def _from_numbers(numbers: NDArray[np.float64], classes: list[str] | None = None) -> Answers:
    """Take them for probabilities, for logits if both signs occur, or else for ranks."""
    if _are_shares(numbers):
        shares = numbers
    elif numbers.min() < 0 < numbers.max():
        shares = _sigmoid(numbers)
    else:
        shares = np.searchsorted(np.sort(numbers), numbers) / len(numbers)
    return _best_class(classes or ["0", "1"], np.stack([1 - shares, shares], 1))


def _best_class(classes: list[str], scores: NDArray[np.float64]) -> Answers:
    return Answers(classes, scores, scores.argmax(1)[:, None] == np.arange(len(classes)))


def _are_shares(numbers: NDArray[np.float64]) -> bool:
    return bool(numbers.min() >= 0 and numbers.max() <= 1 + 1e-6)


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))
