"""Take who-someone-is out of NLP datasets and models."""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# These imports are the API. At run time each is carried out on the first use of its name, so that
# one command never waits for the others' libraries.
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
    from fairveil.service.api import serve as serve
    from fairveil.study.api import plan_study as plan_study
    from fairveil.study.api import run_study as run_study
    from fairveil.study.geep import run_geep as run_geep
    from fairveil.study.rank import rank_scores as rank_scores
    from fairveil.text.spans import Span as Span

_MODULES = {
    alias.name: str(node.module)
    for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
    if alias.asname
}
__all__ = sorted(_MODULES)


def __dir__() -> list[str]:
    return __all__


# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'fairveil' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)
