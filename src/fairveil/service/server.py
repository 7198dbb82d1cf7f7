"""Listen, admit requests within the limits, and route them. No text is ever logged."""

import asyncio
import hmac
import os
import signal
import socket
import sys
import traceback
import warnings
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from contextvars import ContextVar
from ipaddress import ip_address
from typing import Any

import httpx2
import msgspec
import uvicorn
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send

from fairveil.errors import FairveilError
from fairveil.service import presidio
from fairveil.service.api import ServeOptions
from fairveil.service.proxy import Proxy
from fairveil.service.shared import SharedDeidentifier

_PROXIED = ("POST /v1/chat/completions", "POST /v1/embeddings", "GET /v1/models")
# So many requests can share a batch.
_THREADS = 32
_notices: ContextVar[list[str]] = ContextVar("notices")


class DeidentifyRequest(presidio.Strict):
    data: str | dict[str, Any] | list[Any]


def _deidentify(request: DeidentifyRequest, shared: SharedDeidentifier) -> dict[str, Any]:
    _notices.set([])
    return {"data": shared(request.data), "notices": _notices.get()}


ROUTES: dict[str, tuple[Any, Any]] = {
    "POST /analyze": (presidio.AnalyzeRequest, presidio.analyze),
    "POST /anonymize": (presidio.AnonymizeRequest, presidio.anonymize),
    "POST /deidentify": (DeidentifyRequest, _deidentify),
}


class Service:
    """An ASGI application."""

    def __init__(self, options: ServeOptions, shared: SharedDeidentifier, token: bytes) -> None:
        self._options, self._shared, self._token, self._admitted = options, shared, token, 0
        self._proxy = Proxy(options.upstream, shared, options.timeout) if options.upstream else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(self._options.timeout):
                await send(message)
            # A buffered stream never waits, so nothing else would see that its caller has gone.
            await asyncio.sleep(0)

        request = Request(scope, receive)
        async with AsyncExitStack() as stack:
            try:
                async with asyncio.timeout(self._options.timeout):
                    response = await self._answer(request, stack)
            except Exception as error:
                response = _refusal(error, scope["path"])
            try:
                await response(scope, receive, send_in_time)
            except Exception as error:
                _refusal(error, "")

    async def _answer(self, request: Request, stack: AsyncExitStack) -> Response:
        route = f"{request.method} {request.scope['path']}"
        if route in ("GET /health", "HEAD /health"):
            return PlainTextResponse("fairveil is up")
        if self._token and not self._has_token(request):
            raise HTTPException(401, "Give the service's token in the header X-Fairveil-Token.")
        if route == "GET /supportedentities":
            known = presidio.entities(self._shared, request.query_params.get("language", "en"))
            return _json(sorted({name for name, *_ in known}))
        if route not in ROUTES and not (self._proxy and route in _PROXIED):
            raise HTTPException(404, "There is no such route, and nothing was forwarded.")
        if self._admitted >= self._options.max_requests:
            raise HTTPException(429, "Too many requests at once: try again.", {"retry-after": "1"})
        self._admitted += 1
        stack.callback(lambda: setattr(self, "_admitted", self._admitted - 1))
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self._options.max_body:
                raise HTTPException(413, f"A body may have {self._options.max_body:,} bytes.")
        if self._proxy and route in _PROXIED:
            return await self._proxy.answer(request, bytes(body), stack)
        schema, answer = ROUTES[route]
        parsed = msgspec.json.decode(body, type=schema)
        response = _json(await asyncio.to_thread(answer, parsed, self._shared))
        if name := getattr(parsed, "correlation_id", None):
            response.headers["x-correlation-id"] = name
        return response

    def _has_token(self, request: Request) -> bool:
        """On the proxy's routes, Authorization is the upstream's. Elsewhere it may be Basic."""
        given = {request.headers.get("x-fairveil-token", "")}
        if not request.scope["path"].startswith("/v1/"):
            given.add(request.headers.get("authorization", "").partition(" ")[2])
        right = self._token, b64encode(b"fairveil:" + self._token)
        return any(hmac.compare_digest(a.encode("latin-1"), b) for a in given for b in right)


def _json(value: object, status: int = 200, headers: Any = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def _refusal(error: Exception, path: str) -> Response:
    status, message = 400, str(error)
    match error:
        case HTTPException():
            status, message = error.status_code, error.detail
        case FairveilError() | msgspec.ValidationError() if path == "/anonymize":
            status = 422
        case FairveilError() | msgspec.DecodeError() | ClientDisconnect():
            pass
        case RecursionError() | UnicodeError():
            message = "The body is nested too deeply, or is not valid UTF-8."
        case TimeoutError() | httpx2.TimeoutException():
            status, message = 504, "The answer took longer than the service's --timeout."
        case httpx2.HTTPError():
            status, message = 502, f"The upstream failed ({type(error).__name__})."
        case _:
            # The error's message may quote the request, so only its place is shown.
            status, message = 500, f"Internal error ({type(error).__name__}); please report it."
            print(*traceback.format_tb(error.__traceback__), message, sep="", file=sys.stderr)
    body = {"message": message, "type": "fairveil_error"} if path.startswith("/v1/") else message
    return _json({"error": body}, status, getattr(error, "headers", None))


def run_server(options: ServeOptions, settings: dict[str, Any]) -> None:
    try:
        file, variable = options.token_file, os.environ.get("FAIRVEIL_TOKEN", "")
        token = (file.read_bytes() if file else variable.encode()).strip()
        family, *_, address = socket.getaddrinfo(options.host, options.port)[0]
        if not token and (file or not (options.no_token or ip_address(address[0]).is_loopback)):
            raise FairveilError("Put a token in --token-file or FAIRVEIL_TOKEN, or add --no-token.")
        service = Service(options, shared := SharedDeidentifier(settings), token)
        # The first text loads the word lists and the model.
        shared.texts(["Ask Ada Lovelace, born on 10 December 1815."])
        listener = socket.create_server((options.host, options.port), family=family)
    except (OSError, OverflowError, httpx2.InvalidURL) as error:
        raise FairveilError(f"Cannot serve ({error}): check the address, port and files.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(service, lifespan="off", ws="none", log_level="critical")
    server = uvicorn.Server(config)
    # Once it has finished what it had begun, uvicorn passes the signal on to this handler.
    with suppress(ValueError):
        signal.signal(signal.SIGTERM, server.handle_exit)
    if shared.key.is_random:
        print("No key was given, so stand-ins differ between instances.", file=sys.stderr)
    host = f"[{options.host}]" if ":" in options.host else options.host
    print(f"Listening on http://{host}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    with listener, warnings.catch_warnings(action="always"), asyncio.Runner() as runner:
        # A notice may name a column, so it goes to its caller and never to the log.
        warnings.showwarning = lambda message, *_, **__: _notices.get([]).append(str(message))
        runner.get_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        runner.run(server.serve([listener]))
