"""The texts in OpenAI's and Anthropic's messages, as dicts or as their clients' objects."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from fairveil.detect.tagger.lexicon import WordFrequencies
from fairveil.detect.tagger.weights import load_weights
from fairveil.errors import FairveilError
from fairveil.text.document import Segment

PROSE, THINKING = "text", "thinking"
"""The columns of a message's own words, and of the reasoning that a provider has signed."""

# The message itself has the key "".
_TEXTS = {"", "content", "text", "refusal", "reasoning", "reasoning_content", "system", "stop"}
_DATA = {"arguments", "input", "parsed", "parsed_arguments"}
_NESTED = {"", "content", "system", "choices", "message", "prediction", "tool_calls", "function"}
_NESTED |= {"function_call", "custom", "caller", "cache_control", "prompt_cache_breakpoint"}
# What the API or the application wrote, and must find again.
_KEPT = {"role", "type", "name", "id", "tool_call_id", "tool_use_id", "tool_id", "toolset_name"}
_KEPT |= {"index", "is_error", "status", "signature", "mode", "ttl"}
_DEFINITIONS = {"tools", "functions", "response_format"}
_KEPT_IN_DEFINITIONS = {"name", "type", "required", "format", "syntax", "$ref", "$schema"}
_VALUES_IN_DEFINITIONS = {"default", "const", "enum", "examples"}
_PARTS_OF_SCHEMA = {"items", "anyOf", "oneOf", "allOf"}
_EVENT = re.compile(r"(?:message|content_block)_(?:start|delta|stop)|ping|error")
_KEY = re.compile(r"[^\s@]*")
_IDENTIFIER = re.compile(r"[\w.:+/=|-]+")
# Out of context, a detector would take "celsius" for a name.
_CONSTANT = re.compile("[a-z_-]+|[A-Z_]+")

Change = Callable[[Segment], str]


def is_message(value: Any) -> bool:
    """Tell whether ``value`` is a mapping or a pydantic object."""
    return isinstance(value, Mapping) or hasattr(value, "model_copy")


def is_chunk(value: Any) -> bool:
    """Tell a chunk of a streamed completion from a whole one."""
    fields = dict(value) if is_message(value) else {}
    choices = fields.get("choices") or []
    if not (isinstance(choices, list | tuple) and all(map(is_message, choices))):
        raise FairveilError("A completion's choices must be a list of dicts.")
    is_whole = fields.get("object") == "chat.completion" or "choices" not in fields
    return not (is_whole or any("message" in dict(each) for each in choices))


def is_event(value: Any) -> bool:
    """Tell whether ``value`` is one of the events of Anthropic's streams."""
    return is_message(value) and _EVENT.fullmatch(str(dict(value).get("type"))) is not None


def segments_of(message: Any) -> list[Segment]:
    segments: list[Segment] = []
    changed(message, lambda segment: segments.append(segment) or segment.text)  # type: ignore[func-returns-value]
    return segments


def changed(value: Any, change: Change, *, is_strict: bool = True, key: str = "") -> Any:
    """Return a copy of a message, or of a list of them, with each text passed through ``change``.

    If ``is_strict``, what is not known to be text or protocol raises `FairveilError`.
    """
    if value is None or value in ("", [], {}):
        return value
    if key in _DEFINITIONS:
        return _changed_definition(value, change, key)
    if isinstance(value, str) and (key in _TEXTS or key in _DATA or key == THINKING):
        return change(Segment(PROSE if key in _TEXTS else key, value))
    if key in _DATA and hasattr(value, "model_dump_json"):
        return value.model_validate_json(change(Segment(key, value.model_dump_json())))
    if key in _DATA:
        written = json.dumps({key: value}, ensure_ascii=False, default=str)
        return json.loads(change(Segment(key, written)))[key]
    if isinstance(value, list | tuple) and (key in _NESTED or key in _TEXTS):
        return [changed(each, change, is_strict=is_strict, key=key) for each in value]
    if key in _NESTED and is_message(value):
        fields = dict(value)
        if fields.get("type") == "redacted_thinking" and fields.keys() <= {"type", "data"}:
            return value
        # A participant has a name, in which the API allows no blank. So has a tool.
        is_named = fields.get("role") not in (None, "function", "tool") and fields.get("name")
        new = {
            name: changed(each, change, is_strict=is_strict, key=name or "?")
            for name, each in fields.items()
            if not (is_named and name == "name")
        }
        if is_named:
            words = str(fields["name"]).replace("_", " ")
            speaker = Segment("speaker", words, "full" if fields["role"] == "user" else None)
            is_login = fields["role"] == "user" and re.search(r"\d", words)
            safe = change(Segment("username", str(fields["name"])) if is_login else speaker)
            new["name"] = fields["name"] if safe == words else "_".join(safe.split())
        if isinstance(value, Mapping):
            return new
        # A client sends only the fields that were set.
        return value.model_copy(update={k: v for k, v in new.items() if v != fields[k]})
    if is_strict and not (key in _KEPT and _IDENTIFIER.fullmatch(str(value))):
        if not key:
            raise FairveilError("A message must be a string or a dict, and a chat a list of dicts.")
        raise FairveilError(f"A message's {key!s:.40} cannot be de-identified: leave it out.")
    return value


def _changed_definition(value: Any, change: Change, key: str, owner: str = "") -> Any:
    """Descriptions and sample values may name someone. A model needs the rest as it is."""
    if key in _VALUES_IN_DEFINITIONS and owner != "properties":
        # They are read as the arguments that they may become, so the parameter's name labels them.
        if key == "enum" and isinstance(value, list) and all(map(_is_plain_word, value)):
            return value
        [new] = changed({owner: value}, change, key="arguments").values()
        return new
    if isinstance(value, Mapping):
        owner = owner if key in _PARTS_OF_SCHEMA else key
        keys = _changed_definition(list(value), change, "required")
        values = (_changed_definition(each, change, name, owner) for name, each in value.items())
        return dict(zip(keys, values, strict=True))
    if isinstance(value, list | tuple):
        return [_changed_definition(each, change, key, owner) for each in value]
    protocol = _KEY if key in _KEPT_IN_DEFINITIONS else _CONSTANT
    is_text = isinstance(value, str) and not protocol.fullmatch(value)
    return change(Segment("definition", value)) if is_text else value


def _is_plain_word(value: Any) -> bool:
    """A choice of "home" or "work" holds no address, whatever its parameter is called."""
    words = re.split("[_-]", str(value).lower()) if _CONSTANT.fullmatch(str(value)) else []
    return bool(words and WordFrequencies.of(words, load_weights().lexicon).is_frequent.all())
