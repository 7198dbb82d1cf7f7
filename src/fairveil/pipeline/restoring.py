"""Undo the edits of a vault in one file."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from fairveil.columns.selection import Columns, Selection
from fairveil.errors import FairveilError
from fairveil.formats.plain import PlainReader
from fairveil.formats.registry import refuse_conversion
from fairveil.formats.source import open_sink, open_source
from fairveil.keys import Key
from fairveil.progress import OnProgress, rows_read
from fairveil.records import Layout
from fairveil.storage.atomic import packed_output, refuse_overwriting
from fairveil.storage.decoding import TextInput
from fairveil.storage.inputs import open_input
from fairveil.vault.contents import Entry, Vault, open_vault
from fairveil.vault.paragraphs import ParagraphRestorer
from fairveil.vault.rows import RowRestorer
from fairveil.vault.spelling import Spelled

_ROWS_BETWEEN_REPORTS = 256
_ROWS_TRIED = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class RestoreSummary:
    """Counts alone: it holds no text from the data."""

    rows: int
    rows_changed: int
    notices: tuple[str, ...] = ()


def restore_one(
    source: str | Path,
    output: str | Path,
    vault: str | Path,
    key: Key,
    format: str | None,
    on_progress: OnProgress | None,
) -> RestoreSummary:
    with open_vault(vault, key) as opened:
        if opened.is_plain_text:
            return _restore_text(source, output, opened, on_progress)
        return _restore_rows(source, output, opened, format, on_progress)


def _restore_rows(
    path: str | Path,
    output: str | Path,
    vault: Vault,
    format: str | None,
    on_progress: OnProgress | None,
) -> RestoreSummary:
    first = list(islice(vault.entries, _ROWS_TRIED))
    layout = _fitting_layout(path, vault, format, first)
    restorer = RowRestorer(chain(first, vault.entries))
    with (
        open_source(path, vault.selection, format=format, layout=layout) as source,
        open_sink(source, output, private=True) as sink,
    ):
        for record in source.records():
            sink.write(*restorer.restore(record))
            if on_progress and restorer.rows % _ROWS_BETWEEN_REPORTS == 1:
                on_progress(rows_read(restorer.rows, source.progress()))
        restorer.finish()
    return RestoreSummary(
        rows=restorer.rows, rows_changed=restorer.rows_changed, notices=tuple(restorer.notices)
    )


def _fitting_layout(
    path: str | Path, vault: Vault, format: str | None, first: Sequence[Entry]
) -> Layout:
    """Read the file as its original was read, unless it fits the vault better as a new format."""

    def rows_that_fit(layout: Layout) -> int:
        restorer, count = RowRestorer(iter(first)), 0
        with (
            suppress(FairveilError),
            open_source(path, vault.selection, format=format, layout=layout) as source,
        ):
            for record in islice(source.records(), len(first)):
                restorer.restore(record)
                count += 1
        return count

    if str(path) == "-" or not Path(path).is_file():
        return vault.layout
    fitting = rows_that_fit(vault.layout)
    return {} if fitting < len(first) and rows_that_fit({}) > fitting else vault.layout


def _restore_text(
    path: str | Path, output: str | Path, vault: Vault, on_progress: OnProgress | None
) -> RestoreSummary:
    with ExitStack() as stack:
        source = stack.enter_context(open_input(path, vault.layout.get("legacy_encoding")))
        refuse_overwriting(source.status, output)
        reader = PlainReader(TextInput(source), Columns(Selection()))
        refuse_conversion(reader, path, output)
        stream = stack.enter_context(packed_output(output, private=True))
        writer = reader.writer(stream)
        restorer = ParagraphRestorer(vault.entries, reader.text.lines())
        for piece in restorer.restore():
            writer.write(Spelled((), "", piece), ())
            if on_progress and restorer.rows % _ROWS_BETWEEN_REPORTS == 1:
                on_progress(rows_read(restorer.rows, reader.progress()))
    return RestoreSummary(rows=restorer.rows, rows_changed=restorer.rows_changed)
