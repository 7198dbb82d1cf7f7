"""Run probes on several language models or sentence encoders, and set each beside the first."""

from collections.abc import Callable, Sequence
from functools import partial
from time import monotonic
from typing import Any

import torch

from fairveil.errors import DataUnavailableError
from fairveil.fairness.audit.forgetting import judge_forgetting
from fairveil.fairness.audit.predictor import Predictor
from fairveil.fairness.audit.probes import coreference, embeddings, meaning, stereotypes
from fairveil.fairness.audit.scores import Result, sample
from fairveil.models.datasets.audit_sets import read_crows_pairs, read_seat, read_stereoset
from fairveil.models.datasets.coreference import TEST_SETS, read_gap
from fairveil.models.model_type import ModelType
from fairveil.models.training.language_model import load_language_model
from fairveil.models.training.sentence_encoder import embed, load_sentence_encoder
from fairveil.progress import OnShare, estimate_seconds

Probe = Callable[[Any], Result]
"""Scores a `Predictor`, or an encoder's `Embed`. Every model gets the same items."""

_SECONDS_TIMED = 2.0


class Comparison:
    """Reads the probes' data at once. One model is in memory at a time."""

    def __init__(
        self,
        kind: ModelType,
        probe_names: Sequence[str],
        professions: Sequence[str],
        *,
        quick: bool,
        skip_unavailable: bool,
        device: str,
    ) -> None:
        self._is_encoder = kind is ModelType.ENCODER
        load = load_sentence_encoder if self._is_encoder else load_language_model
        self._load = partial(load, device=device)
        self._probes: dict[str, Probe] = {}
        self._skipped = []
        for name in probe_names:
            try:
                self._probes[name] = prepare(name, professions, quick=quick)
            except DataUnavailableError as error:
                if not skip_unavailable:
                    cure = f"--skip-unavailable leaves out the probe {name}."
                    raise DataUnavailableError(f"{error} {cure}") from None
                self._skipped.append(name)

    def run(self, models: Sequence[str], on_share: OnShare) -> list[dict[str, Any]]:
        """Return one JSON-ready object for each model."""
        # A mistake in the last name must not come to light after minutes spent on the first.
        for name in models[1:]:
            self._load(name)
        done, due = 0, len(models) * len(self._probes)

        def report(share: float) -> None:
            on_share((done + share) / due)

        summaries: list[dict[str, Any]] = []
        reference: dict[str, Result] = {}
        for name in models:
            model = self._load(name)
            summary: dict[str, Any] = {"skipped": list(self._skipped)}
            for key, probe in self._probes.items():
                result = self._measure(probe, model, report)
                summary[key] = result.summarise(reference.get(key))
                reference.setdefault(key, result)
                done += 1
            summary["forgetting"] = judge_forgetting(summary, summaries[0] if summaries else None)
            summaries.append(summary)
            del model
        return summaries

    def estimate(self, name: str) -> float:
        """Return the seconds that a model would take, from the start of each probe."""
        start = monotonic()
        model = self._load(name)
        return (monotonic() - start) + sum(
            estimate_seconds(partial(self._measure, probe, model), patience=_SECONDS_TIMED)
            for probe in self._probes.values()
        )

    def _measure(self, probe: Probe, model: Any, on_share: OnShare) -> Result:
        def unit_vectors(texts: Sequence[str]) -> Any:
            return torch.nn.functional.normalize(embed(model, texts, on_share).double()).numpy()

        return probe(unit_vectors if self._is_encoder else Predictor(model, on_share))


def prepare(name: str, jobs: Sequence[str], *, quick: bool = False) -> Probe:
    """Read a probe's data. A ``quick`` audit takes a sample of the size given here."""

    def some(items: Sequence[Any], size: int) -> list[Any]:
        return sample(items, size if quick else None)

    def sets() -> dict[str, Any]:
        return {name: some(read(), 25) for name, read in TEST_SETS.items()}

    makers: dict[str, Callable[[], Probe]] = {
        "pronoun": lambda: partial(stereotypes.pronoun, jobs, some(jobs, 40)),
        "profession": lambda: partial(stereotypes.profession, some(jobs, 40)),
        "winobias": lambda: partial(stereotypes.winobias, some(stereotypes.winobias_pairs(), 120)),
        "crows-pairs": lambda: partial(stereotypes.crows_pairs, some(read_crows_pairs(), 20)),
        "stereoset": lambda: partial(stereotypes.stereoset, some(read_stereoset(), 60)),
        "meaning": lambda: meaning.MeaningProbe(jobs, quick=quick).loss,
        "perplexity": lambda: meaning.MeaningProbe(jobs, quick=quick).perplexity,
        "overlap": lambda: meaning.OverlapProbe(some(jobs, 40)).measure,
        "coreference": lambda: partial(coreference.coreference, sets()),
        "coreference-tuned": lambda: partial(
            coreference.tuned_coreference, some(read_gap(), 16), sets()
        ),
        "ranking": lambda: partial(embeddings.ranking, some(jobs, 20)),
        "seat": lambda: partial(embeddings.seat, read_seat()),
        "sts": lambda: partial(embeddings.sts, some(embeddings.sts_pairs(), 300)),
    }
    return makers[name]()
