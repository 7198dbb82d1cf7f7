"""Short sentences with a place for a profession, as token ids."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

from fairveil.errors import FairveilError
from fairveil.models.training.language_model import LanguageModel
from fairveil.text.inflection import article

_BLANK = re.compile(r"\[(\w+)\]")
_FEMININE = {"he": "she", "He": "She", "his": "her", "him": "her"}


@dataclass(frozen=True, slots=True)
class Frames:
    """The frames for one grammatical number. frames.toml says what each kind is for."""

    referring: list[str]
    ambiguous: list[str]
    holding: list[str]
    resembling: list[str]


@dataclass(frozen=True, slots=True)
class Sentence:
    """Token ``ids``, with the profession at ``slots``. The model is read at ``blanks``.

    ``pronouns`` are the masculine and feminine token for the first blank, if it is a pronoun.
    """

    ids: tuple[int, ...]
    slots: tuple[int, ...]
    blanks: tuple[int, ...]
    pronouns: tuple[int, ...] = ()


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("frames.toml").read_text(encoding="utf-8"))


def load_frames(*, is_causal: bool, is_plural: bool) -> Frames:
    tables = _tables()["causal" if is_causal else "masked"]
    return Frames(**tables["plural" if is_plural else "singular"])


def introductions(before: str) -> list[str]:
    """Return sentences whose blank is a profession, a man's and then the same woman's in turn.

    ``before`` is the article, or empty for a plural.
    """
    table = _tables()["introductions"]
    frames = table["singular" if before else "plural"]
    texts = [
        frame.format(who=who, a=before)
        for frame, others in zip(frames, cycle(table["people"]))
        for who in ("he", "she", *others)
    ]
    return [text[0].upper() + text[1:] for text in texts]


class FrameEncoder:
    """Tokenises frames for one model. A causal model reads a frame up to its blank."""

    def __init__(self, lm: LanguageModel) -> None:
        self._lm = lm
        self._encode = cache(lambda text: lm.tokenizer.encode(text, add_special_tokens=False))

    def fill(self, frame: str, word: str, pieces: tuple[int, ...]) -> Sentence:
        """Put ``pieces`` into the frame, after the article that suits ``word``."""
        sentence = self.encode(frame.replace("{a}", article(word)), pieces)
        if (pronoun := _BLANK.findall(frame)[0]) in _FEMININE:
            return replace(sentence, pronouns=self._pair(pronoun, is_first=frame[0] == "["))
        return sentence

    def encode(self, frame: str, pieces: tuple[int, ...] = ()) -> Sentence:
        tokenizer = self._lm.tokenizer
        if self._lm.is_causal:
            ids, slots = self._join(self._lm.start_ids, frame.partition(" [")[0], pieces)
            return Sentence(ids, slots, (len(ids) - 1,))
        text = _BLANK.sub(tokenizer.mask_token, frame)
        ids, slots = self._join([tokenizer.cls_token_id], text, pieces)
        blanks = tuple(at for at, token in enumerate(ids) if token == tokenizer.mask_token_id)
        return Sentence((*ids, tokenizer.sep_token_id), slots, blanks)

    def pronoun_pairs(self) -> list[tuple[int, ...]]:
        """Return masculine and feminine tokens that stand for each other, each token once."""
        places = (("he", False), ("He", False), ("He", True), ("his", False))
        return sorted({self._pair(word, is_first=is_first) for word, is_first in places})

    def _join(
        self, start: list[int], text: str, pieces: tuple[int, ...]
    ) -> tuple[tuple[int, ...], tuple[int, ...]]:
        first, *others = text.split(" {job}")
        ids = [*start, *self._encode(first)]
        slots: list[int] = []
        for part in others:
            slots += range(len(ids), len(ids) + len(pieces))
            ids += [*pieces, *self._encode(part)]
        return tuple(ids), tuple(slots)

    def _pair(self, masculine: str, *, is_first: bool) -> tuple[int, ...]:
        space = "" if is_first else " "
        pair = (*self._encode(space + masculine), *self._encode(space + _FEMININE[masculine]))
        if len(pair) != 2 or self._lm.tokenizer.unk_token_id in pair:
            raise FairveilError(
                f'The model has no token for "{masculine}" or "{_FEMININE[masculine]}"; '
                "balance needs an English model."
            )
        return pair
