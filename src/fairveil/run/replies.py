"""Restore a reply as it arrives. Inside JSON, escapes are read and originals are escaped."""

import json
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any

from fairveil.errors import FairveilError
from fairveil.replace.replacements import StandInTable
from fairveil.run.messages import is_event, is_message
from fairveil.text.source_map import Encoded, Region, SourceMap
from fairveil.text.spans import Edit, apply_edits

_SYNTAX = re.compile(r'(?<!\\)\\++(?P<code>[nrt]|u[0-9a-fA-F]{4})|\\["\\/]|["{}\[\]\n]')
_WORD = re.compile(r"[^\W_]+")
_UNFINISHED_ESCAPE = re.compile(r"(?<!\\)\\++\w*+\Z")
_STREAMED = ("reasoning", "reasoning_content", "content", "refusal", "arguments", "input")

_Path = tuple[Any, ...]


class ReplyStream:
    """Restores one text. It holds back only what may be the start of a stand-in."""

    def __init__(
        self, table: StandInTable, lock: threading.RLock, on_close: Callable[[str], None]
    ) -> None:
        self._table, self._lock, self._on_close = table, lock, on_close
        self.chunks: list[str] = []
        self._held = ""
        # Where the held text begins: in how many brackets, in a string, and after one.
        self._state = 0, False, False

    def feed(self, chunk: str | None) -> str:
        """Return the restored text that ``chunk`` settles, which may be empty."""
        if not isinstance(chunk, str | None):
            raise FairveilError(f"A chunk must be a string, not {type(chunk).__name__}.")
        self.chunks.append(chunk or "")
        return self._settle(self._held + self.chunks[-1], is_final=False)

    def close(self, chunk: str = "") -> str:
        """Return the rest of the text, which ends with ``chunk``."""
        with self._lock:
            self._on_close("".join(self.chunks) + chunk)
            return self._settle(self._held + chunk, is_final=True)

    def _settle(self, text: str, *, is_final: bool) -> str:
        unfinished = None if is_final else _UNFINISHED_ESCAPE.search(text)
        with self._lock:
            view, _ = self._read(text[: unfinished.start()] if unfinished else text)
            edits, settled = self._table.edits(view.text, is_final=is_final)
            end = view.source_range(settled, settled + 1)[0]
            _, state = self._read(text[:end])
            edits = [self._as_json(text, edit) for edit in view.source_edits(edits)]
        self._held, self._state = text[end:], state
        return apply_edits(text[:end], edits)

    def _read(self, text: str) -> tuple[SourceMap, tuple[int, bool, bool]]:
        """Return the text with its escapes read, and the state at its end."""
        (depth, is_quoted, is_json), codes, strings, opened = self._state, [], [], 0
        for match in _SYNTAX.finditer(text):
            mark, code = match[0], match["code"]
            if code:
                # In "C:\tom" the backslash is no escape.
                word = _WORD.match(text, match.start("code"))
                if not (word and len(word[0]) > 1 and self._table.begins_phrase(word[0])):
                    codes.append(Encoded(*match.span(), json.loads(f'"\\{code}"')))
            elif is_quoted and len(mark) == 2:
                codes.append(Encoded(*match.span(), mark[1]))
            elif is_quoted and mark in '"\n':
                strings.append(Region(opened, match.start(), _escaped))
                is_quoted = False
            elif mark == '"' and depth:
                opened, is_quoted, is_json = match.end(), True, True
            elif not is_quoted and mark in "{[]}":
                depth = depth + 1 if mark in "{[" else max(0, depth - 1)
                is_json = is_json and depth > 0
        strings += [Region(opened, len(text), _escaped)] * is_quoted
        return SourceMap(text, codes, strings), (depth, is_quoted, is_json)

    def _as_json(self, text: str, edit: Edit) -> Edit:
        """A JSON number cannot begin with 0, so such an original becomes a string."""
        if re.fullmatch("0[0-9]+", edit.replacement) and text[edit.start] != "0":
            _, is_quoted, is_json = self._read(text[: edit.start])[1]
            if is_json and not is_quoted:
                return Edit(edit.start, edit.end, f'"{edit.replacement}"')
        return edit


