"""Turn the options for finding identifiers into a finder and a choice of columns."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Unpack

from fairveil.columns.selection import Selection
from fairveil.detect.detectors import PRESETS, Choice, Detector
from fairveil.detect.finder import Finder
from fairveil.detect.patterns.kinds import resolve_kinds, resolve_regions
from fairveil.detect.patterns.own import OwnPatterns
from fairveil.errors import FairveilError
from fairveil.jobs.options import DetectOptions, validate
from fairveil.storage.paths import file_digest
from fairveil.text.spans import PERSON
from fairveil.text.titles import LOCALES


class Scanner:
    """Checks its options at once, and loads its models on first use. It pickles without them.

    ``settings`` has every option as plain data.
    """

    def __init__(self, **options: Unpack[DetectOptions]) -> None:
        self.settings = settings = validate(DetectOptions, options)
        self.locale: str = settings["locale"]
        if self.locale not in LOCALES:
            raise FairveilError(f"The locale must be one of {', '.join(LOCALES)}.")
        OwnPatterns(settings["patterns"])
        self.kinds = resolve_kinds(settings["kinds"], settings["patterns"])
        self.regions = resolve_regions(settings["regions"], self.locale)
        self.selection = Selection(
            *(tuple(settings[name]) for name in ("columns", "skip_columns", "name_columns")),
            group=settings["group"] or "",
        )
        self._choice = Choice(
            settings["detector"], settings["transformer"], settings["threshold"], settings["device"]
        )
        if PERSON not in self.kinds:
            self._choice = Choice("fast")

    @cached_property
    def finder(self) -> Finder:
        # A folder can be trained again while this process lives, so it is read afresh.
        is_fixed = self._choice.detector in PRESETS and not self._choice.transformer
        return Finder(
            _load_once(self._choice) if is_fixed else self._choice.load(),
            locale=self.locale,
            kinds=self.settings["kinds"] or "default",
            regions=self.regions,
            patterns=self.settings["patterns"],
            allow=self.settings["allow"],
            deny=self.settings["deny"],
        )

    def describe_models(self) -> dict[str, object]:
        """Return the hashes of the files of a detector in a folder, which may change."""
        return {
            f"{option}_sha256": {
                path.name: file_digest(path)
                for path in sorted(Path(name).glob("[!.]*"))
                if path.is_file()
            }
            for option in ("detector", "transformer")
            if (name := self.settings[option]) and name not in PRESETS and Path(name).is_dir()
        }

    def fingerprint(self) -> str:
        return ""

    def with_fast_detector(self) -> "Scanner":
        changes = {"detector": "fast", "transformer": None, "threshold": None}
        return Scanner(**self.settings | changes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "finder"}


@lru_cache(maxsize=4)
def _load_once(choice: Choice) -> Detector:
    return choice.load()
