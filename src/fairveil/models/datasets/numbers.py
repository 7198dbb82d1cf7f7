"""Numbers as tables spell them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

from fairveil.errors import FairveilError

_NUMBER = re.compile(r"([-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)\s*%?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def as_number(cell: object) -> float | None:
    """Return the finite number in ``cell``, if any. A comma is a decimal mark: "0,5"."""
    if isinstance(cell, str):
        match = _NUMBER.fullmatch(cell.strip().replace("−", "-"))
        cell = float(match[1].replace(",", ".")) if match else None
    if isinstance(cell, bool) or not isinstance(cell, int | float | Decimal):
        return None
    return float(cell) if math.isfinite(cell) else None


def refuse_unclear_commas(cells: Iterable[object], what: str) -> None:
    """Raise `FairveilError` for "1,250" beside "980", where the comma decides which is larger."""
    spelled = [str(cell).strip() for cell in cells]
    with_comma = [text for text in spelled if "," in text]
    if 0 < len(with_comma) < len(spelled) and all(map(_THOUSANDS.fullmatch, with_comma)):
        raise FairveilError(
            f"The commas in {what} may mark thousands or decimals: "
            "leave out the former, or write the latter as points."
        )