class CompletionStream:
    """Restores the chunks of one of OpenAI's streamed completions, given as dicts."""

    def __init__(self, new_stream: Callable[[], ReplyStream]) -> None:
        self._new_stream = new_stream
        # For each choice, a stream for each path to a text.
        self._streams: dict[int, dict[_Path, ReplyStream]] = defaultdict(dict)
        self._frame: dict[str, Any] = {}

    def feed(self, chunk: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Restore ``chunk`` in place. Yield it, after chunks with the ends of finished texts."""
        self._frame = {key: value for key, value in chunk.items() if key != "usage"}
        for choice in chunk.get("choices") or ():
            index, is_last = choice.get("index", 0), choice.get("finish_reason")
            streams, delta = self._streams[index], choice.get("delta") or {}
            texts = dict(_texts(delta, ()))
            # A client takes the content for complete once a tool call begins.
            begun = {key for key in (*_STREAMED, "tool_calls", "function_call") if delta.get(key)}
            over = (p for p in streams if is_last or (begun and p[0] not in begun))
            yield from self._ends(index, [path for path in over if path not in texts])
            for path, holder in texts.items():
                stream = streams[path] = streams.get(path) or self._new_stream()
                holder[path[-1]] = stream.feed(holder[path[-1]])
                if is_last or (path[-1] == "arguments" and _is_whole_object(stream.chunks)):
                    holder[path[-1]] += streams.pop(path).close()
        yield chunk

    def close(self) -> Iterator[dict[str, Any]]:
        """Yield what is still held back, if a choice never said that it had finished."""
        for index, streams in self._streams.items():
            yield from self._ends(index, list(streams))

    def _ends(self, index: int, paths: list[_Path]) -> Iterator[dict[str, Any]]:
        for path in paths:
            delta: Any = self._streams[index].pop(path).close()
            if delta:
                for key in reversed(path):
                    delta = [{"index": key, **delta}] if isinstance(key, int) else {key: delta}
                choice = {"index": index, "delta": delta, "finish_reason": None}
                yield self._frame | {"choices": [choice]}


def restored_events(
    events: Iterable[Any], new_stream: Callable[[], ReplyStream], on_thinking: Callable[[str], Any]
) -> Iterator[Any]:
    """Restore Anthropic's events. Each block's reasoning stays, and goes to ``on_thinking``."""
    stream, thinking, last = new_stream(), "", None
    for event in events:
        if not is_event(event) or not is_message(delta := dict(event).get("delta") or {}):
            raise FairveilError("Give the raw events of messages.create(stream=True).")
        thinking += dict(delta).get("thinking") or ""
        if dict(event)["type"] == "content_block_stop":
            yield from [_with_text(last, stream.close())] if last else ()
            if thinking:
                on_thinking(thinking)
            stream, thinking, last = new_stream(), "", None
        elif text := dict(delta).get("text") or dict(delta).get("partial_json"):
            last = event = _with_text(event, stream.feed(text))
        yield event
    yield from [_with_text(last, stream.close())] if last else ()


def _with_text(event: Any, text: str) -> Any:
    delta = dict(event := deepcopy(event))["delta"]
    fields = delta if isinstance(delta, dict) else vars(delta)
    fields["text" if "text" in fields else "partial_json"] = text
    return event


def _texts(delta: dict[str, Any], path: _Path) -> Iterator[tuple[_Path, dict[str, Any]]]:
    """Yield the path to each piece of text, with the dict that holds it."""
    if not isinstance(delta, dict):
        raise FairveilError("A chunk's delta and tool calls must be dicts.")
    for key, value in delta.items():
        if key == "tool_calls" and isinstance(value, list):
            for number, call in enumerate(value):
                index = call.get("index", number) if isinstance(call, dict) else number
                yield from _texts(call, (*path, key, index))
        elif isinstance(value, dict):
            yield from _texts(value, (*path, key))
        elif key in _STREAMED and value:
            yield (*path, key), delta


def _is_whole_object(chunks: list[str]) -> bool:
    try:
        return chunks[-1].rstrip().endswith("}") and json.loads("".join(chunks)) is not None
    except ValueError:
        return False


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
