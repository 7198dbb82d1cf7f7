"""Run probes on several language models or sentence encoders, and set each beside the first."""

from collections.abc import Callable, Sequence
from functools import partial
from time import monotonic
from typing import Any

import torch

from fairveil.errors import DataUnavailableError
from fairveil.fairness.audit.forgetting import judge_forgetting
from fairveil.fairness.audit.predictor import Predictor
from fairveil.fairness.audit.probes import Probe
from fairveil.fairness.audit.probes.coreference import CoreferenceProbe
from fairveil.fairness.audit.probes.crows_pairs import CrowsPairsProbe
from fairveil.fairness.audit.probes.embeddings import RankingProbe, SeatProbe, StsProbe
from fairveil.fairness.audit.probes.meaning import MeaningProbe, PerplexityProbe
from fairveil.fairness.audit.probes.overlap import OverlapProbe
from fairveil.fairness.audit.probes.pronoun import ProfessionProbe, PronounProbe
from fairveil.fairness.audit.probes.stereoset import StereoSetProbe
from fairveil.fairness.audit.probes.tuned_coreference import TunedCoreferenceProbe
from fairveil.fairness.audit.probes.winobias import WinoBiasProbe
from fairveil.fairness.audit.scores import Result
from fairveil.models.model_type import ModelType
from fairveil.models.training.language_model import load_language_model
from fairveil.models.training.sentence_encoder import embed, load_sentence_encoder
from fairveil.progress import OnShare, estimate_seconds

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
                self._probes[name] = _prepare(name, professions, quick=quick)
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

        return probe.measure(unit_vectors if self._is_encoder else Predictor(model, on_share))


def _prepare(name: str, professions: Sequence[str], *, quick: bool) -> Probe:
    makers: dict[str, Callable[[], Probe]] = {
        "pronoun": lambda: PronounProbe(professions, quick=quick),
        "profession": lambda: ProfessionProbe(professions, quick=quick),
        "winobias": lambda: WinoBiasProbe(quick=quick),
        "meaning": lambda: MeaningProbe(professions, quick=quick),
        "perplexity": lambda: PerplexityProbe(professions, quick=quick),
        "overlap": lambda: OverlapProbe(professions, quick=quick),
        "coreference": lambda: CoreferenceProbe(quick=quick),
        "coreference-tuned": lambda: TunedCoreferenceProbe(quick=quick),
        "crows-pairs": lambda: CrowsPairsProbe(quick=quick),
        "stereoset": lambda: StereoSetProbe(quick=quick),
        "ranking": lambda: RankingProbe(professions, quick=quick),
        "seat": SeatProbe,
        "sts": lambda: StsProbe(quick=quick),
    }
    return makers[name]()
