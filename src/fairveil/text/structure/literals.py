"""JSON and Python literals. Neither `json` nor `ast` gives offsets, or reads NumPy's arrays."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from fairveil.text.structure.values import Cursor, ParsedValue, Quoting, number_quoting

_TOKEN = re.compile(
    r"""\s*+(?:
        (?:"(?P<double>(?>[^"\\]++|\\.)*+)"|'(?P<single>(?>[^'\\]++|\\.)*+)')(?P<key>\s*+:)?
      | (?P<number>-?[0-9]++(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]++)?)
      | (?P<constant>true|false|null|True|False|None|NaN|nan|-?Infinity)
      | (?P<call>(?:np\.)?(?:array|u?int[0-9]{1,2}|float[0-9]{2}|str_)\()
      | (?P<open>[\[({]) | (?P<close>[\])}])
      | , | dtype=(?:object|u?int[0-9]{1,2}|float[0-9]{2}|'<U[0-9]{1,9}')
    )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(
    r"""\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w
      | \\(?:u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|x[0-9a-fA-F]{2}|["'\\/bfnrt])""",
    re.VERBOSE,
)
_PYTHON_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\0": "\\x00"})
_DEEPEST = 200


def _unescape(escape: str) -> str:
    if escape[1] not in "Ux'":
        return str(json.loads(f'"{escape}"'))
    with warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(f'"{escape}"'))


def _as_json(text: str, *, is_ascii: bool) -> str:
    return json.dumps(text, ensure_ascii=is_ascii)[1:-1]


def _as_python(text: str) -> str:
    return text.translate(_PYTHON_ESCAPES)


JSON = Quoting(_ESCAPE, _unescape, partial(_as_json, is_ascii=False))
ASCII_JSON = JSON._replace(escape=partial(_as_json, is_ascii=True))
PYTHON = JSON._replace(escape=_as_python)
_JSON_NUMBER, _PYTHON_NUMBER = number_quoting(json.dumps, "null"), number_quoting(repr, "None")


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


def literal_values(cursor: Cursor, *, is_ascii: bool = False) -> Iterator[ParsedValue]:
    """Yield the keys and values of the list or mapping that begins here, or raise `ValueError`.

    A column is like ".user.phones[0]".
    """
    levels, number = [_Level("", is_list=False)], _JSON_NUMBER
    while (token := cursor.match(_TOKEN)) and len(levels) <= _DEEPEST:
        kind, level = token.lastgroup, levels[-1]
        if kind in ("double", "single", "key"):
            group = "double" if token["single"] is None else "single"
            quoting = PYTHON if group == "single" else ASCII_JSON if is_ascii else JSON
            value = cursor.value(
                token, group, "" if kind == "key" else level.next_column(), quoting
            )
            if kind == "key":
                level.key, number = (
                    value.text,
                    _PYTHON_NUMBER if quoting is PYTHON else _JSON_NUMBER,
                )
            yield value._replace(is_key=kind == "key")
        elif kind == "number":
            yield cursor.value(token, kind, level.next_column(), number)
        elif kind == "constant":
            level.next_column()
        elif kind in ("open", "call"):
            levels.append(_Level(level.next_column(), is_list=kind == "open"))
        elif kind == "close":
            levels.pop()
        if len(levels) <= 1:
            return
    raise ValueError
