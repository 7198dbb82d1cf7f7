"""The requests and answers of Presidio's analyzer and anonymizer."""

import hashlib
import math
import os
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import regex
from cryptography.hazmat.primitives import ciphers, padding
from msgspec import Meta, Struct

from fairveil.errors import FairveilError
from fairveil.kinds import KINDS
from fairveil.languages import CODES
from fairveil.limits import check_record_size
from fairveil.service.shared import SharedDeidentifier
from fairveil.text.document import Segment

# Presidio's names for our kinds. Of a kind's names, a value takes the first that its form fits.
_ENTITIES = [
    ("EMAIL_ADDRESS", "email", ".*"),
    ("PHONE_NUMBER", "phone", ".*"),
    ("IBAN_CODE", "iban", ".*"),
    ("CREDIT_CARD", "card", ".*"),
    ("US_BANK_NUMBER", "account", ".*"),
    ("IP_ADDRESS", "ip", ".*"),
    ("ORGANIZATION", "organisation", ".*"),
    *(("LOCATION", kind, ".*") for kind in ("address", "place")),
    *(("DATE_TIME", kind, ".*") for kind in ("birth_date", "date")),
    ("MAC_ADDRESS", "device_id", "[0-9A-F]{12}"),
    ("US_ITIN", "national_id", r"9\d\d[5-9]\d{5}"),
    ("US_SSN", "national_id", r"\d{9}"),
    ("UK_NHS", "national_id", r"\d{10}"),
    ("UK_NINO", "national_id", r"[A-Z]{2}\d{6}[A-D]"),
    ("ES_NIF", "national_id", r"\d{8}[A-Z]"),
    ("ES_NIE", "national_id", r"[XYZ]\d{7}[A-Z]"),
    ("IT_FISCAL_CODE", "national_id", r"[A-Z]{6}\d\d[A-Z]\w{7}"),
    ("US_PASSPORT", "national_id", r"\w\d{8}"),
    ("US_DRIVER_LICENSE", "national_id", r"[A-Z]{0,2}\d{4,14}"),
]
_NAMED_WHOLE = {kind for _, kind, form in _ENTITIES if form == ".*"}
_FLAGS = int(regex.IGNORECASE | regex.DOTALL | regex.MULTILINE)
# A caller's expression may backtrack without end, and compiling it spells out each repeat.
_REGEX_SECONDS, _MOST_REPEATS = 2, 100_000
_CONTEXT_WORDS, _CONTEXT_BOOST, _LEAST_BOOSTED = 5, 0.35, 0.4


class Strict(Struct, forbid_unknown_fields=True):
    """A field that we do not know is one that we cannot honour."""


class AdHocPattern(Strict):
    regex: Annotated[str, Meta(max_length=2000)]
    score: float
    name: str | None = None


class AdHocRecognizer(Strict):
    supported_entity: str
    supported_language: str | None = None
    name: str | None = None
    patterns: list[AdHocPattern] | None = None
    deny_list: list[str] | None = None
    version: str | None = None
    deny_list_score: float = 1.0
    context: list[str] | None = None


class AnalyzeRequest(Strict):
    text: str | list[str] = ""
    language: str = ""
    entities: list[str] | None = None
    score_threshold: float | None = None
    context: list[str] | None = None
    allow_list: list[str] | None = None
    allow_list_match: Literal["exact", "regex"] = "exact"
    regex_flags: Annotated[int, Meta(ge=0, lt=128)] = _FLAGS
    ad_hoc_recognizers: list[AdHocRecognizer] | None = None
    return_decision_process: bool | None = None
    trace: bool = False
    correlation_id: Annotated[str, Meta(pattern=r"^[!-~]{1,200}(?!\n)$")] | None = None


class Entity(Strict):
    entity_type: str
    start: Annotated[int, Meta(ge=0)]
    end: int
    score: float
    analysis_explanation: Any = None
    recognition_metadata: Any = None


class Replace(Strict, tag="replace"):
    new_value: str | None = None


class Redact(Strict, tag="redact"): ...


class Keep(Strict, tag="keep"): ...


