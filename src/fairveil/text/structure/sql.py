"""SQL as dumps have it. The values of INSERT and COPY get the columns of their table."""

import re
from collections.abc import Iterator

from fairveil.text.document import DATABASE_LOGIN
from fairveil.text.structure.values import Cursor, ParsedValue, Quoting, boundary, number_quoting

_NAME = r"""(?:[\w$]++|"[^"\n]++"|`[^`\n]++`|\[[^\]\n]++\])"""
_TABLE = rf"(?:{_NAME}\.)*(?P<table>{_NAME})\s*+"
_COLUMNS = rf"(?:\((?P<columns>(?:\s*+{_NAME}\s*+,?)++)\)\s*+)?"
STATEMENT = re.compile(
    rf"""(?:(?P<insert>(?:INSERT|REPLACE)(?:\s++(?:IGNORE|OR\ \w++|INTO))*+)
           |(?P<create>CREATE(?:\s++\w++)?\s++TABLE(?:\s++IF\ NOT\ EXISTS)?)|COPY)\s++{_TABLE}
        (?(create)(?=\()|{_COLUMNS}
          (?(insert)(?:OVERRIDING\ \w++\ VALUE\s++)?VALUES\s*+(?=\()
            |FROM\s++stdin(?P<options>[^;]{{0,200}}+);[\ \t]*+\r?\n?))""",
    re.VERBOSE | re.IGNORECASE,
)
_TOKENS = r"""
    (?P<blank>\s++) | (?:--|\#\ )(?P<comment>[^\r\n]*+) | /\*(?!!)(?P<block>(?s:.*?))(?:\*/|\Z)
  | (?P<sequence>(?:(?<=nextval\()|(?<=setval\())'[\w."]++')
  | (?:[NEne]|_\w++\ ?)?'(?P<string>(?s:[^'\\]++|''|{backslash}\\.)*+)'?
  | "(?P<double>(?s:[^"\\]++|""|\\.)*+)"? | `(?P<name>[^`]*+)`?
  | (?P<tag>\$[A-Za-z_]*+\$)(?P<body>(?s:.*?))(?:(?P=tag)|\Z)
  | (?P<hex>0x[0-9A-Fa-f]++)
  | (?P<number>(?<![\w.])-?[0-9]++(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?(?!\w))
  | (?P<word>\w++) | (?P<mark>(?s:.))"""
# Only MySQL always takes a backslash for an escape. Elsewhere, 'C:\' is a whole string.
_MYSQL_TOKEN = re.compile(_TOKENS.format(backslash=""), re.VERBOSE)
_TOKEN = re.compile(_TOKENS.format(backslash=r"\\(?='\s*+[,);])|"), re.VERBOSE)
_NEXT_TUPLE = re.compile(r"\s*+,?\s*+(?:--(?P<comment>[^\r\n]*+)|(?=\())")
_END_OF_COPY = re.compile(r"\\\.|\Z")
_CELL = re.compile(r"(?P<cell>[^\t\r\n]*+)(?:(?P<more>\t)|\r?\n?)")
_CSV_CELL = re.compile(r'(")?(?P<cell>(?(1)(?:[^"]|"")*+|[^,\r\n]*+))"?(?:(?P<more>,)|\r?\n?)')
# What opens no statement may be the rows of a form that is not known, and must be scanned.
_OTHER_LINE = re.compile(
    r"""\s*+(?!--|/\*|\#\ |[;(*]|\\[.a-z]|(?i:{})\b)(?P<line>[^\r\n]++)""".format(
        "|".join(
            """alter analyze begin call comment commit copy create declare delete delimiter do drop
            end exec flush go grant if insert lock merge pragma refresh replace reset revoke
            rollback select set start truncate unlock update use with""".split()
        )
    )
)
# A server's own settings look like codes, and a dump does not load once they have changed.
_SETTING = re.compile(
    r"""\s*+SET\s++(?:client_encoding|default_\w++|search_path|time_?zone|sql_mode|names)
        \s*+(?:=|TO)?\s*+'[\w,/:+-]*+' | \s*+/\*![0-9]++\ SET\ [\w@=,'+:\ ]*+\*/""",
    re.VERBOSE | re.IGNORECASE,
)
_LOGIN = r"""\s*+(?!(?:PUBLIC|CURRENT_\w+|SESSION_USER|DEFAULT|NONE|ALL|MAPPING|SCHEMA)\b|\w++\.)
    (?P<quote>["'`\[])?(?P<login>(?(quote)[^"'`\]\n]++|\w++))(?(quote).)(?:@[^\s,;*]++)?"""
