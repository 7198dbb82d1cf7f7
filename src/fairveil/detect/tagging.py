"""Tokenize a batch of texts, and run the tagger over it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import regex

from fairveil.detect.batch import Batch, Flags, Floats
from fairveil.detect.entity_types import ENTITY_TYPES
from fairveil.detect.tagged_text import Usage
from fairveil.detect.tagger.lexicon import Lexicon, WordFrequencies
from fairveil.detect.tagger.tagger import OUTPUTS, Tagger
from fairveil.text.code import Code, Stretch, find_code, machine_tokens
from fairveil.text.encoded import may_hold_base64
from fairveil.text.spans import PERSON
from fairveil.text.words import Tokens, fold, tokenize

Scores = dict[str, Floats]
"""Each token's probability of being part of each kind."""

_UNBROKEN = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40,}")
_MOST_FORMS = 12_000
# More tokens than the tagger sees to either side of one.
_CONTEXT = 128
# As in Slack or Teams. A handle with a digit is a login, and no name.
_MENTION = regex.compile(r"(?<![\w@./])@(?![\w.]{0,40}\d)(?=(\p{L}\p{Ll}+)( \p{Lu}\p{Ll})?)")
_LINE_TO_WRITE_ON = regex.compile("_{3,}")
_EMPHASIS = regex.compile(r"(?<!\w)(__?)(?=[^_\n]{0,200}?\p{Lu}\p{Ll})[^_\n]{2,200}+(?<! )\1(?!\w)")
# No program assigns two words without quotes: "CN=John Smith".
_ASSIGNED = regex.compile(r"(?<=\w)=(?=\p{Lu}\p{Ll}+,? \p{Lu}(?:\p{Ll}++(?![=(])|\. ))")


@dataclass(frozen=True)
class TaggedBatch:
    """``tags`` and the flags have a row for each token, ``frequencies`` for each form.

    ``leads`` has, by the number of a text, the label or question that the models read before it.
    """

    texts: list[Tokens]
    batch: Batch
    tags: Floats
    frequencies: WordFrequencies
    is_prose: Flags
    is_settled: Flags
    code: Sequence[Code]
    leads: Mapping[int, Tokens]

    @property
    def scores(self) -> Scores:
        return dict(zip(ENTITY_TYPES, self.tags.T, strict=False))

    def lead_at(self, token: int) -> list[str]:
        """Spell the lead of the text that ``token`` opens, if it opens one that has a lead."""
        lead = self.leads.get(self.batch.text_of(token))
        return lead.passage(lead.forms) if lead and token == self.batch.first[token] else []

    @cached_property
    def usage(self) -> list[int]:
        """The `Usage` of each form."""
        of = self.frequencies
        chosen = [Usage.FREQUENT, Usage.ORDINARY, Usage.UNKNOWN]
        usage = np.select([of.is_frequent, of.is_ordinary, of.is_unknown], chosen, Usage.PROPER)
        return list(usage.tolist())


def tag_texts(
    texts: Sequence[str],
    tagger: Tagger,
    *,
    settled: Collection[int] = (),
    leads: Sequence[str] = (),
) -> TaggedBatch:
    """Tag ``texts``. Those numbered in ``settled`` need no model's opinion."""
    tokenized = list(map(tokenize, texts))
    batch = Batch.of(tokenized)
    is_prose = np.ones(len(batch), dtype=bool)
    for number in settled:
        is_prose[batch.bounds[number] : batch.bounds[number + 1]] = False
    is_settled = ~is_prose
    code = list(map(find_code, texts))
    for tokens, own, offset in zip(tokenized, code, batch.bounds.tolist(), strict=False):
        for start, end in chain(own.syntax, machine_tokens(tokens.text), _base64_runs(tokens)):
            first, stop = bisect_left(tokens.starts, start), bisect_left(tokens.starts, end)
            is_prose[offset + first : offset + stop] = False
    frequencies = WordFrequencies.of(batch.folded, tagger.lexicon)
    tags = _tag(batch, tagger)
    known = {lead: tokenize(lead) for lead in set(leads)}
    led = {number: known[lead] for number, lead in enumerate(leads) if lead and tokenized[number]}
    _retag_openings(tags, batch, tokenized, led, tagger)
    return TaggedBatch(tokenized, batch, tags, frequencies, is_prose, is_settled, code, led)


def _retag_openings(
    tags: Floats, batch: Batch, texts: list[Tokens], leads: Mapping[int, Tokens], tagger: Tagger
) -> None:
    """Tag again, after its lead, as much of each text as can see that lead."""
    if not leads:
        return
    forms = [lead.forms + texts[n].forms[: 2 * tagger.reach] for n, lead in leads.items()]
    # Where each token stands in the batch, or -1 for a lead's.
    numbers: list[int] = []
    for (number, lead), own in zip(leads.items(), forms, strict=True):
        first = int(batch.bounds[number])
        numbers += [*[-1] * len(lead), *range(first, first + len(own) - len(lead))]
    places = np.array(numbers)
    is_joined = batch.is_joined[places]
    is_joined[places < 0] = Batch.of(list(leads.values())).is_joined
    is_kept = (places >= 0) & (places - batch.first[places] < tagger.reach)
    tags[places[is_kept]] = _tag(Batch(forms, is_joined), tagger)[is_kept]


def score_values(values: Sequence[str], tagger: Tagger) -> dict[str, Floats]:
    """Return the mean score of each value's words for each label, and for "any" word a person's."""
    words = [[form for form in tokenize(each).forms if form.isalpha()] or ["-"] for each in values]
    batch = Batch(words, np.zeros(sum(map(len, words)), bool))
    if not values:
        return defaultdict(lambda: np.zeros(0, np.float32))
    tags, starts = _tag(batch, tagger), batch.bounds[:-1]
    means = np.add.reduceat(tags, starts) / np.diff(batch.bounds)[:, None]
    best = np.maximum.reduceat(tags[:, OUTPUTS.index(PERSON)], starts)
    return {**dict(zip(OUTPUTS, means.T, strict=True)), "any": best}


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


def _base64_runs(tokens: Tokens) -> Iterator[Stretch]:
    """Base64 splits into tokens that look like short names. Glued words do not."""
    for match in _UNBROKEN.finditer(tokens.text) if may_hold_base64(tokens.text) else ():
        first, stop = (bisect_left(tokens.starts, at) for at in match.span())
        if len(match[0]) < 3 * (stop - first):
            yield match.span()


def without_markup(text: str, lexicon: Lexicon) -> str:
    """Blank the signs that would make a model take a name for a handle or for code."""

    def at_sign(mention: regex.Match[str]) -> str:
        is_full_name = mention[2] and mention[1].istitle()
        is_given_name = WordFrequencies.of([fold(mention[1])], lexicon).is_given_name[0]
        return " " if is_full_name or is_given_name else "@"

    if "@" in text:
        text = _MENTION.sub(at_sign, text)
    if "_" in text:
        text = _LINE_TO_WRITE_ON.sub(lambda line: ";".ljust(len(line[0])), text)
        text = _EMPHASIS.sub(lambda stressed: stressed[0].replace("_", " "), text)
    return _ASSIGNED.sub(" ", text) if "=" in text else text