class Mask(Strict, tag="mask"):
    masking_char: Annotated[str, Meta(max_length=1)]
    chars_to_mask: int
    from_end: bool


class Hash(Strict, tag="hash"):
    hash_type: Literal["sha256", "sha512"] = "sha256"
    salt: Annotated[str, Meta(min_length=16)] | None = None


class Encrypt(Strict, tag="encrypt"):
    key: str


class AnonymizeRequest(Strict):
    text: str
    analyzer_results: list[Entity]
    anonymizers: dict[str, Replace | Redact | Keep | Mask | Hash | Encrypt] | None = None


def entities(shared: SharedDeidentifier, language: str) -> list[tuple[str, str, str]]:
    """Return each entity with its kind and form. A kind that Presidio lacks has its own name."""
    if language not in CODES:
        raise FairveilError(f"The language must be one of {', '.join(CODES)}.")
    kinds = dict.fromkeys([*KINDS, *shared.config.kinds_sought])
    own = [(kind.upper(), kind, ".*") for kind in kinds if kind not in _NAMED_WHOLE]
    return [entity for entity in (*_ENTITIES, *own) if entity[1] in kinds]


def analyze(request: AnalyzeRequest, shared: SharedDeidentifier) -> Any:
    if not (request.text and request.language):
        raise FairveilError(f"No {'language' if request.text else 'text'} provided")
    if request.trace:
        raise FairveilError("No text is ever logged: leave out trace.")
    known, wanted = entities(shared, request.language), set(request.entities or ())
    own = request.ad_hoc_recognizers or []
    if any(each.supported_language not in (None, request.language) for each in own):
        raise FairveilError("An ad hoc recognizer is for another language: leave it out.")
    if unknown := wanted - {name for name, *_ in known} - {each.supported_entity for each in own}:
        raise FairveilError(f"{min(unknown):.40} cannot be found: see /supportedentities.")
    configured = shared.config.kinds_sought
    sought = [each for each in known if (each[0] in wanted if wanted else each[1] in configured)]
    texts = [request.text] if isinstance(request.text, str) else request.text
    # Context words count as a column's heading would.
    segments = [Segment(" ".join(request.context or ["text"]), text) for text in texts]
    kinds = frozenset(kind for _, kind, _ in sought)
    found = shared.spans(segments, kinds, request.language) if kinds else [[] for _ in texts]
    answers = []
    for text, spans in zip(texts, found, strict=True):
        results = []
        for span in spans:
            bare = regex.sub(r"\W", "", text[span.start : span.end]).upper()
            names = [n for n, k, form in sought if k == span.kind and regex.fullmatch(form, bare)]
            results += [Entity(n, span.start, span.end, span.score, span.kind) for n in names[:1]]
        try:
            for recognizer in (r for r in own if not wanted or r.supported_entity in wanted):
                results += _ad_hoc(recognizer, text, request)
            results = [each for each in results if _is_kept(each, text, request)]
        except (regex.error, TimeoutError, ValueError):
            raise FairveilError("A regular expression is not valid, or is too slow.") from None
        for each in results:
            reason = {"recognizer": each.analysis_explanation, "score": each.score}
            each.analysis_explanation = reason if request.return_decision_process else None
        answers.append(sorted(results, key=lambda each: (-each.score, each.start)))
    return answers[0] if isinstance(request.text, str) else answers


def _ad_hoc(recognizer: AdHocRecognizer, text: str, request: AnalyzeRequest) -> Iterator[Entity]:
    patterns = [(each.regex, each.score) for each in recognizer.patterns or ()]
    if denied := "|".join(map(regex.escape, recognizer.deny_list or ())):
        patterns.append((rf"(?<!\w)(?:{denied})(?!\w)", recognizer.deny_list_score))
    for pattern, score in patterns:
        for match in _matches(pattern, text, request):
            before = text[max(0, match.start() - 200) : match.start()].split()[-_CONTEXT_WORDS:]
            around = " ".join([*before, *(request.context or ())]).lower()
            is_cued = any(word.lower() in around for word in recognizer.context or ())
            own = min(1.0, max(_LEAST_BOOSTED, score + _CONTEXT_BOOST)) if is_cued else score
            if match[0]:
                yield Entity(recognizer.supported_entity, *match.span(), own, recognizer.name)


