from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from fairveil.io.columns.selection import Selection
from fairveil.io.source import open_sink, open_source
from fairveil.text.document import Segment


@dataclass
class Result:
    rows: list[list[Segment]]
    path: Path
    notices: list[str]
    name_columns: list[str]
    layout: dict

    @property
    def data(self) -> bytes:
        return self.path.read_bytes()

    @property
    def text(self) -> str:
        return self.data.decode()

    @property
    def cells(self) -> list[dict[str, str]]:
        return [{field.column: field.text for field in row} for row in self.rows]


@pytest.fixture(scope="session")
def rewrite(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Result]:
    """Save ``content`` as ``name`` and copy it, passing each field's text through ``change``."""
    folder = tmp_path_factory.mktemp("files")
    numbers = count()

    def run(
        name: str,
        content: str | bytes,
        change: Callable[[str], str] = str,
        *,
        output: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
        **selection: tuple[str, ...],
    ) -> Result:
        number = next(numbers)
        path, target = folder / f"{number}-in-{name}", folder / f"{number}-out-{output or name}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with (
            open_source(path, Selection(**selection), format=format, encoding=encoding) as source,
            open_sink(source, target) as sink,
        ):
            records = list(source.documents())
            for record in records:
                sink(record, record.edits_to(change(each.text) for each in record.segments))
        rows = [list(record.segments) for record in records]
        return Result(rows, target, source.notices, source.columns.name_columns, source.layout)

    return run


@pytest.fixture(scope="session")
def hide() -> Callable[[str], str]:
    return lambda text: text.replace("Maria", "X")
