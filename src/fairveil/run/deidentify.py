"""Replace the identifiers in Python objects and in files."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairveil.detect.language import VOUCHED
from fairveil.io.listing import Sources
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.paths import Place, as_path
from fairveil.keys import resolve_key
from fairveil.kinds import KINDS
from fairveil.languages import AUTO
from fairveil.options import takes
from fairveil.replace.rewriter import Rewriter
from fairveil.run.config import Config, DeidentifyRunOptions
from fairveil.run.destinations import is_inside
from fairveil.run.estimate import Estimate, estimate
from fairveil.run.job import Data, Job
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner
from fairveil.run.steps import deidentify_chunk
from fairveil.run.summary import Summary
from fairveil.text.spans import ACCOUNT, PERSON

if TYPE_CHECKING:
    from fairveil.run.conversation import Conversation

_RANDOM_KEY = (
    "No key was given, so a fresh random one was used; "
    "for repeatable output give --key-file or set FAIRVEIL_KEY."
)


class Deidentifier:
    """Replaces names and other identifiers, with the same options and key in every call.

    Without ``key``, ``key_file`` or ``FAIRVEIL_KEY``, it draws a random key of its own. Bad
    options or data raise `FairveilError`.
    """

    @takes(Config)
    def __init__(self, **options: Any) -> None:
        self._config = config = Config.parse(options)
        key, kinds = resolve_key(config.key, config.key_file), config.kinds_sought
        scanner = Scanner(config)
        own_kinds = [kind for kind in kinds if kind not in KINDS or kind in config.patterns]
        self._rewriter = rewriter = Rewriter(
            key=key,
            regions=config.regions,
            kinds=kinds,
            strategy=config.strategy,
            scope=config.scope or "record",
            locale=config.locale,
            gender=config.gender,
            patterns={kind: config.patterns.get(kind, "") for kind in own_kinds},
            as_published=config.as_published,
            derived_stand_ins=config.derived_stand_ins,
        )
        is_file_scope = config.scope == "file"
        self._job = Job(
            scanner,
            partial(deidentify_chunk, rewriter=rewriter, keep_famous=config.keep_famous),
            replace(scanner.selection, spans=config.span_columns),
            is_file_scope=is_file_scope,
            joins_documents=config.scope != "record",
            key=key,
            rewriter=rewriter,
            is_profiled=True,
            generalised=frozenset(k for k in kinds if rewriter.strategy_of(k) == "generalize"),
            # Stand-ins under dataset scope were stored as those of accounts.
            numbers_are_keys=config.scope != "dataset"
            and rewriter.strategy_of(ACCOUNT) == "pseudonym",
        )

    def __call__(self, data: Data, *, batched: bool = False) -> Data:
        """Return a de-identified copy of a string, a record, a list of either, or a table.

        Tables are pandas', Polars' or Arrow's. With ``batched``, a mapping holds one list for each
        column; the batches of ``datasets.Dataset.map`` are recognised without it.
        """
        return self._job.rewrite_object(data, batched=batched)

    def conversation(self, state: bytes | None = None) -> "Conversation":
        """Begin a chat that keeps its stand-ins as it grows, or go on from a saved ``state``."""
        from fairveil.run.conversation import Conversation

        finder, keep_famous = self._job.scanner.finder, self._config.keep_famous
        return Conversation(
            finder, self._rewriter, self._job.key, keep_famous=keep_famous, state=state
        )

    @takes(DeidentifyRunOptions)
    def file(self, source: Sources, output: Place, **options: Any) -> Summary:
        """Stream a dataset into ``output``, which appears only whole.

        Each place is a path, an fsspec URL, an open file, or "-" for stdin or stdout. For a folder,
        a glob or a list of files, ``output`` and ``vault`` are new folders.
        """
        given, key = DeidentifyRunOptions.parse(options), self._job.key
        settings = self._job.scanner.settings() | self._rewriter.settings
        job = replace(
            self._job,
            selection=replace(self._job.selection, quasi=given.quasi_identifiers),
            is_hashed=given.manifest is not None or given.review is not None,
        )
        if given.review is not None:
            from fairveil.run.review import Review

            # With the same sample, a run with the reader's corrections would flatter its leak rate.
            review_key = key.derive("review", [repr(settings)])
            job = replace(job, new_review=partial(Review, review_key, given.review_minutes))
        run = Run(job, source, output, given)

        def write_reports(draft: Path | None) -> None:
            if not job.is_hashed:
                return
            from fairveil.run.manifest import manifest_of

            used = settings | given.reading | {"vault": given.vault is not None}
            manifest = manifest_of(self._summary(run), run.tally.digests, used, key)
            if review := run.tally.review:
                from fairveil.run.review.page import review_page

                page = review_page(review, run, manifest, self._config.corrections)
                with atomic_output(given.review, private=True) as stream:
                    stream.write(page.encode())
            if (place := given.manifest) is not None:
                if draft and is_inside(place, output):
                    place = draft / as_path(place).name
                with atomic_output(place) as stream:
                    stream.write(json.dumps(manifest, indent=2).encode() + b"\n")

        counted = {"reports": [given.review_minutes, given.quasi_identifiers]}
        run.rewrite(settings | counted if run.collection else settings, write_reports)
        return self._summary(run)

    @takes(DeidentifyRunOptions)
    def estimate(self, source: Sources, output: Place | None = None, **options: Any) -> Estimate:
        """Say from a sample what `file` would treat and how long it would take. Write nothing.

        Given an ``output``, it also refuses the paths that `file` would.
        """
        return estimate(Run(self._job, source, output, DeidentifyRunOptions.parse(options)))

    def _summary(self, run: Run) -> Summary:
        notices, locale = [], self._config.locale
        others = [code for code in run.tally.languages() if code in VOUCHED and code != locale]
        makes_names = self._rewriter.strategy_of(PERSON) in ("pseudonym", "random")
        if others and locale != AUTO and makes_names and run.tally.kinds[PERSON]:
            notices.append(
                f"The stand-ins are for the locale {locale}, but some text is in "
                f"{', '.join(others)}: --locale auto follows each record's language."
            )
        if self._job.key.is_random:
            notices.append(_RANDOM_KEY)
        return run.summary(*notices)


@takes(Config)
def deidentify(data: Data, **options: Any) -> Data:
    """Return a copy of ``data`` with its identifiers replaced. The options are `Deidentifier`'s.

    A string is text, and never a path: `Deidentifier.file` reads files.
    """
    return Deidentifier(**options)(data)
