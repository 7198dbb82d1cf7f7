"""pandas' DataFrame and Series."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from fairveil.errors import FairveilError
from fairveil.io.columns.labels import is_all_label
from fairveil.io.columns.rows import under_row_label
from fairveil.io.columns.selection import Columns
from fairveil.io.csv.header import is_familiar_heading, is_plain_heading
from fairveil.io.values import TOO_NARROW, Cells, Walker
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

        self._parts: dict[int, tuple[str, Any]] = {}
        groups = []
        for position, (label, part) in enumerate(parts):
            name = ".".join(map(str, label)) if isinstance(label, tuple) else str(label)
            columns.note_headings([name])
            has_numbers = part.dtype.kind in "iuf" and columns.holds_offsets((name,))
            may_hold_text = has_numbers or _may_hold_text(part.dtype)
            is_categorical = isinstance(part.dtype, pd.CategoricalDtype)
            if columns.is_group((name,)):
                groups.append((name, part))
            elif may_hold_text and not (is_categorical and columns.choose((name,)) is False):
                self._parts[position] = name, part
                columns.note_empty((name,))
            else:
                columns.choose((name,))
                _note_copied(part, name, columns)
        columns.note_headings(str(name) for name in frame.columns.names if name is not None)
        if data.attrs:
            columns.notices.append("The attrs were dropped, because metadata can hold names.")
        read = [*self._parts.values(), *groups]
        names, values = [name for name, _ in read], [part.tolist() for _, part in read]
        rows = (
            Cells(zip(names, (each[i] for each in values), strict=True)) for i in range(len(frame))
        )
        # A form has its labels in the index, or in the first column if it has no headings.
        has_headings = frame.columns.dtype.kind != "i" or frame.empty
        side = frame.index if has_headings or frame.index.dtype.kind == "O" else frame.iloc[:, 0]
        self.documents = list(map(walker.read, rows, (partial(under_row_label, at) for at in side)))

    def rebuild(self, edits: Sequence[Edits]) -> Any:
        rows = list(map(self._walker.rebuilt, self.documents, edits))
        frame, levels = self._frame.copy(), list(self._levels)
        width = frame.shape[1]
        for number, (position, (_, old)) in enumerate(self._parts.items()):
            new = _series_like(old, [row[number] for row in rows])
            if position < width:
                frame.isetitem(position, new.set_axis(frame.index))
            else:
                levels[position - width] = pd.Index(new, dtype=new.dtype, name=old.name)
        if any(position >= width for position in self._parts):
            is_multi = isinstance(frame.index, pd.MultiIndex)
            frame.index = pd.MultiIndex.from_arrays(levels) if is_multi else levels[0]
        frame.attrs = {}
        if self._is_row:
            return frame.iloc[0].rename(None if self._data.name is None else frame.index[0])
        if isinstance(self._data, pd.Series):
            return frame.iloc[:, 0].rename(self._data.name)
        return frame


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


def _note_copied(part: Any, name: str, columns: Columns) -> None:
    if isinstance(part, pd.RangeIndex):
        return
    values = part.dtype.categories if isinstance(part.dtype, pd.CategoricalDtype) else part
    if values.dtype.kind == "M" or isinstance(values.dtype, pd.PeriodDtype):
        columns.note_date((name,))
    elif values.dtype.kind in "iuf":
        columns.note_numbers((name,), values.dropna().to_numpy(float))


def _may_hold_text(dtype: Any) -> bool:
    if isinstance(dtype, pd.CategoricalDtype):
        return _may_hold_text(dtype.categories.dtype)
    return dtype.kind not in "biufcmM" and not isinstance(dtype, pd.IntervalDtype | pd.PeriodDtype)


def _series_like(old: Any, values: list[Any]) -> Any:
    """Return ``values`` in ``old``'s dtype, sharing no categories or buffers with it."""
    if isinstance(old.dtype, pd.CategoricalDtype):
        codes = old.array.codes.tolist()
        ranked = sorted(range(len(values)), key=codes.__getitem__)
        used = list(dict.fromkeys(values[index] for index in ranked if codes[index] >= 0))
        categories = pd.Index(used, dtype=old.dtype.categories.dtype)
        return pd.Series(pd.Categorical(values, categories, ordered=old.dtype.ordered))
    try:
        return pd.Series(values, dtype=old.dtype)
    except OverflowError:
        raise FairveilError(TOO_NARROW) from None
