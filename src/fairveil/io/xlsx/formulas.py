"""Take a formula apart, so that its sheets, names and literals can be replaced."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from openpyxl.utils.cell import quote_sheetname

_TOKEN = re.compile(
    r"""(?P<literal>"(?:[^"]|"")*+" | [0-9]{7,}+(?![\w.]))
      | (?P<sheets>'(?:[^']|'')++'! | (?!\$?[A-Z]{1,3}\$?[0-9]+:)[\w.]++(?::[\w.]++)?!)
      | (?P<syntax>[A-Za-z_][\w.]*+\( | \#[A-Z/0]++[!?]? | [0-9.]++(?:E[-+]?[0-9]++)?
        | \$?[A-Z]{1,3}:\$?[A-Z]{1,3}(?![\w.(]) | (?:\$?[A-Z]{1,3}\$?[0-9]++|TRUE|FALSE)(?![\w.])
        | [-+*/^&=<>%(){},;:$@\#\s])
      | (?P<name>[\w.\\]++|.)""",
    re.VERBOSE | re.DOTALL,
)
# Two rows have different stand-ins for one person, so what matches rows would give new results.
_MATCHES_ROWS = re.compile(r"(?:LOOKUP|MATCH|(?<=[A-Z])IFS?|INDIRECT|FILTER|UNIQUE|SUMPRODUCT)\(")


@dataclass(frozen=True, slots=True)
class Formula:
    """``tokens`` are pairs of a kind and a spelling. An array formula fills the cells ``array``."""

    tokens: list[tuple[str | None, str]]
    array: str = ""

    @classmethod
    def parse(cls, text: str, array: str = "") -> "Formula":
        return cls([(token.lastgroup, token[0]) for token in _TOKEN.finditer(text)], array)

    def literals(self) -> list[str]:
        """Return the strings and the long numbers."""
        return [_unquoted(text, '"') for kind, text in self.tokens if kind == "literal"]

    def is_constant(self) -> bool:
        """Tell whether it has only numbers and functions in it."""
        return all(
            kind == "syntax" and (text.endswith("(") or not text.lstrip("$")[:1].isalpha())
            for kind, text in self.tokens
        )

    def only_calculates(self) -> bool:
        """Tell whether replacing identifiers leaves both it and its result as they are."""
        return not any(self.literals()) and not any(_MATCHES_ROWS.search(t) for _, t in self.tokens)

    def needs_only(self, sheets: Collection[str], names: Collection[str]) -> bool:
        """Tell whether it refers only to these, given in lower case: to no table or other file."""
        return all(
            text.lower() in names if kind == "name" else all(s in sheets for s in _sheets(text))
            for kind, text in self.tokens
            if kind in ("name", "sheets")
        )

    def spelled(
        self, sheets: Mapping[str, str], names: Mapping[str, str], literals: Iterator[str]
    ) -> str:
        """Return the formula with the new names of sheets and ranges, and new ``literals``."""
        pieces = []
        for kind, text in self.tokens:
            if kind == "sheets" and [sheets[each].lower() for each in _sheets(text)] != _sheets(
                text
            ):
                text = quote_sheetname(":".join(sheets[each] for each in _sheets(text))) + "!"
            elif kind == "name":
                text = names[text.lower()]
            elif kind == "literal":
                new = next(literals, _unquoted(text, '"'))
                text = (
                    new if (text + new).isdecimal() and new else '"' + new.replace('"', '""') + '"'
                )
            pieces.append(text)
        return "".join(pieces)


def _sheets(prefix: str) -> list[str]:
    return _unquoted(prefix.removesuffix("!"), "'").lower().split(":")


def _unquoted(text: str, mark: str) -> str:
    return text[1:-1].replace(2 * mark, mark) if text.startswith(mark) else text
