"""Turn the options for finding identifiers into a finder and a choice of columns."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from fairveil.columns.selection import Selection
from fairveil.detect.detectors import PRESETS, Choice, Detector
from fairveil.detect.finder import Finder
from fairveil.detect.patterns.kinds import resolve_kinds, resolve_regions
from fairveil.detect.patterns.own import OwnPatterns
from fairveil.errors import FairveilError
from fairveil.text.spans import PERSON
from fairveil.text.titles import LOCALES


class Scanner:
    """Checks its options at once, and loads its models on first use. It pickles without them."""

    def __init__(
        self,
        *,
        detector: str | Path = "balanced",
        transformer: str | Path | None = None,
        threshold: float | None = None,
        device: str = "cpu",
        locale: str = "en",
        kinds: str | Iterable[str] | None = None,
        regions: str | Iterable[str] | None = None,
        patterns: Mapping[str, str] | None = None,
        allow: str | Iterable[str] = (),
        deny: str | Iterable[str] = (),
        columns: str | Iterable[str] = (),
        skip_columns: str | Iterable[str] = (),
        name_columns: str | Iterable[str] = (),
    ) -> None:
        if locale not in LOCALES:
            raise FairveilError(f"The locale must be one of {', '.join(LOCALES)}.")
        OwnPatterns(patterns or {})
        self.patterns = dict(patterns or {})
        self.kinds = resolve_kinds(kinds, self.patterns)
        self.regions = resolve_regions(regions, locale)
        self.locale = locale
        self.selection = Selection(several(columns), several(skip_columns), several(name_columns))
        second = str(transformer) if transformer else None
        self._choice = Choice(str(detector), second, threshold, device)
        if PERSON not in self.kinds:
            self._choice = Choice("fast")
        self._allow, self._deny = several(allow), several(deny)

    @cached_property
    def finder(self) -> Finder:
        # A folder can be trained again while this process lives, so it is read afresh.
        is_fixed = self._choice.detector in PRESETS and not self._choice.transformer
        detector = _shared(self._choice) if is_fixed else self._choice.load()
        return Finder(
            detector,
            locale=self.locale,
            kinds=self.kinds,
            regions=self.regions,
            patterns=self.patterns,
            allow=self._allow,
            deny=self._deny,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "finder"}


@lru_cache(maxsize=4)
def _shared(choice: Choice) -> Detector:
    return choice.load()


def several(values: str | Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
