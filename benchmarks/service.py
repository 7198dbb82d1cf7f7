"""Time the service: beside Presidio's analyzer, and as a proxy. It exits 1 if a target is missed.

Both analyzers run in one process behind uvicorn, and look for persons in the same sentences.
"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import httpx2
import psutil
import typer
from serving import serving, upstream

CLIENTS, TURNS = 16, 50
LEAST_RATIO, MOST_SHARE = 3, 0.2
PRESIDIO = """
import asyncio, socket, uvicorn
from presidio_analyzer import AnalyzerEngine
from starlette.requests import Request
from starlette.responses import JSONResponse

engine = AnalyzerEngine()

async def app(scope, receive, send):
    found = engine.analyze(**await Request(scope, receive).json())
    await JSONResponse([each.to_dict() for each in found])(scope, receive, send)

listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"Listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="error")).run([listener])
"""


def messages_of(data, count):
    """Three sentences of mail and web text make a message."""
    lines = (data / "uner-ewt/en_ewt-ud-dev.iob2").read_text("utf-8").splitlines()
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    return [" ".join(texts[at : at + 3]) for at in range(0, len(texts), 3)][:count]


def throughput(server, texts):
    """Return the requests for each second of the clock, and of the server's processor time."""
    # A plain client leaves the processor to the server.
    own = threading.local()

    def ask(text):
        own.http = getattr(own, "http", None) or HTTPConnection(server.url.removeprefix("http://"))
        body = {"text": text, "language": "en", "entities": ["PERSON"]}
        own.http.request("POST", "/analyze", json.dumps(body).encode())
        answer = own.http.getresponse()
        assert answer.status == 200
        return len(json.load(answer))

    with ThreadPoolExecutor(CLIENTS) as pool:
        assert sum(pool.map(ask, texts[:50]))
        process = psutil.Process(server.pid)
        clock, used = perf_counter(), sum(process.cpu_times()[:2])
        list(pool.map(ask, timed := texts[50:]))
        clock, used = perf_counter() - clock, sum(process.cpu_times()[:2]) - used
    return len(timed) / clock, len(timed) / used


def milliseconds(http, url, texts, key="one"):
    roles = ["user", "assistant"]
    messages = [{"role": roles[at % 2], "content": text} for at, text in enumerate(texts)]
    body, headers = {"model": "echo", "messages": messages}, {"authorization": key}
    started = perf_counter()
    http.post(f"{url}/chat/completions", json=body, headers=headers).raise_for_status()
    return 1000 * (perf_counter() - started)


def main(data: Path, presidio_python: str = sys.executable, requests: int = 660) -> None:
    texts, rates = messages_of(data, requests), {}
    with serving(command=(presidio_python, "-c", PRESIDIO)) as server:
        rates["Presidio"] = throughput(server, texts)
    print("| | Requests a second | For each CPU second | Added ms: median, 99% | Turn 50 / anew |")
    print("|---|---|---|---|---|")
    print("| Presidio | {:.0f} | {:.0f} | | |".format(*rates["Presidio"]), flush=True)
    for detector in "fast", "balanced":
        with (
            upstream() as echo,
            serving("--detector", detector, "--upstream", echo.url) as server,
            httpx2.Client(timeout=120) as http,
        ):
            own, proxy = throughput(server, texts), f"{server.url}/v1"
            added = [
                milliseconds(http, proxy, [text]) - milliseconds(http, echo.url, [text])
                for text in texts[:300]
            ]
            shares = []
            for start in range(0, 500, 100):
                chat = texts[start : start + 2 * TURNS - 1]
                milliseconds(http, proxy, chat[:-2])
                shares.append(
                    milliseconds(http, proxy, chat) / milliseconds(http, proxy, chat, "b")
                )
        ratios = [ours / theirs for ours, theirs in zip(own, rates["Presidio"], strict=True)]
        cells = [f"{rate:.0f} ({ratio:.1f} ×)" for rate, ratio in zip(own, ratios, strict=True)]
        cells += [
            f"{median(added):.0f}, {quantiles(added, n=100)[-1]:.0f}",
            f"{median(shares):.2f}",
        ]
        print(f"| `{detector}` | {' | '.join(cells)} |", flush=True)
    raise typer.Exit(ratios[0] < LEAST_RATIO or median(shares) > MOST_SHARE)


if __name__ == "__main__":
    typer.run(main)
