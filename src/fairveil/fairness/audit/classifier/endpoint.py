"""Ask a prompt about each text at an OpenAI-compatible URL, and keep the answers as they come."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.fairness.audit.classifier.answers import Answers, Inputs, with_rating
from fairveil.fairness.config import AuditConfig
from fairveil.fairness.swap.record import Row
from fairveil.io.storage.atomic import write_errors
from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.cache import cache_folder, digest
from fairveil.progress import OnShare

CALLS = "calls.txt"
_ENTRY = re.compile(r"(?m)^1 ([0-9a-f]{32}) (-?\d+);$")
_UNREAD = -1
_TIMEOUT_SECONDS = 300
_NEGATION = re.compile(r"(?i)(?:\bnot|n['’]t|\bnever|\bcannot)\W+(?:\w+\W+){0,2}$")
_CURES = {
    401: "set OPENAI_API_KEY",
    403: "check OPENAI_API_KEY",
    404: "check the URL and the model",
}


class _Retry(Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        """Some servers give a fraction of a second, which the standard does not allow."""
        is_number = re.fullmatch(r"\d*\.\d+", retry_after.strip())
        return float(retry_after) if is_number else super().parse_retry_after(retry_after)


_RETRY = _Retry(
    total=10,
    connect=2,
    allowed_methods=None,
    status_forcelist=(408, 429, 500, 502, 503, 504, 529),
    backoff_factor=0.5,
    raise_on_status=False,
)


class Endpoint:
    """The file of calls has a line for each: its format's version, a hash, and the answer's number.

    It lies in the output folder. Without one it only serves to resume, because the model behind a
    URL changes, and no audit may rest on old answers that the user cannot see.
    """

    def __init__(self, model: str, config: AuditConfig) -> None:
        self._url = str(config.endpoint).rstrip("/").removesuffix("/chat/completions")
        self._config, self._prompt = config, "\n".join(read_lines(Path(str(config.prompt)))).strip()
        self._request: dict[str, Any] = {"model": model, "temperature": 0}
        self._name = digest(self._url, model, self._prompt, config.answers, config.column)
        self._path = (
            config.output / CALLS if config.output else cache_folder() / "calls" / self._name
        )
        with write_errors(self._path):
            stored = self._path.read_text("latin-1") if self._path.exists() else ""
        self._known = {key: int(answer) for key, answer in _ENTRY.findall(stored)}
        self._stored = set(self._known)
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(
                scheme, HTTPAdapter(max_retries=_RETRY, pool_maxsize=config.workers)
            )
        if key := os.environ.get("OPENAI_API_KEY"):
            self._session.headers["Authorization"] = f"Bearer {key}"

    def calls_due(self, texts: Sequence[Row]) -> int:
        return len(set(self._keys(texts)) - self._known.keys())

    def __call__(self, inputs: Inputs, on_share: OnShare) -> Answers:
        keys = self._keys(inputs.texts)
        due = {k: row for k, row in zip(keys, inputs.texts, strict=True) if k not in self._known}
        with write_errors(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)
        pool = ThreadPoolExecutor(self._config.workers)
        try:
            for done, _ in enumerate(pool.map(self._ask, due, due.values()), 1):
                on_share(done / len(due))
        finally:
            pool.shutdown(cancel_futures=True)
        chosen = np.array([self._known[key] for key in keys])[:, None]
        chosen = chosen == np.arange(len(self._config.answers))
        if not chosen.any():
            self.finish(inputs.texts)
            raise FairveilError("No reply holds an --answer: make the prompt ask for one of them.")
        return with_rating(Answers(list(self._config.answers), chosen.astype(float), chosen))

    def finish(self, texts: Sequence[Row]) -> list[str]:
        """Return the notices of a finished audit."""
        keys = self._keys(texts)
        unread = sum(self._known[key] == _UNREAD for key in keys)
        reused, notices = len(self._stored.intersection(keys)), []
        if unread:
            notices.append(
                f"{unread:,} of {len(keys):,} replies hold no answer, and count as none."
            )
        if not self._config.output:
            self._path.unlink(missing_ok=True)
        elif reused:
            notices.append(
                f"{reused:,} answers come from an earlier run: delete {CALLS} to ask anew."
            )
        return notices

    def _keys(self, texts: Sequence[Row]) -> list[str]:
        """A repeated text has a key of its own, since it is there to measure noise."""
        seen: Counter[Row] = Counter()
        keys = []
        for row in texts:
            keys.append(digest(self._name, row, seen[row]))
            seen[row] += 1
        return keys

    def _ask(self, key: str, row: Row) -> None:
        self._known[key] = read_answer(self._reply(row), self._config.answers)
        # The first line break ends what a kill may have left of the line before.
        with write_errors(self._path), self._path.open("a") as file:
            file.write(f"\n1 {key} {self._known[key]};\n")

    def _reply(self, row: Row) -> str:
        places = {"text": "\n\n".join(row)} | dict(zip(self._config.column, row, strict=False))
        names = "|".join(map(re.escape, places))
        place = rf"\{{\{{ ?({names}) ?\}}\}}|\{{({names})\}}"
        prompt, count = re.subn(place, lambda match: places[match[1] or match[2]], self._prompt)
        message = {"role": "user", "content": prompt if count else f"{prompt}\n\n{places['text']}"}
        request, url = self._request | {"messages": [message]}, f"{self._url}/chat/completions"
        # Neither the server's words nor the library's are passed on: they may quote a row or a key.
        try:
            response = self._session.post(
                url, json=request, timeout=_TIMEOUT_SECONDS, allow_redirects=False
            )
        except requests.RequestException as error:
            raise InterruptedRunError(
                f"Cannot reach the endpoint ({type(error).__name__}): check its URL, and repeat "
                "the command to resume."
            ) from None
        if (status := response.status_code) == 400 and "temperature" in request:
            # Reasoning models refuse a temperature.
            self._request.pop("temperature", None)
            return self._reply(row)
        if status in _RETRY.status_forcelist:
            raise InterruptedRunError(
                f"The endpoint keeps answering {status}: repeat this to resume."
            )
        if status != 200:
            cure = _CURES.get(status, "check the URL, the model and the length of the rows")
            raise FairveilError(f"The endpoint answers {status}: {cure}.")
        try:
            return str(response.json()["choices"][0]["message"].get("content") or "")
        except (AttributeError, LookupError, TypeError, ValueError):
            raise FairveilError("The endpoint gives no chat completion: check its URL.") from None


def read_answer(reply: str, answers: Sequence[str]) -> int:
    """Return the number of the answer that opens the reply, or else of the only one that it holds.

    One that is negated, as in "I would not hire", does not count.
    """
    reply = reply.rpartition("</think>")[2]
    # The letter A must not be taken for the article.
    spelled = [re.escape(each) if len(each) < 2 else f"(?i:{re.escape(each)})" for each in answers]
    order = sorted(range(len(answers)), key=lambda at: -len(answers[at]))
    either = "|".join(f"(?P<a{at}>{spelled[at]})" for at in order)
    found = set()
    for match in re.finditer(rf"(?<![^\W_])(?:{either})(?![^\W_])", reply):
        number, before = int(str(match.lastgroup)[1:]), reply[: match.start()]
        if not any(map(str.isalnum, before)):
            return number
        found.add(_UNREAD if _NEGATION.search(before) else number)
    return found.pop() if len(found) == 1 else _UNREAD
