"""The detectors that ``--detector`` names, with their tuned settings."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from fairveil.detect.cascade import Cascade, Policy
from fairveil.detect.entity_types import ENTITY_TYPES, IDENTIFIER, IDENTIFIER_TYPES
from fairveil.detect.tagger.tagger import Tagger
from fairveil.detect.tagger.weights import BUILT_IN, FILE_NAME, load_weights
from fairveil.detect.tagging import Scores, TaggedBatch
from fairveil.detect.transformer import ENCODER
from fairveil.errors import FairveilError
from fairveil.io.storage.folders import check_version
from fairveil.text.spans import PERSON


@dataclass(frozen=True, slots=True)
class Preset:
    threshold: float
    policy: Policy | None = None
    transformer: str = ENCODER


# Chosen with benchmarks/tune.py. A miss is a leak, so each gives up some F1 for recall.
PRESETS = {
    "fast": Preset(0.25),
    "balanced": Preset(0.22, Policy(trust=0.75, doubt=(0.04, 0.95), reach=10)),
    "thorough": Preset(0.2, Policy(trust=0.6)),
}
_TRANSFORMER_ALONE = Preset(0.15, Policy(trust=1.0))


class Thresholds(NamedTuple):
    """The score that an identifier needs: as a rule, in plain words, and unlabelled in a log."""

    usual: float
    plain_words: float
    technical: float


@dataclass(frozen=True, slots=True)
class Detector:
    """A word is part of a name if its score is above ``threshold``."""

    tagger: Tagger
    cascade: Cascade | None
    threshold: float

    @property
    def kinds(self) -> tuple[str, ...]:
        """What it can score besides persons."""
        known = dict.fromkeys((*ENTITY_TYPES, *(self.cascade.kinds if self.cascade else ())))
        return tuple(kind for kind in known if kind not in (PERSON, "other", IDENTIFIER))

    @property
    def identifier_thresholds(self) -> Thresholds:
        """The tagger alone raises more false alarms at the same score."""
        has_encoder = self.cascade and IDENTIFIER in self.cascade.kinds
        return Thresholds(0.33, 0.63, 0.96) if has_encoder else Thresholds(0.55, 0.85, 0.99)

    def score(self, tagged: TaggedBatch, kinds: Collection[str]) -> Scores:
        """Score at least ``kinds``. One kind of identifier can only be told among the others."""
        if not set(kinds).isdisjoint(IDENTIFIER_TYPES):
            kinds = {*kinds, *IDENTIFIER_TYPES, IDENTIFIER}
        return self.cascade.score(tagged, kinds) if self.cascade else tagged.scores


@dataclass(frozen=True, slots=True)
class Choice:
    """``detector`` is a preset, a hub model or a folder; the rest overrides its settings."""

    detector: str
    transformer: str | None = None
    threshold: float | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise FairveilError("--threshold must lie between 0 and 1; lower finds more names.")
        if self.transformer and self._preset_name not in ("balanced", "thorough"):
            raise FairveilError("--transformer goes with --detector balanced or thorough.")

    @property
    def preset(self) -> Preset:
        preset = PRESETS.get(self._preset_name)
        preset = preset or replace(_TRANSFORMER_ALONE, transformer=self.detector)
        return replace(preset, transformer=self.transformer or preset.transformer)

    def load(self) -> Detector:
        """Raise `FairveilError` if a model cannot be had. Nothing takes its place."""
        preset = self.preset
        threshold = self.threshold or preset.threshold
        for name in filter(None, (self.detector, self.transformer)):
            if name not in PRESETS:
                check_version(Path(name))
        cascade = None
        if policy := preset.policy:
            # Imported late: ONNX Runtime takes longer to load than `fast` needs for a small file.
            from fairveil.detect.transformer.classifier import TokenClassifier

            if policy.doubt:
                low, high = policy.doubt
                policy = replace(policy, doubt=(min(low, threshold), max(high, threshold)))
            cascade = Cascade(TokenClassifier(preset.transformer, device=self.device), policy)
        return Detector(Tagger(load_weights(self.tagger_file)), cascade, threshold)

    @property
    def tagger_file(self) -> Path:
        own = Path(self.detector) / FILE_NAME
        return own if self.detector not in PRESETS and own.exists() else BUILT_IN

    @property
    def _preset_name(self) -> str:
        if self.tagger_file != BUILT_IN:
            return "balanced" if self.transformer else "fast"
        return self.detector
