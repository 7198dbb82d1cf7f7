"""A first pass over a batch of texts: their tokens, and what the tagger makes of them."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fairveil.detect.batch import Batch, Flags, Floats
from fairveil.detect.tagger.lexicon import Familiarity
from fairveil.detect.tagger.tagger import Tagger
from fairveil.text.code import Code, Stretch, find_code, machine_tokens
from fairveil.text.encoded import may_hold_base64
from fairveil.text.words import Tokens, tokenize

_UNBROKEN = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40,}")
_MOST_FORMS = 12_000
# More tokens than the tagger sees to either side of one.
_CONTEXT = 128


@dataclass(frozen=True, slots=True)
class Reading:
    """``tags`` and ``is_prose`` have a row for each token, ``familiarity`` for each form."""

    texts: list[Tokens]
    batch: Batch
    tags: Floats
    familiarity: Familiarity
    is_prose: Flags
    code: Sequence[Code] = ()

    def not_prose(self, text: int) -> list[int]:
        """Return the tokens of one text that are a program's syntax or a machine's."""
        first, stop = self.batch.bounds[text : text + 2].tolist()
        is_prose = self.is_prose[first:stop]
        return [] if is_prose.all() else np.flatnonzero(~is_prose).tolist()


def read(texts: Sequence[str], tagger: Tagger, *, settled: Collection[int] = ()) -> Reading:
    """Tag ``texts``. Those numbered in ``settled`` need no model's opinion."""
    tokenized = list(map(tokenize, texts))
    batch = Batch([tokens.forms for tokens in tokenized])
    is_prose = np.ones(len(batch), dtype=bool)
    for number in settled:
        is_prose[batch.bounds[number] : batch.bounds[number + 1]] = False
    code = list(map(find_code, texts))
    for tokens, own, offset in zip(tokenized, code, batch.bounds.tolist(), strict=False):
        for start, end in chain(own.syntax, machine_tokens(tokens.text), _scraps(tokens)):
            first, stop = bisect_left(tokens.starts, start), bisect_left(tokens.starts, end)
            is_prose[offset + first : offset + stop] = False
    familiarity = Familiarity.of(batch.folded, tagger.lexicon)
    return Reading(tokenized, batch, _tag(batch, tagger), familiarity, is_prose, code)


def _tag(batch: Batch, tagger: Tagger) -> Floats:
    """The tagger needs some 6 kB for each distinct word, so it reads many of them in parts."""
    if len(batch.forms) <= _MOST_FORMS:
        return tagger.tag(batch)
    parts = []
    for start in range(0, len(batch), _MOST_FORMS):
        low = max(0, start - _CONTEXT)
        tags = tagger.tag(batch.part(low, start + _MOST_FORMS + _CONTEXT))
        parts.append(tags[start - low :][:_MOST_FORMS])
    return np.concatenate(parts)


def _scraps(tokens: Tokens) -> Iterator[Stretch]:
    """Base64 falls into scraps that look like short names. Glued words do not."""
    for match in _UNBROKEN.finditer(tokens.text) if may_hold_base64(tokens.text) else ():
        first, stop = (bisect_left(tokens.starts, at) for at in match.span())
        if len(match[0]) < 3 * (stop - first):
            yield match.span()
