"""pandas' DataFrame and Series."""

from collections.abc import Sequence
from functools import partial
from operator import is_
from typing import Any

import pandas as pd

from fairveil.io.columns.labels import is_all_label
from fairveil.io.columns.places import place_of
from fairveil.io.columns.rows import under_row_label
from fairveil.io.columns.selection import Columns
from fairveil.io.csv.header import is_familiar_heading, is_plain_heading
from fairveil.io.typed import wrapped
from fairveil.io.values import Members, Walker
from fairveil.text.document import Edits

_MOST_HEADINGS = 1000


class FrameContent:
    """The rows of a DataFrame or a Series. Each level of the index counts as a column.

    A Series is a column, unless it is a row with headings for its index.
    """

    def __init__(self, data: Any, walker: Walker) -> None:
        self._data, self._walker, columns = data, walker, walker.columns
        self._is_row = isinstance(data, pd.Series) and _is_row(data, columns.selection.mentioned)
        is_series = isinstance(data, pd.Series) and not self._is_row
        frame = data.to_frame() if isinstance(data, pd.Series) else data
        self._frame = frame = frame.T if self._is_row else frame
        self._levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
        labels = ["text" if data.name is None else data.name] if is_series else frame.columns
        parts = [(label, frame.iloc[:, position]) for position, label in enumerate(labels)]
        parts += [("index" if level.name is None else level.name, level) for level in self._levels]

        self._parts: dict[int, tuple[str, Any, list[Any]]] = {}
        for position, (label, part) in enumerate(parts):
            name = ".".join(map(str, label)) if isinstance(label, tuple) else str(label)
            if _is_read(part, name, columns):
                self._parts[position] = name, part, part.tolist()
                columns.note_empty((name,))
        if data.attrs:
            columns.notices.append("The attrs were dropped, because metadata can hold names.")
        read = self._parts.values()
        rows = (Members((name, each[i]) for name, _, each in read) for i in range(len(frame)))
        # A form has its labels in the index, or in the first column if it has no headings.
        has_headings = frame.columns.dtype.kind != "i" or frame.empty
        side = frame.index if has_headings or frame.index.dtype.kind == "O" else frame.iloc[:, 0]
        self.documents = list(map(walker.read, rows, (partial(under_row_label, at) for at in side)))

    def rebuild(self, edits: Sequence[Edits]) -> Any:
        rows = list(map(self._walker.rebuilt, self.documents, edits))
        frame, levels = self._frame.copy(), list(self._levels)
        has_offsets = any(document.has_offsets() for document in self.documents)
        width, columns = frame.shape[1], self._walker.columns
        for number, (position, (name, old, values)) in enumerate(self._parts.items()):
            cells = [row[number] for row in rows]
            is_text = old.dtype.kind not in "biufM" and columns.choose((name,)) is not False
            if not is_text and all(map(is_, cells, values)):
                continue
            new = _series_like(old, cells, has_offsets=has_offsets)
            if position < width:
                frame.isetitem(position, new.set_axis(frame.index))
            else:
                levels[position - width] = pd.Index(new, dtype=new.dtype, name=old.name)
        if not all(map(is_, levels, self._levels)):
            is_multi = isinstance(frame.index, pd.MultiIndex)
            frame.index = pd.MultiIndex.from_arrays(levels) if is_multi else levels[0]
        frame.attrs = {}

        def rename(label: Any) -> Any:
            return columns.names.written(label) if isinstance(label, str) else label

        if any(rename(each) != each for label in frame.columns for each in _levels(label)):
            frame = frame.rename(columns=rename)
        frame = frame.rename_axis(index=rename, columns=rename)
        if self._is_row:
            return frame.iloc[0].rename(None if self._data.name is None else frame.index[0])
        if isinstance(self._data, pd.Series):
            return frame.iloc[:, 0].rename(rename(self._data.name))
        return frame


def _levels(label: Any) -> tuple[Any, ...]:
    return label if isinstance(label, tuple) else (label,)


def _is_row(series: Any, mentioned: Sequence[str]) -> bool:
    """Tell what ``df.apply(..., axis=1)`` passes from a column, whose index may hold names."""
    index, name = series.index[: _MOST_HEADINGS + 1].tolist(), series.name
    if not 0 < len(index) <= _MOST_HEADINGS or not all(isinstance(each, str) for each in index):
        return False
    if isinstance(name, str) and (name in mentioned or is_familiar_heading(name)):
        return False
    if any(each in mentioned or is_all_label(each) for each in index):
        return True
    # A row's name is its place in the frame's index, and that is mostly a number.
    is_numbered = name is not None and not isinstance(name, str)
    is_heading = is_plain_heading if is_numbered else is_familiar_heading
    return sum(map(is_heading, index)) >= len(index) / 2


def _is_read(part: Any, name: str, columns: Columns) -> bool:
    """Numbers are judged as a whole column, and most never pass through Python."""
    is_categorical = isinstance(part.dtype, pd.CategoricalDtype)
    values = part.dtype.categories if is_categorical else part
    kind = values.dtype.kind
    if columns.is_group((name,)):
        return True
    if kind in "cm" or isinstance(values.dtype, pd.IntervalDtype | pd.PeriodDtype):
        columns.choose((name,))
        return False
    if (is_categorical or kind in "biufM") and columns.choose((name,)) is False:
        return False
    if kind not in "biuf" or place_of(name).is_value:
        return True
    largest = abs(values.dropna().to_numpy(float)).max(initial=0)
    return not isinstance(part, pd.RangeIndex) and columns.wants_numbers(name, largest)


def _series_like(old: Any, values: list[Any], *, has_offsets: bool = False) -> Any:
    """Return ``values`` in ``old``'s dtype, sharing no categories or buffers with it."""
    if isinstance(old.dtype, pd.CategoricalDtype):
        codes = old.array.codes.tolist()
        ranked = sorted(range(len(values)), key=codes.__getitem__)
        used = list(dict.fromkeys(values[index] for index in ranked if codes[index] >= 0))
        categories = pd.Index(_series_like(old.dtype.categories, used)).dropna().unique()
        return pd.Series(pd.Categorical(values, categories, ordered=old.dtype.ordered))
    dtype = old.dtype
    if dtype.kind in "biufM":
        # A placeholder is no number or date.
        values = [None if isinstance(each, str) else each for each in values]
    if dtype.kind in "iu":
        fit = partial(wrapped, bits=8 * dtype.itemsize + (dtype.kind == "u"), is_offset=has_offsets)
        values = [fit(each) if isinstance(each, int) else each for each in values]
    if dtype.kind in "biu" and any(each is None for each in values):
        dtype = pd.Series(dtype=dtype).convert_dtypes().dtype
    return pd.Series(values, dtype=dtype)
