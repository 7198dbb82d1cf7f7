"""Replace the identifiers in Python objects and in files."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairveil.io.listing import Sources
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.paths import Place, as_path
from fairveil.keys import resolve_key
from fairveil.kinds import KINDS
from fairveil.replace.rewriter import Rewriter
from fairveil.run.config import Config, DeidentifyRunOptions
from fairveil.run.destinations import (
    is_inside,
    refuse_clashes,
    refuse_for_folder,
    refuse_losing_vault,
)
from fairveil.run.estimate import Estimate, estimate
from fairveil.run.rewrite_files import Data, rewrite_files, rewrite_object
from fairveil.run.rewriting import Rewrite, Totals
from fairveil.run.runs import Run
from fairveil.run.scanner import Scanner
from fairveil.run.steps import deidentify_chunk
from fairveil.run.summary import Summary, locale_notices, summarise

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

    def __init__(self, **options: Any) -> None:
        self._config = config = Config.parse(options)
        key, kinds = resolve_key(config.key, config.key_file), config.kinds_sought
        self._scanner = scanner = Scanner(config)
        own_kinds = [kind for kind in kinds if kind not in KINDS or kind in config.patterns]
        self._rewriter = rewriter = Rewriter(
            key=key,
            regions=config.regions,
            kinds=kinds,
            strategy=config.strategy,
            scope=config.scope,
            locale=config.locale,
            gender=config.gender,
            patterns={kind: config.patterns.get(kind, "") for kind in own_kinds},
            as_published=config.as_published,
        )
        is_file_scope = config.scope == "file"
        self._task = Rewrite(
            scanner,
            partial(deidentify_chunk, rewriter=rewriter, keep_famous=config.keep_famous),
            replace(scanner.selection, spans=config.span_columns, suggests_group=not is_file_scope),
            is_file_scope=is_file_scope,
            key=key,
            checks_labels=True,
        )

    def __call__(self, data: Data, *, batched: bool = False) -> Data:
        """Return a de-identified copy of a string, a record, a list of either, or a table.

        Tables are pandas', Polars' or Arrow's. With ``batched``, a mapping holds one list for each
        column; the batches of ``datasets.Dataset.map`` are recognised without it.
        """
        return rewrite_object(data, self._task, batched=batched)

    def conversation(self, state: bytes | None = None) -> "Conversation":
        """Begin a chat that keeps its stand-ins as it grows, or go on from a saved ``state``."""
        from fairveil.run.conversation import Conversation

        finder, keep_famous = self._scanner.finder, self._config.keep_famous
        return Conversation(
            finder, self._rewriter, self._task.key, keep_famous=keep_famous, state=state
        )

    def file(
        self,
        source: Sources,
        output: Place,
        **options: Any,
    ) -> Summary:
        """Stream a dataset into ``output``, which appears only whole.

        Each place is a path, an fsspec URL, an open file, or "-" for stdin or stdout. For a folder,
        a glob or a list of files, ``output`` and ``vault`` are new folders.
        """
        given = DeidentifyRunOptions.parse(options)
        vault, manifest, review = given.vault, given.manifest, given.review
        run = Run(source, output, given)
        self._refuse_destinations(run, output, vault, manifest, review)
        key, settings = self._task.key, self._scanner.settings() | self._rewriter.settings
        # With the same sample, a run with the reviewer's deny list would flatter its leak rate.
        review_key = None if review is None else key.derive("review", [repr(settings)])
        task = replace(self._task, review_key=review_key, is_hashed=manifest is not None)

        def write_reports(totals: Totals, draft: Path | None) -> None:
            if review is not None and totals.review:
                from fairveil.run.review.page import review_page

                with atomic_output(review, private=True) as stream:
                    stream.write(review_page(totals.review).encode())
            if manifest is not None:
                from fairveil.run.manifest import write_manifest

                is_in_draft = draft and is_inside(manifest, output)
                place = draft / as_path(manifest).name if draft and is_in_draft else manifest
                used = settings | run.read_settings | {"vault": vault is not None}
                write_manifest(place, self._summary(totals, run), totals.digests, used, key)

        return self._summary(rewrite_files(task, run, output, settings, vault, write_reports), run)

    def estimate(
        self,
        source: Sources,
        output: Place | None = None,
        **options: Any,
    ) -> Estimate:
        """Say from a sample what `file` would treat and how long it would take. Write nothing.

        Given an ``output``, it also refuses the paths that `file` would.
        """
        given = DeidentifyRunOptions.parse(options)
        run = Run(source, output or "-", given)
        if output is not None:
            self._refuse_destinations(run, output, given.vault, given.manifest, given.review)
        return estimate(self._task, run, self._config.kinds_sought)

    def _summary(self, totals: Totals, run: Run) -> Summary:
        notices = [
            *run.notices,
            *locale_notices(totals.tally, self._config.settings() | self._rewriter.settings),
        ]
        if self._task.key.is_random:
            notices.append(_RANDOM_KEY)
        return summarise(totals.tally, totals.seconds, *notices)

    def _refuse_destinations(
        self,
        run: Run,
        output: Place,
        vault: Place | None,
        manifest: Place | None,
        review: Place | None,
    ) -> None:
        written = {"output": output, "vault": vault, "manifest": manifest, "review": review}
        refuse_clashes(run.sources, self._config.key_file, **written)
        if run.collection:
            refuse_for_folder(run.collection, output, vault, manifest, review)
        if vault is not None:
            from fairveil.replace.vault.sealing import require_kept

            require_kept(self._task.key)
            if not run.collection:
                refuse_losing_vault(vault, output, self._task.key)


def deidentify(data: Data, **options: Any) -> Data:
    """Return a copy of ``data`` with its identifiers replaced. The options are `Deidentifier`'s.

    A string is text, and never a path: `Deidentifier.file` reads files.
    """
    return Deidentifier(**options)(data)
