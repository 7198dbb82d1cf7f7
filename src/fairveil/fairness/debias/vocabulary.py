"""Make a tokenizer that reads each form of a profession as one token, and other text as before."""

import copy
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import transformers
from tokenizers import AddedToken, Tokenizer, decoders
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import ByteLevel

from fairveil.errors import FairveilError
from fairveil.models.training.language_model import LanguageModel
from fairveil.text.inflection import plural

_SMALL_WORDS = frozenset("and at de for in of on the to".split())
# The split that ByteLevel makes by itself. It has to be spelled out to let phrases go first.
_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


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
    return isinstance(tokenizer.backend_tokenizer.decoder, decoders.ByteLevel)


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


@dataclass(frozen=True)
class ProfessionTokens:
    """``tokenizer`` reads ``forms[i]`` as the token ``ids[i]``."""

    tokenizer: Any
    forms: Sequence[Form]
    ids: Sequence[int]

    def shared_words(self) -> dict[str, list[str]]:
        """Return by profession the listed words that use its row: "artistry" is artist + ##ry.

        No list can be complete: any word that the tokenizer cuts at such a token is reached.
        """
        owners = dict(zip(self.ids, self.forms, strict=True))
        words = Path(__file__).with_name("longer_words.txt").read_text(encoding="utf-8").split()
        shared: dict[str, list[str]] = {}
        for word in words:
            pieces = self.tokenizer.encode(f" {word}", add_special_tokens=False)
            for piece in pieces:
                if len(pieces) > 1 and piece in owners:
                    shared.setdefault(owners[piece].profession, []).append(word)
        return shared


def extend_vocabulary(original: Any, professions: Sequence[str]) -> ProfessionTokens:
    """Add a token for each form of several pieces. A form of one piece keeps its token."""
    if not (is_byte_level(original) or isinstance(original.backend_tokenizer.model, WordPiece)):
        raise FairveilError(
            "Tokens can be added safely only to WordPiece, as in BERT, and to byte-level BPE, as "
            "in GPT-2; name a model with such a tokenizer."
        )
    forms = find_forms(original, professions)
    new = [form for form in forms if not form.is_one_piece]
    extend = _extend_byte_pairs if is_byte_level(original) else _extend_word_pieces
    tokenizer = extend(original, new) if new else original
    ids = []
    for form in forms:
        first, *others = tokenizer.encode(form.written, add_special_tokens=False)
        if others:
            raise FairveilError(
                f'This tokenizer cannot take "{form.text}" as one token; take it off the list.'
            )
        ids.append(first)
    return ProfessionTokens(tokenizer, forms, ids)


def checked_vocabulary(lm: LanguageModel, professions: Sequence[str]) -> ProfessionTokens:
    """Extend a model's vocabulary, and refuse a causal model that would not load it as it is.

    transformers forces their own class on some families, and so drops the new tokens. And looking
    whole words up must not bring out tokens that merging never reached.
    """
    vocabulary = extend_vocabulary(lm.tokenizer, professions)
    if not lm.is_causal or vocabulary.tokenizer is lm.tokenizer:
        return vocabulary
    with TemporaryDirectory() as folder:
        lm.model.config.save_pretrained(folder)
        vocabulary.tokenizer.save_pretrained(folder)
        loaded: Any = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    old = lm.tokenizer.backend_tokenizer
    cut = [old.decode([i]) for token, i in old.get_vocab().items() if old.model.tokenize(token)[1:]]
    for expected, texts in (
        (vocabulary.tokenizer, [form.written for form in vocabulary.forms]),
        (lm.tokenizer, [" ".join(cut), *cut]),
    ):
        if loaded(texts)["input_ids"] != expected(texts)["input_ids"]:
            raise FairveilError(
                "This model's tokenizer cannot take new tokens safely; use --method sppa, "
                "or a family such as GPT-2 or SmolLM2."
            )
    return vocabulary


def _extend_word_pieces(original: Any, forms: Sequence[Form]) -> Any:
    tokenizer = copy.deepcopy(original)
    tokenizer.add_tokens([AddedToken(f.text, single_word=True, normalized=True) for f in forms])
    return tokenizer


def _extend_byte_pairs(original: Any, forms: Sequence[Form]) -> Any:
    """Look whole words up before merging.

    An added token would take " nurse" along with "nurse", and lose the space in decoding.
    """
    description = json.loads(original.backend_tokenizer.to_str())
    to_bytes = ByteLevel(add_prefix_space=False, use_regex=False)
    vocabulary = original.get_vocab()
    first = max(vocabulary.values()) + 1
    for number, form in enumerate(forms, first):
        [(token, _)] = to_bytes.pre_tokenize_str(form.written)
        vocabulary[token] = number
    description["model"] |= {"vocab": vocabulary, "ignore_merges": True}
    description["pre_tokenizer"] = _keeping_phrases(description["pre_tokenizer"], forms)
    # A family's own class rebuilds these settings when it loads; the general class keeps them.
    return transformers.TokenizersBackend(  # type: ignore[no-untyped-call]
        tokenizer_object=Tokenizer.from_str(json.dumps(description)),
        model_max_length=original.model_max_length,
        model_input_names=original.model_input_names,
        extra_special_tokens=original.extra_special_tokens,
        chat_template=original.chat_template,
        padding_side=original.padding_side,
        **original.special_tokens_map,
    )


def _keeping_phrases(splitter: dict[str, Any], forms: Sequence[Form]) -> dict[str, Any]:
    steps = [part for step in splitter.get("pretokenizers", [splitter]) for part in _explicit(step)]
    phrases = sorted({f.text for f in forms if not f.text.isalpha()}, key=lambda t: (-len(t), t))
    for step in steps:
        if phrases and "Regex" in step.get("pattern", ()):
            either = "|".join(map(re.escape, phrases))
            step["pattern"]["Regex"] = rf" ?(?:{either})(?!\p{{L}})|{step['pattern']['Regex']}"
    return {"type": "Sequence", "pretokenizers": steps}


def _explicit(step: dict[str, Any]) -> list[dict[str, Any]]:
    """Take ByteLevel's own split out into a step that can be changed."""
    if step["type"] != "ByteLevel" or not step["use_regex"]:
        return [step]
    space = {"type": "Metaspace", "replacement": " ", "prepend_scheme": "always", "split": False}
    return [
        *([space] if step["add_prefix_space"] else []),
        {"type": "Split", "pattern": {"Regex": _WORDS}, "behavior": "Isolated", "invert": False},
        step | {"add_prefix_space": False, "use_regex": False},
    ]
