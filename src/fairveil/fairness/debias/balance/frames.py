"""Short sentences with a place for a profession, and the frozen model's output for them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from pathlib import Path

import torch
from torch import Tensor

from fairveil.errors import FairveilError
from fairveil.fairness.debias.rows import embeddings
from fairveil.models.training.language_model import LanguageModel
from fairveil.models.training.loop import chunks
from fairveil.text.inflection import article

_TABLES = tomllib.loads(Path(__file__).with_name("frames.toml").read_text("utf-8"))
_BLANK = re.compile(r"\[(\w+)\]")
_FEMININE = {"he": "she", "He": "She", "his": "her", "him": "her"}
_TOKENS_AT_ONCE = 1024


@dataclass(frozen=True, slots=True)
class Frames:
    """The frames for one grammatical number. frames.toml says what each kind is for."""

    referring: list[str]
    ambiguous: list[str]
    holding: list[str]
    resembling: list[str]


@dataclass(frozen=True, slots=True)
class EncodedFrame:
    """Token ``ids``, with the profession at ``slots``. The model is read at ``blanks``.

    ``pronouns`` are the masculine and feminine token for the first blank, if it is a pronoun.
    """

    ids: tuple[int, ...]
    slots: tuple[int, ...]
    blanks: tuple[int, ...]
    pronouns: tuple[int, ...] = ()


def load_frames(*, is_causal: bool, is_plural: bool) -> Frames:
    tables = _TABLES["causal" if is_causal else "masked"]
    return Frames(**tables["plural" if is_plural else "singular"])


def introductions(before: str) -> list[str]:
    """Return sentences whose blank is a profession, a man's and then the same woman's in turn.

    ``before`` is the article, or empty for a plural.
    """
    table = _TABLES["introductions"]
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

    def fill(self, frame: str, word: str, pieces: tuple[int, ...]) -> EncodedFrame:
        """Put ``pieces`` into the frame, after the article that suits ``word``."""
        sentence = self.encode(frame.replace("{a}", article(word)), pieces)
        if (pronoun := _BLANK.findall(frame)[0]) in _FEMININE:
            return replace(sentence, pronouns=self._pair(pronoun, is_first=frame[0] == "["))
        return sentence

    def encode(self, frame: str, pieces: tuple[int, ...] = ()) -> EncodedFrame:
        tokenizer = self._lm.tokenizer
        if self._lm.is_causal:
            ids, slots = self._join(self._lm.start_ids, frame.partition(" [")[0], pieces)
            return EncodedFrame(ids, slots, (len(ids) - 1,))
        text = _BLANK.sub(tokenizer.mask_token, frame)
        ids, slots = self._join([tokenizer.cls_token_id], text, pieces)
        blanks = tuple(at for at, token in enumerate(ids) if token == tokenizer.mask_token_id)
        return EncodedFrame((*ids, tokenizer.sep_token_id), slots, blanks)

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


@dataclass(frozen=True, slots=True)
class FrameOutput:
    """The model's output for a sentence.

    ``log_probabilities`` has shape (blanks, vocabulary). ``context`` has the last hidden states of
    all tokens but the profession's, so that it compares between spellings of unequal length.
    """

    log_probabilities: Tensor
    context: Tensor


class FrameRunner:
    """Runs a frozen model. ``tokens`` counts every token that has gone through it.

    ``on_work`` takes the number of sentences in each batch that is differentiated.
    """

    def __init__(self, lm: LanguageModel, on_work: Callable[[int], None]) -> None:
        lm.model.requires_grad_(False)
        self._lm = lm
        self.table = embeddings(lm)
        self.encoder = FrameEncoder(lm)
        self.row_length = float(self.table.norm(dim=1).median())
        self._on_work = on_work
        self.tokens = 0

    def read(self, sentences: Sequence[EncodedFrame]) -> list[FrameOutput]:
        """Read with the model's own rows."""
        outputs: dict[int, FrameOutput] = {}
        for batch in _batches(sentences):
            outputs.update(zip(batch, self._forward([sentences[i] for i in batch]), strict=True))
        return [outputs[index] for index in range(len(sentences))]

    def differentiate(
        self,
        sentences: Sequence[EncodedFrame],
        rows: Tensor,
        measure: Callable[[int, FrameOutput], Tensor],
    ) -> tuple[Tensor, Tensor]:
        """Read sentence i with ``rows[i]`` in its slots, and measure it.

        Return the measures, and each one's gradient with respect to its row. One backward pass
        gives them all, because every sentence has its own copy of the row.
        """
        values, gradients = rows.new_empty(len(rows)), torch.empty_like(rows)
        for batch in _batches(sentences):
            with torch.enable_grad():
                trial = rows[batch].requires_grad_()
                outputs = self._forward([sentences[index] for index in batch], trial)
                measured = torch.stack(list(map(measure, batch, outputs)))
                [gradients[batch]] = torch.autograd.grad(measured.sum(), trial)
            values[batch] = measured.detach()
            self._on_work(len(batch))
        return values, gradients

    def _forward(
        self, sentences: Sequence[EncodedFrame], rows: Tensor | None = None
    ) -> list[FrameOutput]:
        ids = torch.tensor([sentence.ids for sentence in sentences], device=self.table.device)
        self.tokens += ids.numel()
        is_slot, is_blank = (torch.zeros_like(ids, dtype=torch.bool) for _ in range(2))
        for at, sentence in enumerate(sentences):
            is_slot[at, list(sentence.slots)] = is_blank[at, list(sentence.blanks)] = True
        inputs = self.table[ids]
        if rows is not None:
            inputs = torch.where(is_slot[..., None], rows[:, None], inputs)
        hidden = self._lm.hidden_states(inputs_embeds=inputs)
        features = self._lm.features(hidden[is_blank])
        predictions = self._lm.model.get_output_embeddings()(features).log_softmax(-1)
        by_sentence = predictions.split([len(sentence.blanks) for sentence in sentences])
        return [
            FrameOutput(own, states[~marks])
            for own, states, marks in zip(by_sentence, hidden, is_slot, strict=True)
        ]


def _batches(sentences: Sequence[EncodedFrame]) -> Iterator[list[int]]:
    """Batch sentences of equal length, so that nothing is spent on padding."""
    by_length = defaultdict(list)
    for index, sentence in enumerate(sentences):
        by_length[len(sentence.ids)].append(index)
    for length, indices in by_length.items():
        yield from chunks(indices, max(1, _TOKENS_AT_ONCE // length))
