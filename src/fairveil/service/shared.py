"""One set of options and models for all the threads that answer requests."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import zip_longest
from typing import Any, cast

from fairveil.detect.finder import Finder, Found
from fairveil.run.config import DetectConfig
from fairveil.run.deidentify import Deidentifier
from fairveil.run.scanner import Scanner
from fairveil.run.steps import detect_chunk
from fairveil.text.document import Document, Segment
from fairveil.text.spans import Span

_LONG_REQUEST = 20_000


class BatchingFinder:
    """A finder that reads, in one batch, the records of all the threads that are waiting for it."""

    def __init__(self, finder: Finder) -> None:
        self._finder, self._lock = finder, threading.Lock()
        self._waiting: list[tuple[Sequence[Sequence[Segment]], Found]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find(self, records: Sequence[Sequence[Segment]]) -> Found:
        own: Found = []
        # A long request is a batch by itself, and many of them would not fit in memory.
        if sum(len(each.text) for record in records for each in record) < _LONG_REQUEST:
            self._waiting.append((records, own))
        with self._lock:
            if self._waiting and not own:
                batch = [self._waiting.pop() for _ in range(len(self._waiting))]
                # One request's fault must not fail the others, so each then tries alone.
                with suppress(Exception):
                    found = iter(self._finder.find([r for each, _ in batch for r in each]))
                    for each, results in batch:
                        results += [next(found) for _ in each]
            return own or self._finder.find(records)


class SharedDeidentifier(Deidentifier):
    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(**options)
        self.config, self.key = self._config, self._job.key
        self._options = DetectConfig.own(options)
        self._job.scanner.finder = cast(Finder, BatchingFinder(self._job.scanner.finder))
        self._finder_for = lru_cache(maxsize=16)(self._new_finder)

    def texts(self, texts: Sequence[str], keys: Sequence[str] = ()) -> list[str]:
        """De-identify each text by itself, whichever columns the options choose."""
        named = zip_longest(keys, texts, fillvalue="text")
        documents = [Document([Segment(key, text)]) for key, text in named]
        pairs = zip(documents, self._job.apply(documents), strict=True)
        return [document.texts(outcome.edits)[0] for document, outcome in pairs]

    def spans(self, texts: list[Segment], kinds: frozenset[str], locale: str) -> list[list[Span]]:
        documents, finder = [Document([each]) for each in texts], self._finder_for(kinds, locale)
        outcomes = detect_chunk(documents, finder, keep_famous=self.config.keep_famous)
        return [outcome.spans[0] for outcome in outcomes]

    def _new_finder(self, kinds: frozenset[str], locale: str) -> Finder:
        scanner = Scanner.of(**self._options | {"kinds": kinds, "locale": locale})
        return cast(Finder, BatchingFinder(scanner.finder))
