"""De-identify OpenAI's requests on their way to one upstream, and restore its replies."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack
from hashlib import sha256
from typing import Annotated, Any

import httpx2
import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from fairveil.errors import FairveilError
from fairveil.run.conversation import Conversation
from fairveil.run.replies import CompletionStream
from fairveil.service.shared import SharedDeidentifier

_Word = Annotated[str, msgspec.Meta(pattern="^[a-z0-9_]{1,24}$")]
_Name = Annotated[str, msgspec.Meta(pattern=r"^[\w.-]{1,128}$")]
_Tool = dict[_Word, _Name | dict[_Word, _Name]]
_ToolChoice = dict[_Word, _Name | dict[_Word, _Name | list[_Tool]]]
_NUMBERS = """temperature top_p top_k min_p n seed max_tokens max_completion_tokens top_logprobs
    frequency_penalty presence_penalty repetition_penalty dimensions""".split()
_WORDS = "reasoning_effort service_tier verbosity prompt_cache_retention encoding_format".split()
# Each field that a request may have. All that are not treated hold no free text.
_FIELDS: dict[str, Any] = {
    **dict.fromkeys(_NUMBERS, float),
    **dict.fromkeys(_WORDS, _Word),
    **dict.fromkeys(("stream", "store", "logprobs", "parallel_tool_calls"), bool),
    **dict.fromkeys(("stream_options", "prompt_cache_options"), dict[_Word, bool | _Word]),
    **dict.fromkeys(("messages", "tools", "functions"), list[dict[str, Any]]),
    **dict.fromkeys(("tool_choice", "function_call"), _Word | _ToolChoice),
    **dict.fromkeys(("response_format", "prediction"), dict[str, Any]),
    **dict.fromkeys(("stop", "input"), str | list[str]),
    **dict.fromkeys(("model", "user", "safety_identifier", "prompt_cache_key"), str),
    "logit_bias": dict[_Word, float],
    "metadata": dict[str, str],
    "modalities": list[Annotated[str, msgspec.Meta(pattern="^text$")]],
}
ModelRequest: Any = msgspec.defstruct(
    "ModelRequest", [(k, t | None, None) for k, t in _FIELDS.items()], forbid_unknown_fields=True
)
# They are read before and after the messages, so that a chat's beginning stays the same.
_FIRST = ("tools", "functions", "response_format", "stop")
_LAST = ("prediction",)
_CREDENTIALS = ("authorization", "api-key", "x-api-key", "openai-organization", "openai-project")
_PASSED_BACK = ("content-type", "retry-after", "www-authenticate", "openai-", "x-")
_MOST_CHATS, _MOST_CHARACTERS = 256, 16_000_000


class Proxy:
    def __init__(self, url: str, shared: SharedDeidentifier, timeout: float) -> None:
        self._url, self._shared, self._timeout = httpx2.URL(url), shared, timeout
        if self._url.scheme not in ("http", "https") or not self._url.host or self._url.userinfo:
            raise FairveilError("--upstream takes a base URL, such as http://127.0.0.1:8080/v1.")
        # Unlike a client, a transport keeps no cookies, follows no redirect and uses no proxy.
        self._transport = httpx2.AsyncHTTPTransport(limits=httpx2.Limits())
        # Recent chats and their sizes, by a digest of the caller and of all that they have read.
        self._chats: dict[bytes, tuple[Conversation, int]] = {}

    async def answer(self, request: Request, body: bytes, stack: AsyncExitStack) -> Response:
        """``stack`` is closed once the answer has been sent."""
        if request.scope["query_string"]:
            raise FairveilError("A query cannot be de-identified: leave it out.")
        route, chat, content = request.scope["path"].removeprefix("/v1"), None, None
        headers = {key: request.headers[key] for key in _CREDENTIALS if key in request.headers}
        if request.method == "POST":
            msgspec.json.decode(body, type=ModelRequest)
            content = {key: value for key, value in json.loads(body).items() if value is not None}
            needed = "input" if route == "/embeddings" else "messages"
            if content.keys() & {"input", "messages"} != {needed}:
                raise FairveilError(f"This route takes its text in {needed}.")
            content |= await asyncio.to_thread(self._treat_alone, content)
            chat = await self._treat_chat(content, headers, stack)
        url = self._url.copy_with(path=self._url.path.rstrip("/") + route)
        sent = httpx2.Request(request.method, url, headers=headers, json=content)
        sent.extensions["timeout"] = httpx2.Timeout(self._timeout).as_dict()
        reply = await self._transport.handle_async_request(sent)
        reply.request = sent
        stack.push_async_callback(reply.aclose)
        if 300 <= reply.status_code < 400:
            # The caller would follow it, with the original text.
            raise HTTPException(502, "The upstream redirects: give --upstream its final URL.")
        passed = {key: text for key, text in reply.headers.items() if key.startswith(_PASSED_BACK)}
        chat = chat if chat and chat.can_restore and reply.is_success else None
        if passed.get("content-type", "").startswith("text/event-stream"):
            return StreamingResponse(_events(reply, chat), reply.status_code, passed)
        answer = await reply.aread()
        if chat and route != "/embeddings":
            restored = await asyncio.to_thread(chat.restore, _parsed(answer))
            answer = json.dumps(restored).encode()
        return Response(answer, reply.status_code, passed)

    def _treat_alone(self, content: dict[str, Any]) -> dict[str, Any]:
        """Return the new values of the fields that no reply depends on."""
        new: dict[str, Any] = {}
        for key in content.keys() & {"user", "safety_identifier", "prompt_cache_key"}:
            new[key] = self._shared.key.derive("caller", [content[key]]).secret.hex()[:32]
        if metadata := content.get("metadata"):
            keys = self._shared.texts(list(metadata))
            values = self._shared.texts(list(metadata.values()), list(metadata))
            new["metadata"] = dict(zip(keys, values, strict=True))
        if texts := content.get("input"):
            safe = self._shared.texts([texts] if isinstance(texts, str) else texts)
            new["input"] = safe[0] if isinstance(texts, str) else safe
        return new

    async def _treat_chat(
        self, content: dict[str, Any], headers: dict[str, str], stack: AsyncExitStack
    ) -> Conversation:
        """Treat ``content`` in place. The result is the same whether or not the chat was kept.

        A request has its chat to itself, and that chat has read nothing but the request's own text.
        """
        first, last = ({k: content[k] for k in keys if k in content} for keys in (_FIRST, _LAST))
        parts = [first, *content.get("messages", ()), *filter(None, [last])]
        digest, digests, size = sha256(repr(headers).encode()), [], 0
        for part in parts:
            digest.update(encoded := msgspec.json.encode(part))
            digests.append(digest.digest())
            size += len(encoded)
        kept = next((key for key in reversed(digests) if key in self._chats), None)
        chat = self._chats.pop(kept)[0] if kept else self._shared.conversation()
        chat.hears_replies = False
        first, *safe = await asyncio.to_thread(chat.deidentify, parts)
        content |= first | (safe.pop() if last else {})
        if "messages" in content:
            content["messages"] = safe
            stack.callback(self._keep, digests[-1], chat, size)
        return chat

    def _keep(self, digest: bytes, chat: Conversation, size: int) -> None:
        chats = self._chats
        chats[digest] = chat, size
        while len(chats) > _MOST_CHATS or sum(n for _, n in chats.values()) > _MOST_CHARACTERS:
            del chats[next(iter(chats))]


async def _events(reply: httpx2.Response, chat: Conversation | None) -> AsyncIterator[str]:
    stream = CompletionStream(chat.stream) if chat else None
    try:
        async for event in httpx2.EventSource(reply):
            if stream and event.data.startswith("{"):
                yield _spelled(stream.feed(_parsed(event.data)))
            elif event.data:
                yield _spelled(stream.close() if stream else ()) + f"data: {event.data}\n\n"
        yield _spelled(stream.close() if stream else ())
    except (httpx2.HTTPError, HTTPException, FairveilError):
        # The status has been sent, so only an event can tell the caller.
        yield _spelled([{"error": {"message": "The upstream broke off its reply."}}])


def _spelled(chunks: Iterable[dict[str, Any]]) -> str:
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)


def _parsed(reply: str | bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(reply))
    except (TypeError, ValueError):
        raise HTTPException(502, "The upstream's reply is no JSON object.") from None
