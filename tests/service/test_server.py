"""Access, limits, stopping, and the route of our own."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

import fairveil
from benchmarks.serving import KEY, serving

TOKEN = "a-token-for-these-tests"
SLOW = {"model": "slow", "messages": [{"role": "user", "content": "I am Maria Okafor."}]}


@pytest.mark.parametrize(
    "data",
    ["Ask Maria Okafor.", ["Ask Maria Okafor.", "Hi"], {"id": 7, "from": {"last_name": "Okafor"}}],
)
def test_our_route_gives_what_the_library_does(http, data):
    expected = fairveil.deidentify(data, key=KEY, detector="fast")
    assert http.post("/deidentify", json={"data": data}).json() == {"data": expected, "notices": []}
    assert expected != data


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b'{"data": "\xff"}', b'{"data": "\\ud800"}', b'{"data": 3}', b'{"text": "Maria"}']
    + [b'{"data": %s%s}' % (b"[" * depth, b"]" * depth) for depth in (300, 100_000)],
)
def test_a_bad_body_is_refused(http, body):
    answer = http.post("/deidentify", content=body)
    assert (answer.status_code, list(answer.json())) == (400, ["error"])


def test_the_token_the_limits_and_a_strategy_that_cannot_be_undone(upstream, tmp_path):
    (tmp_path / "settings.toml").write_text('strategy = "token"\ndetector = "fast"')
    flags = ["--config", tmp_path / "settings.toml", "--upstream", upstream.url]
    flags += ["--max-body", 200, "--max-requests", 1, "--timeout", 1.5]
    with serving(*flags, FAIRVEIL_TOKEN=TOKEN) as service, httpx2.Client(timeout=60) as http:
        own, chat = f"{service.url}/deidentify", f"{service.url}/v1/chat/completions"
        bearer = {"authorization": f"Bearer {TOKEN}"}
        assert http.get(f"{service.url}/health").status_code == 200
        assert http.post(own, json={"data": ""}).status_code == 401
        assert http.post(own, json={"data": ""}, auth=("fairveil", "wrong")).status_code == 401
        assert http.post(own, json={"data": ""}, auth=("fairveil", TOKEN)).status_code == 200
        assert http.post(own, json={"data": ""}, headers=bearer).status_code == 200
        # It would go on to the upstream.
        assert http.post(chat, json=SLOW, headers=bearer).status_code == 401

        http.headers["x-fairveil-token"] = TOKEN
        reply = http.post(chat, json=SLOW | {"model": "echo"}).json()
        assert reply["choices"][0]["message"]["content"] == "You said: I am ENTNAME."
        assert TOKEN not in str(upstream.seen)
        assert http.post(own, content=iter([b" " * 150] * 2)).status_code == 413
        with ThreadPoolExecutor() as pool:
            slow = pool.submit(http.post, chat, json=SLOW)
            while len(upstream.seen) < 2 and not slow.done():
                time.sleep(0.01)
            assert http.post(own, json={"data": ""}).status_code == 429
            assert slow.result().status_code == 504
        assert http.post(own, json={"data": ""}).status_code == 200


def test_sigterm_finishes_what_has_begun(upstream):
    flags = "--upstream", upstream.url, "--detector", "fast"
    with serving(*flags) as service, ThreadPoolExecutor() as pool:
        reply = pool.submit(
            httpx2.post, f"{service.url}/v1/chat/completions", json=SLOW, timeout=60
        )
        while not upstream.seen and not reply.done():
            time.sleep(0.01)
        service.terminate()
        assert "You said: I am Maria Okafor." in reply.result().text
        assert service.wait(60) == 0


def test_what_keeps_it_from_starting_is_explained(monkeypatch, tmp_path):
    monkeypatch.delenv("FAIRVEIL_TOKEN", raising=False)
    (tmp_path / "empty").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, message in [
            ({"host": "0.0.0.0"}, "--no-token"),
            ({"token_file": tmp_path / "empty"}, "Put a token"),
            ({"token_file": tmp_path / "absent"}, "Cannot serve"),
            ({"upstream": "localhost:8080"}, "base URL"),
            ({}, "Cannot serve"),
        ]:
            with pytest.raises(fairveil.FairveilError, match=message):
                fairveil.serve(detector="fast", port=taken.getsockname()[1], **options)
