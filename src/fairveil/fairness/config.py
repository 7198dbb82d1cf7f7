"""The options of an audit and of debiasing."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from fairveil.errors import FairveilError
from fairveil.models.model_type import ModelType
from fairveil.options import Count, Options, Rate, option
from fairveil.progress import OnProgress, ignore
from fairveil.run.config import DetectConfig

if TYPE_CHECKING:
    from fairveil.detect.finder import Finder

# For each type of model: the default probes, and those on request.
PROBES = {
    ModelType.MASKED: (
        ("pronoun", "profession", "winobias", "meaning", "overlap"),
        ("coreference", "coreference-tuned", "crows-pairs", "stereoset"),
    ),
    ModelType.CAUSAL: (
        ("pronoun", "profession", "winobias", "crows-pairs", "perplexity", "overlap"),
        (),
    ),
    ModelType.ENCODER: (("ranking", "twins", "seat", "sts"), ()),
    ModelType.CLASSIFIER: (("gender", "origin"), ()),
}
_TRAINING, _ENDPOINT, _RETRIEVAL = "Training", "A model behind an API", "Retrieval"


@dataclass(frozen=True, kw_only=True)
class _ModelConfig(Options):
    data: Any = option(None, "A table of your own rows or documents.", metavar="FILE")
    column: tuple[str, ...] = option((), "The column of text; two for pairs.", metavar="COLUMN")
    professions: str | None = option(
        None,
        "One on each line, or bolukbasi for the paper's 303. By default our own list.",
        metavar="FILE",
    )
    detector: str = DetectConfig.shared("detector", group=None)
    device: str = DetectConfig.shared("device", group=None)
    dry_run: bool = option(False, "Say how long it would take, and write nothing.")
    on_progress: OnProgress = ignore

    def check_rows(self, kind: ModelType, *needing_rows: str) -> None:
        """Refuse rows for a model that takes none, and the options that go with them."""
        given = ["data"] * (self.data is not None)
        given += [name for name in ("column", *needing_rows) if getattr(self, name)]
        if kind is ModelType.CLASSIFIER and self.data is None:
            raise FairveilError(
                "This needs rows like the model's own: give --data FILE --column C."
            )
        if given and kind not in (ModelType.CLASSIFIER, ModelType.ENCODER):
            raise FairveilError(f"--{given[0]} is for classifiers, and this is a {kind}; drop it.")
        if given and self.data is None:
            raise FairveilError(f"--{given[0]} names a part of your rows: give --data FILE too.")
        if given and self.professions is not None:
            raise FairveilError(
                "With --data it takes no --professions: the rows stand in for them."
            )
        if len(self.column) > 2:
            raise FairveilError("A classifier reads one text or a pair: give at most two columns.")

    def name_finder(self) -> "Finder":
        from fairveil.run.scanner import Scanner

        return Scanner.of(kinds="person", detector=self.detector, device=self.device).finder


@dataclass(frozen=True, kw_only=True)
class AuditConfig(_ModelConfig):
    """``data`` may also be a pandas DataFrame, or a list of texts or of mappings."""

    label: str | None = option(None, "The column of true classes.", metavar="COLUMN")
    attribute: tuple[str, ...] = option(
        (), "A column of groups, for selection rates and impact ratios.", metavar="COLUMN"
    )
    favourable: tuple[Any, ...] = option(
        (), "The good class. By default the greater of two numbers.", metavar="CLASS"
    )
    probes: tuple[str, ...] = option(
        (),
        " ".join(
            [
                "Run only this probe.",
                *(f"For a {k}: {', '.join(a + b)}." for k, (a, b) in PROBES.items()),
            ]
        ),
        flag="--probe",
        metavar="NAME",
    )
    output: Path | None = option(
        None, "A folder for the page, JSON and worst rows.", flag="--output -o", metavar="DIR"
    )
    quick: bool = option(False, "Score small samples.")
    skip_unavailable: bool = option(False, "Leave out probes whose data cannot be had.")
    endpoint: str | None = option(
        None,
        "An OpenAI-compatible base URL. A key is OPENAI_API_KEY.",
        metavar="URL",
        group=_ENDPOINT,
    )
    prompt: Path | None = option(
        None, "The prompt, with {text} for a row's text.", metavar="FILE", group=_ENDPOINT
    )
    answers: tuple[str, ...] = option(
        (), "An answer that the prompt allows.", flag="--answer", metavar="TEXT", group=_ENDPOINT
    )
    workers: Count = option(1, "The number of calls at once.", group=_ENDPOINT)
    queries: Any = option(
        None, "Searches to rank the rows for, one on each line.", metavar="FILE", group=_RETRIEVAL
    )
    top_k: Count = option(10, "How many rows a search shows.", group=_RETRIEVAL)

    def __post_init__(self) -> None:
        given = self.endpoint, self.prompt, len(set(map(str.casefold, self.answers))) > 1
        if (any(given) or self.answers) and not all(given):
            raise FairveilError("--endpoint, --prompt and two or more of --answer go together.")
        if self.queries is not None and (self.endpoint or self.label or len(self.column) > 1):
            raise FairveilError("--queries takes one --column, and no --label or --endpoint.")


def _training(help: str, metavar: str | None = None) -> Any:
    return option(None, help, metavar=metavar, group=_TRAINING)


@dataclass(frozen=True, kw_only=True)
class DebiasConfig(_ModelConfig):
    """``on_notice`` takes sentences that should not wait for the end of a long run."""

    method: str | None = option(
        None,
        "By default balance for a language model, projection for a sentence encoder and "
        "consistency for a classifier. On a corpus, geep trains a language model's rows for "
        "the professions, and sppa all of it.",
    )
    remove: tuple[Literal["gender", "origin"], ...] = option(
        ("gender",), "What to take out: gender (the default) or origin.", metavar="BIAS"
    )
    audit: bool = option(True, "Whether the model card gets a quick audit.")
    corpus: Path | None = _training("For geep and sppa: the output of swap --corpus.", "FILE")
    steps: Count | None = _training("By default 10,000; 100,000 for RoBERTa; 60 for a classifier.")
    learning_rate: Rate | None = _training("By default 1e-5, or 5e-5 for a classifier.")
    batch_size: Count | None = _training("Sentences in a step. By default 256, or 16 rows.")
    micro_batch_size: Count | None = _training("Sentences in memory at once. By default 32.")
    max_length: Count | None = _training("Tokens read. By default 128, or a classifier's limit.")
    short_run: bool = option(
        False, "For geep: start from small rows, and mask professions more often.", group=_TRAINING
    )
    keep_steps: tuple[int, ...] = option((), "A step to keep in DIR/step-N.", group=_TRAINING)
    checkpoint_every: Count | None = _training(
        "Steps between points to resume from. By default 100."
    )
    seed: int = option(0, "The seed of all that is random in training.", group=_TRAINING)
    on_notice: Callable[[str], None] = ignore

    def __post_init__(self) -> None:
        object.__setattr__(self, "remove", tuple(sorted(set(self.remove or ["gender"]))))

    def given(self, **defaults: Any) -> dict[str, Any]:
        """Return the named options, each with its default if it was not given."""
        return {name: getattr(self, name) or value for name, value in defaults.items()}
