"""Spell numbers and dates as text, and give a new text the type of the value that it replaces."""

import datetime
import numbers
import re
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from decimal import Decimal
from typing import Any

from fairveil.errors import FairveilError
from fairveil.text.document import ValueType

TOO_NARROW = "A moved offset does not fit its column's type: store offsets as 32-bit integers."
DATA_URL = "data:application/x-bytes;base64,"
_LONGEST_HASH = 64
_LETTER = re.compile(rb"[A-Za-z ]")
# How a point or a shape begins in the well-known binary form, in either byte order.
_GEOMETRY = re.compile(rb"(?s)(?:\x01[\x01-\x07]\0\0.|\0.\0\0[\x01-\x07]).{16}")
_MIDNIGHT = re.compile(r"[ T]00:00(?::00(?:\.0+)?)?(?:[-+][0-9:]+)?\Z")


class Digits(str):
    """A number or a boolean, as its format spells it."""


class DateText(str):
    """A stored date in ISO's form."""


def typed_text(value: Any) -> tuple[str, ValueType] | None:
    """Return the text and type of a number, a boolean or a date, and None for any other value."""
    if isinstance(value, Digits | numbers.Real | Decimal):
        return str(value), "number"
    if isinstance(value, DateText | datetime.date) or numpy_kind(value) == "M":
        return without_midnight(str(value)), "date"
    return None


def without_midnight(text: str) -> str:
    return _MIDNIGHT.sub("", text)


def first_of_range(text: str, stored_as: ValueType) -> str:
    """Return the date or the number at which a year, "30-39", "90+" or "941**" begins."""
    if stored_as == "date":
        return f"{text}-01-01" if re.fullmatch("[0-9]{4}", text) else text
    coarse = re.fullmatch(r"([0-9]+\**)(?:\+|-[0-9]{1,2})?", text)
    return str(int(coarse[1].replace("*", "0"))) if coarse and not text.isdecimal() else text


def wrapped(number: int, bits: int, *, is_offset: bool = False) -> int:
    """Bring a stand-in that is too large for its integer type into range. An offset must fit."""
    if is_offset and number.bit_length() >= bits:
        raise FairveilError(TOO_NARROW)
    return number if number.bit_length() < bits else number % (1 << (bits - 1))


def value_like(old: Any, text: str, *, is_offset: bool = False) -> Any:
    """Return ``text`` as a value of ``old``'s type. A placeholder stays text, and "" is None."""
    if isinstance(old, str):
        return text
    if isinstance(old, bytes | bytearray):
        return type(old)(bytes_of(text))
    with suppress(ValueError, ArithmeticError):
        if isinstance(old, datetime.date):
            # The time of day and its zone stay.
            day = datetime.date.fromisoformat(text[:10])
            return old.replace(year=day.year, month=day.month, day=day.day)
        if numpy_kind(old) == "M":
            return type(old)(text or "?").astype(old.dtype)
        if numpy_kind(old) in ("i", "u"):
            return type(old)(
                wrapped(
                    int(Decimal(text)),
                    8 * old.itemsize + (numpy_kind(old) == "u"),
                    is_offset=is_offset,
                )
            )
        return int(Decimal(text)) if isinstance(old, int) else type(old)(text)
    return text or None


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Like `isinstance`, without importing: whoever made the value has imported its library."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def numpy_kind(value: Any) -> str:
    return value.dtype.kind if is_instance(value, "numpy", "ndarray", "generic") else ""


def text_of_bytes(data: bytes) -> str | None:
    """Return binary data as text, or None if it is too short to be more than a hash or an ID.

    What is not UTF-8 becomes a data URL, which is scanned if it is text, and otherwise removed.
    """
    text = data.decode(errors="replace")
    if "\0" not in text and text.encode() == data:
        return text
    has_words = 4 * len(_LETTER.findall(data)) >= 3 * len(data.replace(b"\0", b"")) > 0
    may_identify = len(data) > _LONGEST_HASH or has_words or _GEOMETRY.match(data)
    return DATA_URL + b64encode(data).decode() if may_identify else None


def bytes_of(text: str) -> bytes:
    is_url = text.startswith(DATA_URL)
    return b64decode(text.removeprefix(DATA_URL) + "==") if is_url else text.encode()