def _matches(pattern: str, text: str, request: AnalyzeRequest) -> Iterator[regex.Match[str]]:
    counts = [int(count) for count in regex.findall(r"\{(\d+)", pattern)]
    of_groups = [int(count) or 1 for count in regex.findall(r"\)\s*\{(\d+)", pattern)]
    if sum(counts) * math.prod(of_groups) > _MOST_REPEATS:
        raise TimeoutError
    return regex.finditer(pattern, text, request.regex_flags, timeout=_REGEX_SECONDS)


def _is_kept(entity: Entity, text: str, request: AnalyzeRequest) -> bool:
    written, allowed = text[entity.start : entity.end], request.allow_list or ()
    is_allowed: object = written in allowed
    if request.allow_list_match == "regex" and (pattern := "|".join(filter(None, allowed))):
        is_allowed = next(_matches(pattern, written, request), None)
    return not is_allowed and entity.score >= (request.score_threshold or 0)


def anonymize(request: AnonymizeRequest, shared: SharedDeidentifier) -> dict[str, Any]:
    text, operators = request.text, request.anonymizers or {}
    if not all(each.start <= each.end <= len(text) for each in request.analyzer_results):
        raise FairveilError(f"Invalid analyzer result: the text's length is {len(text)}.")
    settled = _settled(request.analyzer_results, text)
    pieces, items, position, length = [], [], 0, 0
    for entity, following in zip(settled, [*settled[1:], None], strict=False):
        operator = operators.get(entity.entity_type) or operators.get("DEFAULT") or Replace()
        new = _operated(operator, text[entity.start : entity.end], entity.entity_type)
        pieces += [text[position : entity.start], new]
        length += entity.start - position + len(new)
        check_record_size(length, "The answer")
        position = min(entity.end, following.start) if following else entity.end
        item = {"start": length - len(new), "end": length, "text": new, "score": entity.score}
        name = operator.__struct_config__.tag
        items.append({**item, "entity_type": entity.entity_type, "operator": name})
    return {"text": "".join(pieces) + text[position:], "items": items[::-1]}


def _settled(results: list[Entity], text: str) -> list[Entity]:
    """Join those of one type that overlap or that only blanks part. Drop those inside another."""
    joined: list[Entity] = []
    for each in sorted(results, key=lambda each: (each.entity_type, each.start)):
        last = joined[-1] if joined and joined[-1].entity_type == each.entity_type else None
        if last and (each.start < last.end or set(text[last.end : each.start]) == {" "}):
            last.end, last.score = max(last.end, each.end), max(last.score, each.score)
        else:
            joined.append(each)
    settled: list[Entity] = []
    for each in sorted(joined, key=lambda each: (each.start, -each.end, -each.score)):
        if not settled or each.end > settled[-1].end:
            settled.append(each)
    return settled


def _operated(operator: Strict, value: str, entity: str) -> str:
    match operator:
        case Replace(new_value):
            return new_value or f"<{entity}>"
        case Mask(character, count, from_end):
            count = max(0, min(count, len(value)))
            mask = character * count
            return value[: len(value) - count] + mask if from_end else mask + value[count:]
        case Hash(name, salt):
            salted = value.encode() + (salt.encode() if salt else os.urandom(32))
            return hashlib.new(name, salted).hexdigest()
        case Encrypt(key):
            if len(key.encode()) not in (16, 24, 32):
                raise FairveilError("Invalid input, key must be of length 128, 192 or 256 bits")
            start, padder = os.urandom(16), padding.PKCS7(128).padder()
            aes = ciphers.Cipher(ciphers.algorithms.AES(key.encode()), ciphers.modes.CBC(start))
            sealed = aes.encryptor().update(padder.update(value.encode()) + padder.finalize())
            return urlsafe_b64encode(start + sealed).decode()
    return value if isinstance(operator, Keep) else ""