# The words before the login of a database's user. TO and FROM are such only in some statements.
_OWNER = rf"""(?:OWNER\ TO|GRANTED\ BY|(?:SESSION|SCHEMA(?:\ {_NAME})?)\ AUTHORIZATION
    |(?:CREATE|ALTER|DROP|SET|FOR)\ (?:ROLE|USER)(?:\ IF(?:\ NOT)?\ EXISTS)?)\b|DEFINER\s*+=
    |GRANT(?=\ (?-i:["a-z])\S*+\ TO\b)"""
_RECEIVER = r"(?<!RENAME\ )TO(?:\ (?:GROUP|ROLE|USER))?\b"
_USER, _NEXT_USER, _TO, _FROM = (
    re.compile(f"(?:{words}){_LOGIN}", re.VERBOSE | re.IGNORECASE)
    for words in (
        _OWNER,
        ",",
        f"{_OWNER}|{_RECEIVER}",
        rf"{_OWNER}|FROM\b",
    )
)
_GRANTEES = {"grant": _TO, "policy": _TO, "revoke": _FROM}
_COUNTER = re.compile(r"""setval\('(?:[\w"]++\.)?"?(?P<column>\w+)_seq"?', (?P<last>[0-9]++)""")
_CONSTRAINTS = frozenset("check constraint foreign fulltext index key primary unique".split())
_OPERATORS = frozenset("by default ilike in is like not to".split())
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}


def _unescape(escape: str) -> str:
    return _CONTROLS.get(escape[1], escape[1])


def _doubling(quote: str, escapes: str) -> Quoting:
    pattern = re.compile(rf"{quote * 2}|\\[{escapes}]")
    return Quoting(pattern, _unescape, lambda new: new.replace(quote, quote * 2))


