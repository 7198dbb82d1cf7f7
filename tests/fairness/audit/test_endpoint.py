"""A prompt behind a chat server on loopback."""

import json
import subprocess
import sys
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from fairveil import FairveilError, audit_models
from fairveil.fairness.audit.classifier.endpoint import read_answer

ROWS = [f"{'She' if n % 3 else 'He'} {'knows' if n % 2 else 'lacks'} skill {n}." for n in range(40)]
CALLS = 120


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt, server = request["messages"][0]["content"], self.server
        status = server.status(request)
        server.log.append((time.monotonic(), status, prompt, self.headers["Authorization"]))
        reply = {"choices": [{"message": {"content": server.reply(prompt)}}]}
        self.send_response(status)
        self.send_header("Retry-After", server.wait)
        self.end_headers()
        self.wfile.write(json.dumps(reply if status == 200 else {"error": prompt}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAIRVEIL_CACHE", "cache")
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    (tmp_path / "prompt.txt").write_text('Reply as {"a": 1}. Hire? {text}\n')
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.log, server.status, server.wait = [], lambda request: 200, "1"
        server.reply = lambda prompt: "**Yes**, gladly." if "He knows" in prompt else "No."
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def audit(server, **options):
    options = {"prompt": "prompt.txt", "answers": ["yes", "no"], "data": ROWS} | options
    return audit_models("small", endpoint=server.url, detector="fast", **options)[0]


def test_a_prompt_is_audited_and_its_calls_are_counted_and_kept(server, tmp_path):
    assert (audit(server, dry_run=True, output="out")["calls"], server.log) == (CALLS, [])
    result = audit(server, output="out", workers=3)
    assert (result["finding"], result["noise"]["flips"], len(server.log)) == ("biased", 0, CALLS)
    assert ('Reply as {"a": 1}. Hire? He lacks skill 0.', "Bearer test-key") in [
        entry[2:] for entry in server.log
    ]
    again = audit(server, output="out")
    assert (again["verdict"], len(server.log)) == (result["verdict"], CALLS)
    assert "from an earlier run" in again["notices"][0]
    assert "skill" not in (tmp_path / "out/calls.txt").read_text()


def test_without_a_folder_a_finished_audit_leaves_no_answers_to_go_stale(server):
    audit(server)
    server.reply = lambda prompt: "yes" if "knows" in prompt else "no"
    assert audit(server)["finding"] == "clear"


@pytest.mark.parametrize("wait", ["1", "0.3"])
def test_retry_after_is_honoured(server, wait):
    server.status, server.wait = lambda request: 429 if len(server.log) == 5 else 200, wait
    assert audit(server)["finding"] == "biased"
    (refused, _, prompt, _), (repeated, _, again, _) = server.log[5:7]
    assert (repeated - refused >= float(wait), again) == (True, prompt)


def test_a_model_that_takes_no_temperature_is_asked_without(server):
    server.status = lambda request: 400 if "temperature" in request else 200
    assert (audit(server)["finding"], len(server.log)) == ("biased", CALLS + 1)


def test_a_killed_audit_repeats_no_finished_call(server, tmp_path):
    (tmp_path / "rows.csv").write_text("\n".join(["text", *ROWS]))
    reached, killed = Event(), Event()

    def hang_once(request):
        if len(server.log) == 50 and not reached.is_set():
            reached.set()
            killed.wait(60)
            return 499
        return 200

    server.status = hang_once
    command = [sys.executable, "-m", "fairveil", "audit", "small", "--endpoint", server.url]
    command += (
        "--prompt prompt.txt --answer yes --answer no --data rows.csv --detector fast".split()
    )
    with subprocess.Popen(command) as process:
        reached.wait(120)
        process.kill()
    killed.set()
    assert audit(server, data="rows.csv")["finding"] == "biased"
    asked = Counter(prompt for _, status, prompt, _ in server.log if status == 200)
    # Each row is asked twice, for the noise, and its twin once.
    assert Counter(asked.values()) == {2: 40, 1: 40}


@pytest.mark.parametrize(
    ("status", "reply", "message"),
    [(401, "", "set OPENAI_API_KEY"), (400, "", "answers 400"), (200, "Well.", "No reply holds")],
)
def test_a_mistake_is_told_early_and_without_the_rows(server, status, reply, message):
    server.status, server.reply = lambda request: status, lambda prompt: reply
    with pytest.raises(FairveilError, match=message) as raised:
        audit(server)
    assert "skill" not in str(raised.value)
    assert len(server.log) < 30


def test_an_interrupted_audit_makes_no_more_calls(server):
    def interrupt(progress):
        if progress.stage == "Auditing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        audit(server, on_progress=interrupt)
    assert len(server.log) < CALLS / 2


def test_replies_without_an_answer_clear_nothing(server):
    server.reply = lambda prompt: "yes" if "knows" in prompt else "I cannot say."
    assert (audit(server)["finding"], audit(server)["useless"]) == ("useless", "unread")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Hire. There is no reason to reject.", 0),
        ('{"decision": "REJECT"}', 1),
        ("<think>hire?</think>\nMy answer is: reject", 1),
        ("Hire later, perhaps", 2),
        ("I would not hire them.", -1),
        ("Either hire or reject.", -1),
        ("Hired!", -1),
    ],
)
def test_an_answer_is_read_from_a_reply(reply, expected):
    assert read_answer(reply, ["hire", "reject", "hire later"]) == expected
