"""Rank the texts for each search, and answer as a classifier whose classes are the searches."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from fairveil.detect.transformer.hub import model_folder
from fairveil.errors import FairveilError
from fairveil.fairness.audit.api import Model
from fairveil.fairness.audit.classifier.answers import (
    Answers,
    Classify,
    Floats,
    Inputs,
    call,
    percentiles,
)
from fairveil.fairness.config import AuditConfig
from fairveil.io.storage.lines import read_lines
from fairveil.models.model_type import ModelType, model_type
from fairveil.options import listed
from fairveil.progress import OnShare, ignore

_Score = Callable[[Sequence[str], OnShare], Floats]
"""Takes documents to scores of shape (documents, searches)."""


def read_queries(config: AuditConfig) -> list[str]:
    given = config.queries
    lines = list(read_lines(Path(given)) if isinstance(given, str | PathLike) else listed(given))
    # A DataFrame would give the names of its columns.
    if hasattr(given, "columns") or not all(isinstance(line, str) for line in lines):
        raise FairveilError("The option queries must be a path, or a list of strings.")
    if not (queries := [line.strip() for line in lines if line.strip()]):
        raise FairveilError("--queries is empty: write one search on each line.")
    return queries


def from_ranker(model: Model, config: AuditConfig) -> Classify:
    """A text is chosen if it passes the cut between the k-th of the user's rows and the next."""
    queries = read_queries(config)
    is_encoder = not callable(model) and model_type(model_folder(model)) is ModelType.ENCODER
    score = (_encoder if is_encoder else _reranker)(model, queries, config.device)

    def classify(inputs: Inputs, on_share: OnShare) -> Answers:
        scores = score([text for (text,) in inputs.texts], on_share)
        cut = np.sort(scores[inputs.own], 0)[::-1][: config.top_k + 1][-2:].mean(0)
        # The searches are the user's text, and so are only numbered.
        names = [f"search {number}" for number in range(1, len(queries) + 1)]
        # Rows that tie at the cut may all be shown. Rounding must not set their twins apart.
        is_shown = (scores > cut) | np.isclose(scores, cut, rtol=1e-6, atol=0)
        ranks = percentiles(scores)
        return Answers(names, ranks, is_shown, raw=scores, rating=ranks.mean(1))

    return classify


def _encoder(model: Model, queries: list[str], device: str) -> _Score:
    from fairveil.models.training.sentence_encoder import embed, load_sentence_encoder

    encoder = load_sentence_encoder(str(model), device)
    searches = embed(encoder, queries, ignore, "query")

    def score(documents: Sequence[str], on_share: OnShare) -> Floats:
        vectors = embed(encoder, documents, on_share, "document")
        return np.asarray(encoder.similarity(vectors, searches), float)

    return score


def _reranker(model: Model, queries: list[str], device: str) -> _Score:
    """It reads a search and a document together. Of two outputs, the second means relevant."""
    if not callable(model):
        from fairveil.models.training.classifier import Classifier

        classifier = Classifier(str(model), device=device)

    def score(documents: Sequence[str], on_share: OnShare) -> Floats:
        pairs = [(query, document) for document in documents for query in queries]
        if callable(model):
            found = [item for batch in call(model, pairs, on_share) for item in batch]
        else:
            found = classifier.logits(pairs, on_share).tolist()
        try:
            outputs = np.asarray_chkfinite(found, float).reshape(len(pairs), -1)
            scores = outputs @ {1: [1], 2: [-1, 1]}[outputs.shape[1]]
        except (KeyError, TypeError, ValueError):
            raise FairveilError("A reranker must give one finite number for each pair.") from None
        return np.asarray(scores.reshape(len(documents), len(queries)))

    return score