_STRING, _MYSQL_STRING = _doubling("'", "'"), _doubling("'", "\\\\'\"nrt0")
_DOUBLE = _doubling('"', "\\\\'\"nrt0")
_NUMBER = number_quoting(lambda new: f"'{_STRING.escape(new)}'", "NULL")
_COPIED = Quoting(
    re.compile(r"\\[\\nrt]"),
    _unescape,
    lambda new: new.translate({9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\"}),
    mend=lambda new: new or "\\N",
)
COUNTER = Quoting(is_number=True)
"""That of a sequence's last value, which must stay above the new keys of its column."""
_LOGIN_QUOTING = Quoting(mend=lambda new: re.sub(r"[^\w.@-]|\A\Z", "_", new))
_QUOTINGS = {
    "double": _DOUBLE,
    "number": _NUMBER,
    "body": Quoting(),
    "hex": Quoting(mend=lambda new: new if len(new) > len("0x") else "''"),
}
_COMMENT = Quoting(escape=lambda new: new.replace("\n", " "))


class SqlScanner:
    """Remembers the columns of each CREATE TABLE, for the INSERT that does not list them."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor, self._token, self._string = cursor, _TOKEN, _STRING
        self._tables: dict[str, list[str]] = {}
        self._has_ended = False

    def values(self) -> Iterator[ParsedValue]:
        """Yield the values of a whole file. Outside a row, the word before one is its column."""
        column, is_between, user = "", True, _USER
        while True:
            if (statement := self.statement()) is not None:
                yield from statement
                is_between = self._has_ended
            elif is_between and self._cursor.match(_SETTING):
                is_between = False
            elif is_between and (line := self._cursor.match(_OTHER_LINE)):
                yield self._cursor.value(line, "line", "")
            elif login := self._cursor.match(user):
                is_between, user = False, _GRANTEES.get(login[0][:5].lower(), user)
                while login:
                    yield self._cursor.value(login, "login", DATABASE_LOGIN, _LOGIN_QUOTING)
                    login = self._cursor.match(_NEXT_USER) if user is not _USER else None
            elif counter := self._cursor.match(_COUNTER):
                yield self._cursor.value(counter, "last", counter["column"], COUNTER)
            elif not (token := self._cursor.match(self._token)):
                return
            elif token.lastgroup in ("word", "name", "double"):
                self._note_dialect(token[0])
                word = token[token.lastgroup]
                user = _GRANTEES.get(token[0].lower(), user)
                column, is_between = column if word.lower() in _OPERATORS else word, False
            elif token[0] == ";":
                column, is_between, user = "", True, _USER
                yield boundary(self._cursor.position)
            else:
                yield from self._value(token, column)

    def statement(self) -> Iterator[ParsedValue] | None:
        """Return the values of the INSERT, COPY or CREATE TABLE that begins here, if one does."""
        if not (found := self._cursor.match(STATEMENT)):
            return None
        self._note_dialect(found[0])
        self._has_ended = found["options"] is not None
        table = found["table"].strip('"`[]')
        if found["create"]:
            return self._definition(table)
        listed = [name.strip('"`[]') for name in re.findall(_NAME, found["columns"] or "")]
        columns = [f"{table}.{name}" for name in listed or self._tables.get(table.lower(), [])]
        if found["insert"]:
            return self._tuples(table, columns)
        return self._lines(table, columns, is_csv="csv" in found["options"].lower())

    def _note_dialect(self, source: str) -> None:
        if "`" in source:
            self._token, self._string = _MYSQL_TOKEN, _MYSQL_STRING

    def _items(self) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield each token between two parentheses, with the number of commas before it."""
        depth = commas = 0
        while token := self._cursor.match(self._token):
            depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(token[0], 0)
            commas += token[0] == "," and depth == 1
            if not depth:
                return
            yield commas, token

    def _definition(self, table: str) -> Iterator[ParsedValue]:
        names: dict[int, str] = {}
        is_comment = False
        for number, token in self._items():
            if token.lastgroup in ("word", "name", "double"):
                is_comment = token[0].lower() == "comment"
                is_constraint = token[0].lower() in _CONSTRAINTS
                names.setdefault(number, "" if is_constraint else token[token.lastgroup])
            elif token.lastgroup != "number":
                # A default or an enum's value fares as the column's own values do.
                is_own = names.get(number) and not is_comment
                yield from self._value(token, f"{table}.{names[number]}" if is_own else "")
        self._tables[table.lower()] = list(filter(None, names.values()))

    def _tuples(self, table: str, columns: list[str]) -> Iterator[ParsedValue]:
        while found := self._cursor.match(_NEXT_TUPLE):
            if found.lastgroup:
                yield from self._value(found, "")
                continue
            yield boundary(self._cursor.position)
            for number, token in self._items():
                yield from self._value(token, _column(table, columns, number))

    def _lines(self, table: str, columns: list[str], *, is_csv: bool) -> Iterator[ParsedValue]:
        number = 0
        while number or not self._cursor.match(_END_OF_COPY):
            if not number:
                yield boundary(self._cursor.position)
            cell = self._cursor.match(_CSV_CELL if is_csv else _CELL)
            assert cell is not None
            if cell["cell"] not in ("", "\\N"):
                quoting = _DOUBLE if is_csv else _COPIED
                yield self._cursor.value(cell, "cell", _column(table, columns, number), quoting)
            number = number + 1 if cell["more"] else 0

    def _value(self, token: re.Match[str], column: str) -> Iterator[ParsedValue]:
        kind = token.lastgroup or ""
        quotings = {"string": self._string, **_QUOTINGS}
        if kind in quotings or kind in ("comment", "block"):
            own = column if kind in quotings else ""
            yield self._cursor.value(token, kind, own, quotings.get(kind, _COMMENT))


def _column(table: str, columns: list[str], number: int) -> str:
    return columns[number] if number < len(columns) else f"{table}.{number + 1}"
