"""A cell's value as text, and the way back from new text to a stored value."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel, to_excel
from openpyxl.utils.escape import unescape

from fairveil.io.xlsx.formulas import Formula

NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,3})?")
# The words in a number format.
LITERAL = re.compile(r'"([^"]*)"|((?:\\.)+)|(?<=\[\$)([^]-]+)')
_MASK_TOKEN = re.compile(r'"[^"]*"|\\.|.')
_MASK = re.compile(r'(?:[0# ()+-]|"[ .()+/0-9-]*"|\\[ .()+/0-9-])+')
_CONDITION = re.compile(r"\[(<=|>=)([0-9]{1,20})\]")
# "_x000B_" stands for a character that XML cannot hold.
_ILLEGAL = "\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(f"[{_ILLEGAL}]|_(?=x[0-9A-Fa-f]{{4}}[_{_ILLEGAL}])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})


@dataclass(frozen=True, slots=True)
class Style:
    """What is kept of a cell's formatting."""

    number_format: str | int = 0
    """A format's code, or the number of a built-in one, which Excel shows in the local way."""
    code: str = "General"
    was_typed: bool = False
    """Set where text stands in for a number or a date, so that restoring finds the type again."""

    def words(self) -> str:
        return " ".join(map("".join, LITERAL.findall(self.code))).replace("\\", "").strip()


@dataclass(frozen=True, slots=True)
class SheetCell:
    """A cell. ``value`` is how it is stored, and ``text`` what is scanned."""

    kind: Literal["text", "n", "b", "e", "f"]
    """Text, or Excel's letter for a number, a boolean, an error or a formula without a result."""
    value: str
    text: str
    style: Style
    formula: Formula | None = None


def read_text(stored: str) -> str:
    """Undo the escapes, two of which may make one character."""
    if "_x" not in stored:
        return stored
    return unescape(stored).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escape_controls(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def escape_text(text: str) -> str:
    """Return ``text`` as it stands in an element or in an attribute."""
    return escape_controls(text).translate(_ENTITIES)


def number_cell(value: str, style: Style, epoch: datetime) -> SheetCell:
    """Return the cell for a number, whose text is an ISO date or the digits that are shown."""
    number = Decimal(value)
    if _is_date(style.code):
        with suppress(OverflowError, ValueError):
            moment = from_excel(float(number), epoch)
            if isinstance(moment, datetime):
                text = moment.isoformat(" ") if moment.time() != time() else str(moment.date())
                return SheetCell("n", value, text, style)
    if number != number.to_integral_value() or not 0 <= number < 10**40:
        return SheetCell("n", value, repr(float(number)).removesuffix(".0"), style)
    return SheetCell("n", value, _shown(int(number), style.code), style)


def with_text(cell: SheetCell, text: str, epoch: datetime) -> SheetCell:
    """Return ``cell`` holding ``text``: as a number or a date if it was one and ``text`` fits.

    A formula whose result is replaced would only give it away, and goes.
    """
    if text == cell.text:
        return cell
    if cell.kind == "text" and not cell.style.was_typed:
        return SheetCell("text", text, text, cell.style)
    for value in _readings(text, epoch):
        typed = number_cell(value, replace(cell.style, was_typed=False), epoch)
        if typed.text == text:
            return typed
    return SheetCell("text", text, text, replace(cell.style, was_typed=True))


def stored_date(moment: object, epoch: datetime) -> str:
    """Return the number of days as which a date or a time is stored."""
    return repr(float(to_excel(moment, epoch))).removesuffix(".0")  # type: ignore[no-untyped-call]


def _readings(text: str, epoch: datetime) -> list[str]:
    """Return the stored numbers that ``text`` could show."""
    if len(text) > 80:
        return []
    readings = []
    with suppress(ValueError, TypeError):
        # Excel shows no date before its epoch.
        if float(serial := stored_date(datetime.fromisoformat(text), epoch)) >= 1:
            readings.append(serial)
    digits = re.sub(r"[^0-9]", "", text)[-40:]
    # A format's own digits, such as those of "+33", are no part of the number.
    for tail in (digits[start:] for start in range(min(len(digits), 5))):
        # A spreadsheet keeps a double, and would round a longer number without a word.
        if int(float(tail)) == int(tail):
            readings.append(str(int(tail)))
    return [*readings, text] if NUMBER.fullmatch(text) and not text.isdigit() else readings


@lru_cache(maxsize=1024)
def _is_date(code: str) -> bool:
    return is_date_format(code) and not is_timedelta_format(code)


def _shown(number: int, code: str) -> str:
    """Apply a format such as 000-00-0000, which gives a phone or an ID its zeros and its gaps."""
    if code == "General":
        return str(number)
    tokens = _MASK_TOKEN.findall(_mask(number, code) or "")
    places = [at for at, token in enumerate(tokens) if token in "0#"]
    if len(places) < 5:
        return str(number)
    digits = list(str(number))
    for at in reversed(places):
        tokens[at] = digits.pop() if digits else tokens[at].replace("#", "")
    tokens[places[0]] = "".join(digits) + tokens[places[0]]
    return "".join(token.strip('"\\') for token in tokens).strip()


def _mask(number: int, code: str) -> str | None:
    for section in code.split(";"):
        if condition := _CONDITION.match(section):
            bound = int(condition[2])
            if number > bound if condition[1] == "<=" else number < bound:
                continue
            section = section[condition.end() :]
        # "# ##0" groups the thousands of an amount.
        is_amount = re.search(r"#(?:\\? |\" \")##0\Z", section)
        return section if _MASK.fullmatch(section) and not is_amount else None
    return None
