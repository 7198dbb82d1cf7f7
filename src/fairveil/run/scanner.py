"""Turn the options for finding identifiers into a finder and a choice of columns."""

import inspect
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from pprint import pformat
from typing import Any, Unpack

from fairveil.detect.detectors import PRESETS, Choice, Detector
from fairveil.detect.finder import Finder
from fairveil.detect.recognizers import Recognizer, kinds_of
from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.storage.paths import file_digest
from fairveil.kinds import KINDS, resolve_kinds, resolve_regions
from fairveil.kinds.user_patterns import UserPatterns
from fairveil.languages import LOCALES
from fairveil.run.config import DetectOptions, validate
from fairveil.text.spans import ORGANISATION, PERSON, PLACE

_NEED_A_MODEL = {PERSON, PLACE, ORGANISATION}


class Scanner:
    """Checks its options at once, and loads its models on first use. It pickles without them.

    ``settings`` has every option as plain data.
    """

    def __init__(self, **options: Unpack[DetectOptions]) -> None:
        self.settings = settings = validate(DetectOptions, options)
        self.locale: str = settings["locale"]
        if self.locale not in LOCALES:
            raise FairveilError(f"The locale must be one of {', '.join(LOCALES)}.")
        given = options.get("recognizers") or ()
        self.recognizers = tuple(given) if isinstance(given, Iterable) else given
        patterns, declared = UserPatterns(settings["patterns"]).kinds, kinds_of(self.recognizers)
        new = [kind for kind in declared if kind not in KINDS and kind not in patterns]
        chosen = resolve_kinds(settings["kinds"], [*patterns, *new])
        self.kinds = tuple(dict.fromkeys([*chosen, *declared]))
        self.regions = resolve_regions(settings["regions"], self.locale)
        self.selection = Selection(
            columns=tuple(settings["columns"]),
            skip=tuple(settings["skip_columns"]),
            names=tuple(settings["name_columns"]),
            group=settings["group"] or "",
        )
        self._fingerprint = "".join(map(_source_and_state, self.recognizers))
        self._choice = Choice(
            settings["detector"], settings["transformer"], settings["threshold"], settings["device"]
        )
        if _NEED_A_MODEL.isdisjoint(chosen):
            self._choice = Choice("fast")

    @cached_property
    def finder(self) -> Finder:
        # A folder can be trained again while this process lives, so it is read afresh.
        is_fixed = self._choice.detector in PRESETS and not self._choice.transformer
        return Finder(
            _load_once(self._choice) if is_fixed else self._choice.load(),
            locale=self.locale,
            kinds=self.settings["kinds"],
            regions=self.regions,
            patterns=self.settings["patterns"],
            recognizers=self.recognizers,
            allow=self.settings["allow"],
            deny=self.settings["deny"],
        )

    def describe_models(self) -> dict[str, object]:
        """Name the user's recognizers, and hash the files of a detector in a folder."""
        recognizers = [
            {"class": type(each).__qualname__, "kinds": list(each.kinds)}
            for each in self.recognizers
        ]
        return {"recognizers": recognizers} | {
            f"{option}_sha256": {
                path.name: file_digest(path)
                for path in sorted(Path(name).glob("[!.]*"))
                if path.is_file()
            }
            for option in ("detector", "transformer")
            if (name := self.settings[option]) and name not in PRESETS and Path(name).is_dir()
        }

    def fingerprint(self) -> str:
        """Return what tells one version of the user's recognizers from another."""
        return self._fingerprint

    def with_fast_detector(self) -> "Scanner":
        changes: dict[str, Any] = {"detector": "fast", "transformer": None, "threshold": None}
        return Scanner(**self.settings | changes, recognizers=self.recognizers)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "finder"}


@lru_cache(maxsize=4)
def _load_once(choice: Choice) -> Detector:
    return choice.load()


def _source_and_state(recognizer: Recognizer) -> str:
    """A pickle would differ from one process to the next, and so would a default `repr`."""
    source = ""
    with suppress(OSError, TypeError):
        source = inspect.getsource(type(recognizer))
    state = re.sub(" at 0x[0-9a-fA-F]+", "", pformat(getattr(recognizer, "__dict__", {}), width=1))
    return sha256(ascii((source, state)).encode()).hexdigest()
