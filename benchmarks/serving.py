"""A server in a process of its own, and an upstream on loopback that records what it is sent."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "one key for all the instances"


@contextmanager
def serving(
    *flags, command=(sys.executable, "-m", "fairveil", "serve", "--port", "0"), **variables
):
    """Give the process, with its ``url``. Once it has ended, ``log`` has all that it printed."""
    process = subprocess.Popen(
        [*command, *map(str, flags)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"FAIRVEIL_KEY": KEY} | variables,
    )
    try:
        process.log = ""
        while not (address := re.search(r"Listening on (\S+)", process.log)):
            line = process.stdout.readline()
            assert line, process.log
            process.log += line
        process.url = address[1]
        yield process
    finally:
        process.terminate()
        process.log += process.communicate()[0]


class _Handler(BaseHTTPRequestHandler):
    """Says the last message again. The request's model chooses how, or how it fails."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.server.seen.append((self.path, dict(self.headers), None))
        self.answer(200, {"object": "list", "data": [{"id": "echo", "object": "model"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.seen.append((self.path, dict(self.headers), body))
        model = str(body.get("model"))
        if self.path.endswith("/embeddings"):
            return self.answer(200, {"data": [{"index": 0, "embedding": [0.5]}]})
        if re.fullmatch("[345][0-9][0-9]", model):
            error = {"error": {"message": "Upstream says no."}}
            return self.answer(int(model), error, {"retry-after": "7", "location": "/moved"})
        if model == "slow":
            time.sleep(2)
        if model == "garbage":
            return self.answer(200, "no object")
        text = str((body["messages"] or [{}])[-1].get("content"))
        texts = [json.dumps({"note": f"Hi,\n{text}"}), json.dumps({"again": text})]
        if body.get("stream"):
            return self.stream(model, f"You said: {text}", texts if model == "tools" else [])
        message = {"role": "assistant", "content": f"You said: {text}"}
        if model == "tools":
            message["tool_calls"] = [_call(at, each) for at, each in enumerate(texts)]
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return self.answer(200, {"id": "c1", "object": "chat.completion", "choices": [choice]})

    def answer(self, status, body, headers=None):
        encoded = json.dumps(body).encode()
        self.begin(status, "application/json", {"content-length": len(encoded), **(headers or {})})
        self.wfile.write(encoded)

    def begin(self, status, type, headers):
        self.send_response(status)
        for name, value in {"content-type": type, "set-cookie": "caller=1", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self, model, content, arguments):
        self.begin(200, "text/event-stream", {"transfer-encoding": "chunked"})
        deltas = [{"role": "assistant", "content": None}]
        deltas += [{"content": piece} for piece in _pieces(content)]
        for at, text in enumerate(arguments):
            deltas.append({"tool_calls": [{"index": at, **_call(at, "")}]})
            calls = ({"index": at, "function": {"arguments": piece}} for piece in _pieces(text))
            deltas += [{"tool_calls": [call]} for call in calls]
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
        frame = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": model}
        events = [*(json.dumps({**frame, "choices": [choice]}) for choice in choices), "[DONE]"]
        for event in events[:5] if model == "broken" else events:
            data = f"data: {event}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.close_connection = model == "broken"
        self.wfile.write(b"" if model == "broken" else b"0\r\n\r\n")


def _call(at, arguments):
    function = {"name": "save", "arguments": arguments}
    return {"id": f"call_{at}", "type": "function", "function": function}


def _pieces(text):
    return [text[at : at + 3] for at in range(0, len(text), 3)]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def upstream():
    """Give a server with its ``url``, and in ``seen`` each request's path, headers and body."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
