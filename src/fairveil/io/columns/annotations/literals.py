"""Read JSON or a Python literal inside a cell, and note where each of its values stands.

Neither `json` nor `ast` can: one forgets the places, and both refuse how NumPy prints arrays.
"""

import ast
import json
import re
import warnings
from dataclasses import dataclass

from fairveil.limits import NESTING
from fairveil.text.document import Quoting

_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<string>"(?>[^"\\]++|\\.)*+"|'(?>[^'\\]++|\\.)*+')(?P<key>\s*+:)?
      | (?P<number>-?[0-9]++(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]++)?)
      | (?P<constant>true|false|null|True|False|None|NaN|nan)
      | (?P<call>(?:np\.)?(?:array|u?int[0-9]{1,2}|float[0-9]{2}|str_)\()
      | (?P<open>[\[({]) | (?P<close>[\])}])
      | , | dtype=(?:object|u?int[0-9]{1,2}|float[0-9]{2}|'<U[0-9]{1,9}')
    )""",
    re.VERBOSE,
)
_PYTHON_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\0": "\\x00"})


@dataclass(frozen=True, slots=True, eq=False)
class Leaf:
    """A string or number in the field numbered ``field``, spelled by the characters ``at``."""

    field: int
    at: tuple[int, int]
    column: str
    text: str
    quoting: Quoting = ""
    is_number: bool = False


@dataclass(slots=True)
class _Level:
    column: str
    is_list: bool
    count: int = 0
    key: str | None = None

    def next_column(self) -> str:
        if self.key is not None:
            return f"{self.column}.{self.key}"
        self.count += 1
        return f"{self.column}[{self.count - 1}]" if self.is_list else self.column


def read_literal(cell: str, column: str, field: int) -> tuple[list[Leaf], list[str]] | None:
    """Return the values and the keys of the list or mapping in ``cell``, if it is one."""
    leaves: list[Leaf] = []
    keys: list[str] = []
    levels = [_Level(column, is_list=False)]
    as_json: Quoting = "ascii json" if cell.isascii() and "\\u" in cell else "json"
    position, end = 0, len(cell.rstrip())
    while position < end:
        token = _TOKEN.match(cell, position)
        if token is None or not 0 < len(levels) <= NESTING:
            return None
        position, kind, level = token.end(), token.lastgroup, levels[-1]
        if kind in ("string", "key"):
            if (text := _unquoted(token["string"])) is None:
                return None
            start, stop = token.span("string")
            if kind == "key":
                level.key = text
                keys.append(text)
            else:
                quoting: Quoting = "'" if cell[start] == "'" else as_json
                leaves.append(
                    Leaf(field, (start + 1, stop - 1), level.next_column(), text, quoting)
                )
        elif kind == "number":
            leaves.append(Leaf(field, token.span(kind), level.next_column(), token[kind], "", True))
        elif kind == "constant":
            level.next_column()
        elif kind in ("open", "call"):
            levels.append(_Level(level.next_column(), is_list=kind == "open"))
        elif kind == "close":
            levels.pop()
    return (leaves, keys) if len(levels) == 1 else None


def escaped(text: str, quoting: Quoting) -> str:
    """Return ``text`` as it must be spelled between its quotes."""
    if quoting == "'":
        return text.translate(_PYTHON_ESCAPES)
    return json.dumps(text, ensure_ascii=quoting == "ascii json")[1:-1] if quoting else text


def _unquoted(spelling: str) -> str | None:
    if "\\" not in spelling:
        return spelling[1:-1]
    for read in (json.loads, ast.literal_eval):
        try:
            # Python's warning of an unknown escape would quote the data.
            with warnings.catch_warnings(action="ignore"):
                return str(read(spelling))
        except (ValueError, SyntaxError):
            continue
    return None
