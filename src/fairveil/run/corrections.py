"""The file that a review page saves: what its reader wants changed, and the passages they read."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import msgspec

from fairveil.detect.recognizers import PhraseList
from fairveil.errors import FairveilError
from fairveil.io.storage.lines import read_lines
from fairveil.text.spans import PERSON, Span

FORMAT_VERSION = 1
_Kind = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")]


class _Versioned(msgspec.Struct):
    format_version: int


class Corrections(_Versioned, forbid_unknown_fields=True):
    """``misses`` has each phrase's kind, and ``columns`` each column's treatment.

    ``passages`` are labelled texts, as in span JSON Lines, for scoring and training a detector.
    """

    misses: dict[str, _Kind] = {}
    false_alarms: list[str] = []
    columns: dict[str, str] = {}
    passages: list[dict[str, object]] = []

    def as_options(self) -> dict[str, object]:
        others = {phrase: kind for phrase, kind in self.misses.items() if kind != PERSON}
        return {
            "deny": [phrase for phrase in self.misses if phrase not in others],
            "allow": self.false_alarms,
            "column_kinds": self.columns,
            "recognizers": [MarkedPhrases(others)] if others else [],
        }

    def counts(self) -> dict[str, object]:
        """Describe the corrections without their text."""
        counts = {name: len(getattr(self, name)) for name in ("misses", "false_alarms", "columns")}
        return counts | {"sha256": sha256(msgspec.json.encode(self)).hexdigest()}


def read_corrections(path: str | Path) -> Corrections:
    text = "\n".join(read_lines(Path(path)))
    try:
        if msgspec.json.decode(text, type=_Versioned).format_version > FORMAT_VERSION:
            raise FairveilError(f"A later release wrote {path}: upgrade fairveil to read it.")
        return msgspec.json.decode(text, type=Corrections)
    except msgspec.MsgspecError:
        # The library's message can quote a phrase.
        raise FairveilError(
            f"{path} is not a file of corrections: give the one that a review page saved, with "
            '"format_version", "misses", "false_alarms", "columns" and "passages".'
        ) from None


class MarkedPhrases:
    """A recognizer of the phrases that a reader marked, each as its own kind."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self.kinds = tuple(sorted(set(kinds.values())))
        self._kind_of, self._phrases = dict(kinds), PhraseList(kinds)

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        found = map(self._phrases.matches, texts)
        return [[Span(a, b, self._kind_of[phrase]) for a, b, phrase in own] for own in found]
