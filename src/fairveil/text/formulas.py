"""Keep a spreadsheet from running a changed cell."""

from collections.abc import Iterable

GUARD = "'"
_OPENERS = frozenset("=+-@＝＋－＠")


def becomes_formula(old: str, new: str) -> bool:
    """Tell whether ``new`` begins like a formula in a way that ``old`` did not.

    "+33 6…" may stay a phone number, but a "=" that was further in must not come first.
    """
    return _opener(new) not in ("", _opener(old))


def count_formulas(cells: Iterable[str]) -> int:
    """Count the cells that begin like a formula."""
    return sum(bool(_opener(cell)) for cell in cells)


def _opener(text: str) -> str:
    # Importers trim blanks, and take a quote that we read as a character for quoting.
    first = text.lstrip(' \t\r\n"')[:1]
    return first if first in _OPENERS else ""
