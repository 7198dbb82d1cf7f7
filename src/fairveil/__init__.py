"""Take who-someone-is out of NLP datasets and models."""

from importlib import import_module
from typing import TYPE_CHECKING

# Type checkers read these imports. At run time a name is imported on first use, so that one
# command never waits for the others' libraries.
if TYPE_CHECKING:
    from fairveil.detect.recognizers import Recognizer as Recognizer
    from fairveil.errors import FairveilError as FairveilError
    from fairveil.fairness.audit.api import audit_models as audit_models
    from fairveil.fairness.debias.api import debias_model as debias_model
    from fairveil.fairness.debias.outcome import Debiased as Debiased
    from fairveil.fairness.swap.api import CorpusSummary as CorpusSummary
    from fairveil.fairness.swap.api import Swapper as Swapper
    from fairveil.fairness.swap.api import SwapSummary as SwapSummary
    from fairveil.fairness.swap.api import swap as swap
    from fairveil.models.detector.api import Evaluation as Evaluation
    from fairveil.models.detector.api import evaluate_detector as evaluate_detector
    from fairveil.models.detector.api import fetch_detector as fetch_detector
    from fairveil.models.detector.api import train_detector as train_detector
    from fairveil.progress import Progress as Progress
    from fairveil.run.conversation import Conversation as Conversation
    from fairveil.run.deidentify import Deidentifier as Deidentifier
    from fairveil.run.deidentify import deidentify as deidentify
    from fairveil.run.detect import detect_file as detect_file
    from fairveil.run.detect import detect_text as detect_text
    from fairveil.run.estimate import Estimate as Estimate
    from fairveil.run.restore import RestoreSummary as RestoreSummary
    from fairveil.run.restore import restore_file as restore_file
    from fairveil.run.summary import Summary as Summary
    from fairveil.study.api import plan_study as plan_study
    from fairveil.study.api import run_study as run_study
    from fairveil.study.geep import run_geep as run_geep
    from fairveil.study.rank import rank_scores as rank_scores
    from fairveil.text.spans import Span as Span

_EXPORTS = {
    "fairness.debias.outcome": ("Debiased",),
    "detect.recognizers": ("Recognizer",),
    "errors": ("FairveilError",),
    "fairness.audit.api": ("audit_models",),
    "run.conversation": ("Conversation",),
    "fairness.debias.api": ("debias_model",),
    "run.deidentify": ("Deidentifier", "deidentify"),
    "run.detect": ("detect_file", "detect_text"),
    "models.detector.api": ("Evaluation", "evaluate_detector", "fetch_detector", "train_detector"),
    "run.estimate": ("Estimate",),
    "study.geep": ("run_geep",),
    "study.rank": ("rank_scores",),
    "run.restore": ("RestoreSummary", "restore_file"),
    "study.api": ("plan_study", "run_study"),
    "run.summary": ("Summary",),
    "fairness.swap.api": ("CorpusSummary", "SwapSummary", "Swapper", "swap"),
    "progress": ("Progress",),
    "text.spans": ("Span",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __dir__() -> list[str]:
    return __all__


# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'fairveil' has no attribute {name!r}")
        return getattr(import_module(f"fairveil.{_MODULES[name]}"), name)
