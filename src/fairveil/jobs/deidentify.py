"""Replace the identifiers in Python objects and in files."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from fairveil.formats.listing import Sources
from fairveil.jobs.destinations import (
    Place,
    is_inside,
    refuse_clashes,
    refuse_for_folder,
    refuse_losing_vault,
)
from fairveil.jobs.estimate import Estimate, estimate
from fairveil.jobs.options import DeidentifyOptions, ScanOptions
from fairveil.jobs.rewriting import Data, rewrite_files, rewrite_object
from fairveil.jobs.runs import Run, RunOptions
from fairveil.jobs.scanner import Scanner, several
from fairveil.jobs.settings import scan_settings, with_models
from fairveil.jobs.summary import Summary, summarise
from fairveil.keys import resolve_key
from fairveil.pipeline.rewriting import Rewrite
from fairveil.pipeline.steps import deidentify_chunk
from fairveil.rewrite.rewriter import Rewriter
from fairveil.storage.atomic import atomic_output
from fairveil.text.spans import PERSON

_BUILT_IN: dict[str, Any] = {"detector": "fast", "transformer": None, "threshold": None}
_RANDOM_KEY = (
    "No key was given, so a fresh random one was used; "
    "for repeatable output give --key-file or set FAIRVEIL_KEY."
)


class Deidentifier:
    """Replaces names and other identifiers, with the same options and key in every call.

    Without ``key``, ``key_file`` or ``FAIRVEIL_KEY``, it draws a random key of its own. Bad
    options or data raise `FairveilError`.
    """

    def __init__(
        self,
        *,
        strategy: str = "pseudonym",
        key: str | bytes | None = None,
        key_file: str | Path | None = None,
        scope: str = "record",
        gender: str = "keep",
        as_published: bool = False,
        span_columns: str | Iterable[str] = (),
        **options: Unpack[ScanOptions],
    ) -> None:
        if as_published and options.get("kinds") is None:
            options["kinds"] = PERSON
        settings = scan_settings(options)
        scanner = Scanner(**settings)
        spans = several(span_columns)
        secret = resolve_key(key, key_file)
        rewriter = Rewriter(
            strategy=strategy,
            key=secret,
            scope=scope,
            locale=scanner.locale,
            regions=scanner.regions,
            patterns=scanner.patterns,
            gender=gender,
            as_published=as_published,
        )
        self._key_file, self._kinds = key_file, scanner.kinds
        self._settings = {
            "strategy": rewriter.strategy.value,
            "scope": rewriter.scope.value,
            "gender": rewriter.gender.value,
            "as_published": as_published,
            **settings,
            "kinds": list(scanner.kinds),
            "regions": list(scanner.regions),
            "span_columns": list(spans),
        }
        step = partial(deidentify_chunk, rewriter=rewriter)
        # Headings and keys are read here, whatever the engine, so by the detector that is at hand.
        labels = Scanner(**settings | _BUILT_IN)
        selection = replace(scanner.selection, spans=spans)
        self._task = Rewrite(scanner, step, selection, key=secret, labels=labels)

    def __call__(self, data: Data, *, batched: bool = False) -> Data:
        """Return a de-identified copy of a string, a record, a list of either, or a table.

        Tables are pandas' or Arrow's. With ``batched``, a mapping holds one list for each column;
        the batches of ``datasets.Dataset.map`` are recognised without it.
        """
        return rewrite_object(data, self._task, batched=batched)

    def file(
        self,
        source: Sources,
        output: str | Path,
        *,
        vault: str | Path | None = None,
        manifest: str | Path | None = None,
        review: str | Path | None = None,
        **options: Unpack[RunOptions],
    ) -> Summary:
        """Stream a dataset into ``output``, which appears only whole. "-" is stdin or stdout.

        For a folder, a glob or a list of files, ``output`` and ``vault`` are new folders.
        """
        run = Run(source, output, **options)
        self._refuse_destinations(run, output, vault, manifest, review)
        settings = with_models(self._settings)
        # With the same sample, a run with the reviewer's deny list would flatter its leak rate.
        review_key = self._task.key.derive("review", [repr(settings)])
        task = replace(
            self._task,
            format=run.format,
            review_key=None if review is None else review_key,
            is_hashed=manifest is not None,
        )
        with rewrite_files(task, run, output, settings, vault) as done:
            notices = [*run.notices, _RANDOM_KEY] if task.key.is_random else run.notices
            summary = summarise(done.findings.tally, done.seconds, *notices)
            if review is not None and done.findings.review:
                from fairveil.report.review_page import review_page

                with atomic_output(review, private=True) as stream:
                    stream.write(review_page(done.findings.review).encode())
            if manifest is not None:
                from fairveil.jobs.manifest import write_manifest

                if done.draft and is_inside(manifest, output):
                    manifest = done.draft / Path(manifest).name
                settings |= {"format": run.format, "vault": vault is not None}
                write_manifest(manifest, summary, done.findings.digests, settings, task.key)
        return summary

    def estimate(
        self,
        source: Sources,
        output: str | Path | None = None,
        *,
        vault: str | Path | None = None,
        manifest: str | Path | None = None,
        review: str | Path | None = None,
        **options: Unpack[RunOptions],
    ) -> Estimate:
        """Say from a sample what `file` would treat and how long it would take. Write nothing.

        Given an ``output``, it also refuses the paths that `file` would.
        """
        run = Run(source, output or "-", **options)
        if output is not None:
            self._refuse_destinations(run, output, vault, manifest, review)
        return estimate(self._task, run, self._kinds)

    def _refuse_destinations(
        self,
        run: Run,
        output: Place,
        vault: Place | None,
        manifest: Place | None,
        review: Place | None,
    ) -> None:
        refuse_clashes(
            run, self._key_file, output=output, vault=vault, manifest=manifest, review=review
        )
        if run.collection:
            refuse_for_folder(run.collection, output, vault, manifest, review)
        if vault is not None:
            from fairveil.vault.sealing import require_kept

            require_kept(self._task.key)
            if not run.collection:
                refuse_losing_vault(vault, output, self._task.key)


def deidentify(data: Data, **options: Unpack[DeidentifyOptions]) -> Data:
    """Return a copy of ``data`` with its identifiers replaced. The options are `Deidentifier`'s.

    A string is text, and never a path: `Deidentifier.file` reads files.
    """
    return Deidentifier(**options)(data)
