"""Polars' DataFrame and Series, read as Arrow tables."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from fairveil.io.arrow.tables import ArrowContent
from fairveil.io.columns.selection import Columns


class PolarsContent:
    """The rows of a DataFrame or a Series. A Series without a name is the column "text"."""

    def __init__(self, data: Any, columns: Columns) -> None:
        self._data = data
        frame = data.to_frame(data.name or "text") if isinstance(data, pl.Series) else data
        self._arrow = ArrowContent(frame.to_arrow(), columns)
        # An Enum's categories are part of its type, and those of a scanned column may be names.
        enums = (column for column in frame if column.dtype == pl.Enum)
        self._kept = [column for column in enums if columns.choose((column.name,)) is False]
        self.records = self._arrow.records

    def rebuild(self, texts: Sequence[Sequence[str]]) -> Any:
        frame = pl.DataFrame(self._arrow.rebuild(texts)).with_columns(self._kept)
        if isinstance(self._data, pl.Series):
            return frame.to_series().alias(self._data.name)
        return frame
