"""Undo the edits of a vault in a file, or those of a folder of vaults in a folder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Columns, Selection
from fairveil.io.listing import naming_faults
from fairveil.io.plain import PlainReader
from fairveil.io.registry import format_by_extension, refuse_conversion
from fairveil.io.source import open_sink, open_source
from fairveil.io.storage.atomic import packed_output, refuse_overwriting
from fairveil.io.storage.decoding import TextInput
from fairveil.io.storage.folders import draft_folder
from fairveil.io.storage.inputs import open_input
from fairveil.io.storage.paths import Place, as_path, is_file, is_folder, is_stream, name_of
from fairveil.io.storage.scratch import open_scratch
from fairveil.keys import Key
from fairveil.progress import OnProgress, ignore, rows_read
from fairveil.replace.vault import SUFFIX
from fairveil.replace.vault.contents import RowEntry, Vault, open_vault
from fairveil.replace.vault.paragraphs import ParagraphRestorer
from fairveil.replace.vault.partial import SCHEMA, PartialRestorer
from fairveil.replace.vault.raw_text import RawRecord
from fairveil.replace.vault.rows import RowRestorer
from fairveil.text.document import Layout

_ROWS_BETWEEN_REPORTS = 256
_ROWS_TRIED = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class RestoreSummary:
    """Counts alone: it holds no text from the data."""

    rows: int
    rows_changed: int
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Restoring:
    key: Key
    is_partial: bool = False
    format: str | None = None
    on_progress: OnProgress = ignore

    def file(self, source: Place, output: Place, vault: Place) -> RestoreSummary:
        """Partial rows may come from any of a folder of vaults."""
        found: list[Place] = [*_vaults_in(vault)] if self.is_partial else []
        first, *others = found or [vault]
        with open_vault(first, self.key) as opened:
            if self.is_partial:
                layout = opened.layout if self._is_same_format(source, opened) else {}
                vaults = chain([opened], self._opened(others))
                is_mail = self._format_of(source) in ("eml", "mbox")
                with open_scratch(SCHEMA) as scratch:
                    restorer = PartialRestorer(scratch, vaults, is_mail=is_mail)
                    return self._rows(source, output, opened, layout, restorer)
            if opened.is_plain_text:
                return self._plain_text(source, output, opened)
            head = list(islice(opened.entries, _ROWS_TRIED))
            layout = self._fitting_layout(source, opened, head)
            entries = chain(head, opened.entries)
            return self._rows(source, output, opened, layout, RowRestorer(entries))

    def folder(self, source: Path, output: Place, vaults: Place) -> RestoreSummary:
        if not (found := _vaults_in(vaults)) or is_stream(output):
            raise FairveilError("A folder needs the folder of its vaults, and a new one after -o.")
        rows = rows_changed = restored = 0
        notices: dict[str, None] = {}
        with draft_folder(as_path(output), private=True) as draft:
            for done, vault in enumerate(found, 1):
                member = vault.relative_to(as_path(vaults)).as_posix().removesuffix(SUFFIX)
                if self.is_partial and not (source / member).exists():
                    continue
                with naming_faults(source / member):
                    with open_vault(vault, self.key) as opened:
                        target, files = draft / (opened.name or member), opened.files
                    if not target.resolve().is_relative_to(draft) or target.exists():
                        raise FairveilError("Its vault belongs to another file: use the run's own.")
                    target.parent.mkdir(parents=True, exist_ok=True)
                    summary = replace(self, on_progress=ignore).file(source / member, target, vault)
                rows, rows_changed = rows + summary.rows, rows_changed + summary.rows_changed
                restored += 1
                notices |= dict.fromkeys(summary.notices)
                self.on_progress(rows_read(rows, done / len(found)))
            if not restored:
                raise FairveilError("No file has a vault of its name: restore each one by itself.")
        if files != len(found):
            notices[f"The run wrote {files:,} files, but there are vaults of {len(found):,}."] = (
                None
            )
        if spare := sum(path.is_file() for path in source.rglob("[!.]*")) - restored:
            notices[f"Files left out, as they have no vault: {spare:,}."] = None
        return RestoreSummary(rows=rows, rows_changed=rows_changed, notices=tuple(notices))

    def _opened(self, vaults: Iterable[Place]) -> Iterator[Vault]:
        for vault in vaults:
            with open_vault(vault, self.key) as opened:
                yield opened

    def _rows(
        self,
        place: Place,
        output: Place,
        vault: Vault,
        layout: Layout,
        restorer: RowRestorer | PartialRestorer,
    ) -> RestoreSummary:
        with (
            open_source(place, vault.selection, format=self.format, layout=layout) as source,
            open_sink(source, output, private=True) as sink,
        ):
            for record in source.documents():
                sink.write(*restorer.restore(record))
                if restorer.rows % _ROWS_BETWEEN_REPORTS == 1:
                    self.on_progress(rows_read(restorer.rows, source.progress()))
            restorer.finish()
        return RestoreSummary(
            rows=restorer.rows, rows_changed=restorer.rows_changed, notices=tuple(restorer.notices)
        )

    def _format_of(self, place: Place) -> str | None:
        return self.format or format_by_extension(name_of(place))

    def _is_same_format(self, place: Place, vault: Vault) -> bool:
        """Tell whether neither ``format`` nor the extension says that the file was converted."""
        now, then = self._format_of(place), vault.layout.get("format")
        return now in (None, then) or (now, then) == ("jsonl", "json")

    def _fitting_layout(self, place: Place, vault: Vault, head: Sequence[RowEntry]) -> Layout:
        """Read the file as its original was read, unless it fits the vault better as a new one."""

        def rows_that_fit(layout: Layout) -> int:
            restorer, count = RowRestorer(iter(head)), 0
            with (
                suppress(FairveilError),
                open_source(place, vault.selection, format=self.format, layout=layout) as source,
            ):
                for record in islice(source.documents(), len(head)):
                    restorer.restore(record)
                    count += 1
            return count

        is_same = self._is_same_format(place, vault)
        likelier, other = (vault.layout, {}) if is_same else ({}, vault.layout)
        if not is_file(place):
            return likelier
        fitting = rows_that_fit(likelier)
        return other if fitting < len(head) and rows_that_fit(other) > fitting else likelier

    def _plain_text(self, place: Place, output: Place, vault: Vault) -> RestoreSummary:
        with ExitStack() as stack:
            source = stack.enter_context(open_input(place, vault.layout.get("legacy_encoding")))
            refuse_overwriting(source.identity, output)
            reader = PlainReader(TextInput(source), Columns(Selection()))
            refuse_conversion(reader, source.name, output)
            writer = reader.writer(stack.enter_context(packed_output(output, private=True)))
            restorer = ParagraphRestorer(vault.entries, reader.text.lines())
            for piece in restorer.restore():
                writer.write(RawRecord((), "", piece), ())
                if restorer.rows % _ROWS_BETWEEN_REPORTS == 1:
                    self.on_progress(rows_read(restorer.rows, reader.progress()))
        return RestoreSummary(rows=restorer.rows, rows_changed=restorer.rows_changed)


def _vaults_in(place: Place) -> list[Path]:
    return sorted(as_path(place).rglob(f"*{SUFFIX}")) if is_folder(place) else []
