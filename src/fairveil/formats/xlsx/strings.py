"""Text as a workbook spells it, where "_x000B_" stands for a character that XML cannot hold."""

import re
from xml.etree.ElementTree import Element

from openpyxl.utils.escape import unescape

_ILLEGAL = "\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(f"[{_ILLEGAL}]|_(?=x[0-9A-Fa-f]{{4}}[_{_ILLEGAL}])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})


def read_text(spelled: str) -> str:
    """Undo the escapes, two of which may make one character."""
    if "_x" not in spelled:
        return spelled
    return unescape(spelled).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def read_string(item: Element) -> str:
    """Return a string's text, with its formatted runs joined and without its phonetic guide."""
    pieces = (
        child if child.tag == "t" else child.find("t") for child in item if child.tag != "rPh"
    )
    return read_text("".join(piece.text or "" for piece in pieces if piece is not None))


def spell_text(text: str) -> str:
    """Return ``text`` as it stands in an element or in an attribute."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text).translate(_ENTITIES)
