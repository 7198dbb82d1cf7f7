"""Load the proxy with clients that hang up and an upstream that fails.

Every reply must be its own caller's text. It exits 1 if one is not, or if the memory grows.
"""

import json
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from random import Random
from time import monotonic, sleep

import httpx2
import psutil
import typer
from serving import serving, upstream

from fairveil.languages import language

MODELS = ["echo"] * 6 + ["tools", "503", "broken", "slow"]
MOST_GROWTH = 1.05


def outcome(http, body, hangs_up):
    """Return how the request ended, and the reply's text if it came whole."""
    with http.stream(
        "POST", "/v1/chat/completions", json=body, timeout=1 if hangs_up else 120
    ) as r:
        if r.status_code != 200:
            return str(r.status_code), None
        if not body["stream"]:
            return "whole", json.loads(r.read())["choices"][0]["message"]["content"]
        text = ""
        for event in httpx2.EventSource(r):
            if hangs_up or event.data == "[DONE]":
                return ("hung up", None) if hangs_up else ("whole", text)
            for choice in json.loads(event.data).get("choices", ()):
                text += choice["delta"].get("content") or ""
        return "broke off", None


def client(url, number, until):
    """All clients share one API key and one system prompt."""
    draw, counts, messages = Random(number), Counter(), []
    pools = [language("en").pool(kind) for kind in ("female", "family")]
    with httpx2.Client(base_url=url, headers={"authorization": "Bearer shared"}) as http:
        while monotonic() < until:
            if not 0 < len(messages) < 10:
                messages = [{"role": "system", "content": "You work for Ingrid Solheim."}]
            name, account = " ".join(map(draw.choice, pools)), draw.randrange(10**7, 10**8)
            text = f"This is {name}, and my account number is {account}."
            asked = [*messages, {"role": "user", "content": text}]
            body = {"model": draw.choice(MODELS), "messages": asked, "stream": draw.random() < 0.5}
            try:
                ending, reply = outcome(http, body, draw.random() < 0.1)
            except httpx2.TimeoutException:
                ending, reply = "hung up", None
            counts[ending if reply in (None, f"You said: {text}") else "WRONG"] += 1
            if reply:
                messages = [*asked, {"role": "assistant", "content": reply}]
    return counts


def main(seconds: int = 300, clients: int = 32) -> None:
    with upstream() as echo, serving("--detector", "fast", "--upstream", echo.url) as server:
        echo.seen, until, sizes = deque(maxlen=1), monotonic() + seconds, []
        with ThreadPoolExecutor(clients) as pool:
            running = [pool.submit(client, server.url, number, until) for number in range(clients)]
            for _ in range(10):
                sleep(seconds / 10)
                sizes.append(psutil.Process(server.pid).memory_info().rss >> 20)
        counts = sum((each.result() for each in running), Counter())
    print(f"Requests: {dict(counts)}\nMB after each tenth of the time: {sizes}\nLog: {server.log}")
    raise typer.Exit(bool(counts["WRONG"] or counts["500"]) or sizes[-1] > MOST_GROWTH * sizes[4])


if __name__ == "__main__":
    typer.run(main)
