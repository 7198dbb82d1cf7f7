"""Tell what a model is for, from its files."""

from enum import StrEnum
from pathlib import Path

from fairveil.detect.transformer.hub import read_settings


class ModelType(StrEnum):
    """What a model is for, which decides how it is audited and debiased."""

    MASKED = "masked language model"
    CAUSAL = "causal language model"
    ENCODER = "sentence encoder"
    CLASSIFIER = "classifier"


def model_type(folder: Path) -> ModelType:
    """Tell by the files. Whatever is unknown is left to the loader of masked models to explain."""
    [architecture, *_] = read_settings(folder / "config.json").get("architectures") or [""]
    if architecture.endswith("ForSequenceClassification"):
        return ModelType.CLASSIFIER
    if (folder / "modules.json").exists():
        return ModelType.ENCODER
    if architecture.endswith(("ForCausalLM", "LMHeadModel")):
        return ModelType.CAUSAL
    return ModelType.MASKED
