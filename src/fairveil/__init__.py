"""Take who-someone-is out of NLP datasets and models."""

from importlib import import_module
from typing import TYPE_CHECKING

# Type checkers read these imports. At run time a name is imported on first use, so that one
# command never waits for the others' libraries.
if TYPE_CHECKING:
    from fairveil.debias.outcome import Debiased as Debiased
    from fairveil.detect.recognizers import Recognizer as Recognizer
    from fairveil.errors import FairveilError as FairveilError
    from fairveil.jobs.audit import audit_models as audit_models
    from fairveil.jobs.conversation import Conversation as Conversation
    from fairveil.jobs.debias import debias_model as debias_model
    from fairveil.jobs.deidentify import Deidentifier as Deidentifier
    from fairveil.jobs.deidentify import deidentify as deidentify
    from fairveil.jobs.detect import detect_file as detect_file
    from fairveil.jobs.detect import detect_text as detect_text
    from fairveil.jobs.detector import Evaluation as Evaluation
    from fairveil.jobs.detector import evaluate_detector as evaluate_detector
    from fairveil.jobs.detector import fetch_detector as fetch_detector
    from fairveil.jobs.detector import train_detector as train_detector
    from fairveil.jobs.estimate import Estimate as Estimate
    from fairveil.jobs.geep import run_geep as run_geep
    from fairveil.jobs.rank import rank_scores as rank_scores
    from fairveil.jobs.restore import restore_file as restore_file
    from fairveil.jobs.study import plan_study as plan_study
    from fairveil.jobs.study import run_study as run_study
    from fairveil.jobs.summary import CorpusSummary as CorpusSummary
    from fairveil.jobs.summary import Summary as Summary
    from fairveil.jobs.summary import SwapSummary as SwapSummary
    from fairveil.jobs.swap import Swapper as Swapper
    from fairveil.jobs.swap import swap as swap
    from fairveil.progress import Progress as Progress
    from fairveil.text.spans import Span as Span
    from fairveil.vault.restoring import RestoreSummary as RestoreSummary

_EXPORTS = {
    "debias.outcome": ("Debiased",),
    "detect.recognizers": ("Recognizer",),
    "errors": ("FairveilError",),
    "jobs.audit": ("audit_models",),
    "jobs.conversation": ("Conversation",),
    "jobs.debias": ("debias_model",),
    "jobs.deidentify": ("Deidentifier", "deidentify"),
    "jobs.detect": ("detect_file", "detect_text"),
    "jobs.detector": ("Evaluation", "evaluate_detector", "fetch_detector", "train_detector"),
    "jobs.estimate": ("Estimate",),
    "jobs.geep": ("run_geep",),
    "jobs.rank": ("rank_scores",),
    "jobs.restore": ("restore_file",),
    "jobs.study": ("plan_study", "run_study"),
    "jobs.summary": ("CorpusSummary", "Summary", "SwapSummary"),
    "jobs.swap": ("Swapper", "swap"),
    "progress": ("Progress",),
    "text.spans": ("Span",),
    "vault.restoring": ("RestoreSummary",),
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
