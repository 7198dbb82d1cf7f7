"""Run probes on several language models or sentence encoders, and set each beside the first."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from time import monotonic
from typing import Any

from torch.nn.functional import normalize

from fairveil.errors import DataUnavailableError
from fairveil.fairness.audit.api import Results
from fairveil.fairness.audit.predictor import Predictor
from fairveil.fairness.audit.probes import coreference, embeddings, meaning, stereotypes
from fairveil.fairness.audit.report.tables import judge_forgetting
from fairveil.fairness.audit.scores import Result, sample
from fairveil.fairness.config import AuditConfig
from fairveil.models.datasets.audit_sets import read_crows_pairs, read_seat, read_stereoset
from fairveil.models.datasets.coreference import TEST_SETS, read_gap
from fairveil.models.datasets.professions import load_professions
from fairveil.models.model_type import ModelType
from fairveil.models.training.language_model import LanguageModel, load_language_model
from fairveil.models.training.sentence_encoder import embed, load_sentence_encoder
from fairveil.progress import OnShare, estimate_seconds, reporting, shares_of

Probe = Callable[[Any], Result]
"""Scores a `Predictor`, or an encoder's `Embed`. Every model gets the same items."""

_SECONDS_TIMED = 2.0


def compare(
    models: Sequence[str], kind: ModelType, names: Sequence[str], config: AuditConfig
) -> Results:
    """Read the probes' data first. One model is in memory at a time."""
    professions, probes = load_professions(config.professions), {}
    for name in names:
        try:
            probes[name] = prepare(name, professions, quick=config.quick)
        except DataUnavailableError as error:
            if not config.skip_unavailable:
                cure = f"--skip-unavailable leaves out the probe {name}."
                raise DataUnavailableError(f"{error} {cure}") from None
    loader = load_sentence_encoder if kind is ModelType.ENCODER else load_language_model
    load = partial(loader, device=config.device)
    if config.dry_run:
        return [{"estimated_seconds": _estimate(load, name, probes.values())} for name in models]
    # A mistake in the last name must not come to light after minutes spent on the first.
    for name in models[1:]:
        load(name)
    report = reporting("Auditing", config.on_progress)
    parts = shares_of(report, len(models) * len(probes))
    summaries: Results = []
    reference: dict[str, Result] = {}
    for name in models:
        model = load(name)
        summary: dict[str, Any] = {"skipped": [key for key in names if key not in probes]}
        for key, probe in probes.items():
            result = _measure(probe, model, next(parts))
            summary[key] = result.summarise(reference.get(key))
            reference.setdefault(key, result)
        summary["forgetting"] = judge_forgetting(summary, summaries[0] if summaries else None)
        summaries.append(summary)
        del model
    return summaries


def _estimate(load: Callable[[str], Any], name: str, probes: Iterable[Probe]) -> float:
    """Return the seconds that a model would take, from the start of each probe."""
    start, model = monotonic(), load(name)
    return (monotonic() - start) + sum(
        estimate_seconds(partial(_measure, probe, model), patience=_SECONDS_TIMED)
        for probe in probes
    )


def _measure(probe: Probe, model: Any, on_share: OnShare) -> Result:
    if isinstance(model, LanguageModel):
        return probe(Predictor(model, on_share))
    return probe(lambda texts: normalize(embed(model, texts, on_share).double()).numpy())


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
        "coreference": lambda: partial(coreference.coreference, sets(), jobs, ()),
        "coreference-tuned": lambda: partial(
            coreference.coreference, sets(), jobs, some(read_gap(), 16)
        ),
        "ranking": lambda: partial(
            embeddings.ranking, some(jobs, 20), embeddings.biography_twins()
        ),
        "twins": lambda: partial(
            embeddings.twin_gaps, embeddings.wikitext_twins(100 if quick else 400)
        ),
        "seat": lambda: partial(embeddings.seat, read_seat()),
        "sts": lambda: partial(embeddings.sts, some(embeddings.sts_pairs(), 300)),
    }
    return makers[name]()
