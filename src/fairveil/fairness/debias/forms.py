"""The ways in which a profession is written, as a tokenizer sees them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from tokenizers.decoders import ByteLevel

from fairveil.errors import FairveilError
from fairveil.text.inflection import plural

_SMALL_WORDS = frozenset("and at de for in of on the to".split())


@dataclass(frozen=True, slots=True)
class Form:
    """One spelling of a profession, and the ``pieces`` that the original tokenizer cuts it into.

    ``is_bare`` means that no space comes before it, which only a byte-level tokenizer can tell.
    """

    profession: str
    text: str
    pieces: tuple[int, ...]
    is_plural: bool
    is_capitalised: bool
    is_bare: bool

    @property
    def written(self) -> str:
        """The text, with its space if it has one."""
        return self.text if self.is_bare else f" {self.text}"

    @property
    def is_one_piece(self) -> bool:
        return len(self.pieces) == 1


def is_byte_level(tokenizer: Any) -> bool:
    """Tell the tokenizers of RoBERTa and GPT-2 from BERT's."""
    return isinstance(tokenizer.backend_tokenizer.decoder, ByteLevel)


def find_forms(tokenizer: Any, professions: Sequence[str]) -> list[Form]:
    """Return every form that ``tokenizer`` tells apart: singulars first, plainest first.

    Raise `FairveilError` for a profession that it cannot spell.
    """
    forms: dict[tuple[int, ...], Form] = {}
    for is_plural, profession in product((False, True), professions):
        # The tokenizer may take two professions for one, as it does "attaché" and "attache".
        if is_plural and profession not in {form.profession for form in forms.values()}:
            continue
        lower = plural(profession) if is_plural else profession
        for is_bare, text in product((False, True), _casings(lower)):
            written = text if is_bare else f" {text}"
            pieces = tuple(tokenizer.encode(written, add_special_tokens=False))
            if not pieces or tokenizer.unk_token_id in pieces:
                raise FairveilError(
                    f'The model\'s tokenizer cannot spell "{profession}"; take it off the list.'
                )
            form = Form(profession, text, pieces, is_plural, text != lower, is_bare)
            forms.setdefault(pieces, form)
    return list(forms.values())


def _casings(lower: str) -> Iterator[str]:
    yield lower
    yield lower.capitalize()
    yield re.sub(r"[^\s-]+", lambda w: w[0] if w[0] in _SMALL_WORDS else w[0].capitalize(), lower)
