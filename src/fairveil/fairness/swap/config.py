"""The options of a swap."""

from dataclasses import dataclass, field

from fairveil.errors import FairveilError
from fairveil.options import option
from fairveil.run.config import DetectConfig


@dataclass(frozen=True, kw_only=True)
class SwapConfig(DetectConfig):
    """A swap finds people alone, in English, one row at a time."""

    keep_names: bool = option(False, "Leave given names alone.")
    key_file: str | None = option(
        None, "A secret that lets a killed run resume; else FAIRVEIL_KEY.", metavar="FILE"
    )
    key: str | bytes | None = field(default=None, repr=False)
    locale: str = "en"
    kinds: tuple[str, ...] = field(default=("person",), init=False)
    regions: tuple[str, ...] = field(default=(), init=False)
    patterns: dict[str, str] = field(default_factory=dict, init=False)
    group: None = field(default=None, init=False)
    corrections: None = field(default=None, init=False)
    keep_famous: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if self.locale != "en":
            raise FairveilError("Genders can be swapped in English only: leave the locale at en.")
        super().__post_init__()
