"""Turn the options for finding identifiers into a finder and a choice of columns."""

import inspect
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from pprint import pformat
from typing import Any

from fairveil.detect.detectors import PRESETS, Choice, Detector
from fairveil.detect.entity_types import ENTITY_TYPES
from fairveil.detect.finder import Finder
from fairveil.detect.recognizers import Recognizer
from fairveil.io.columns.selection import Selection
from fairveil.io.storage.paths import file_digest
from fairveil.run.config import DetectConfig
from fairveil.text.spans import AGE, DATE, OTHER_ID, PERSON_KEY


class Scanner:
    """Loads the models of a configuration on first use. It pickles without them."""

    def __init__(self, config: DetectConfig) -> None:
        self.config = config
        kinds = config.column_kinds.items()
        self.selection = Selection(
            columns=config.columns,
            skip=(*config.skip_columns, *(name for name, kind in kinds if kind == "keep")),
            kinds=tuple((name, kind) for name, kind in kinds if kind != "keep"),
            table="" if PERSON_KEY in config.kinds else None,
            numbers=frozenset({AGE, DATE, OTHER_ID}.intersection(config.kinds)),
            finds_group=not config.group,
            names=config.name_columns,
            group=config.group or "",
            removes_pictures=config.remove_pictures,
        )
        # Taken now, because a recognizer's state may change with its use.
        self.fingerprint = "".join(map(_source_and_state, config.recognizers))

    @classmethod
    def of(cls, **options: Any) -> "Scanner":
        return cls(DetectConfig.parse(options))

    @cached_property
    def finder(self) -> Finder:
        config = self.config
        choice = Choice("fast") if set(ENTITY_TYPES).isdisjoint(config.kinds) else config.choice()
        return self._finder(choice)

    @cached_property
    def fast_finder(self) -> Finder:
        """For headings and keys, which are read in this process whatever the engine."""
        return self._finder(Choice("fast"))

    def _finder(self, choice: Choice) -> Finder:
        config = self.config
        # A folder can be trained again while this process lives, so it is read afresh.
        is_fixed = choice.detector in PRESETS and not choice.transformer
        return Finder(
            _load_once(choice) if is_fixed else choice.load(),
            locale=config.locale,
            kinds=config.kinds,
            regions=config.regions,
            patterns=config.patterns,
            recognizers=config.recognizers,
            allow=config.allow,
            deny=config.deny,
            keep=config.keep,
        )

    def settings(self) -> dict[str, Any]:
        """Return what decides the result: the options, recognizers and a detector's own files."""
        config = self.config
        recognizers = [
            {"class": type(each).__qualname__, "kinds": list(each.kinds)}
            for each in config.recognizers
        ]
        digests = {
            f"{option}_sha256": {
                path.name: file_digest(path)
                for path in sorted(Path(name).glob("[!.]*"))
                if path.is_file()
            }
            for option in ("detector", "transformer")
            if (name := getattr(config, option)) and name not in PRESETS and Path(name).is_dir()
        }
        settings = config.settings() | {"kinds": list(config.kinds_sought)}
        settings.pop("key_file", None)
        settings["corrections"] = config.corrections and config.corrections.counts()
        return settings | {"recognizers": recognizers} | digests

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if "finder" not in name}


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
