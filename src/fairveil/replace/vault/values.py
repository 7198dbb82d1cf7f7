"""What a vault keeps of one value: enough to know it again, and to undo its edits."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from decimal import MAX_PREC, Context, Decimal
from hashlib import sha256
from typing import NotRequired, TypedDict

from fairveil.text.formulas import GUARD, becomes_formula
from fairveil.text.spans import Edit, apply_edits

LINE_END = re.compile(r"\r\n|\r|\n")
# What pandas reads as a missing value.
_MISSING = frozenset(
    "|#N/A|#N/A N/A|#NA|-1.#IND|-1.#QNAN|-NaN|-nan|1.#IND|1.#QNAN|<NA>|N/A|NA|NULL|NaN|None|n/a"
    "|nan|null".split("|")
)
_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]{1,4})?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_EXACT = Context(prec=MAX_PREC)
_SEPARATORS = ",;|\t\r\n"


class StoredValue(TypedDict):
    """A de-identified value. It has either a ``digest``, or both ``old`` and ``new``."""

    column: str
    digest: NotRequired[str]
    edits: NotRequired[list[tuple[int, str, str]]]
    """Each is an offset in the new text, what stands there, and what stood there."""
    line_ends: NotRequired[list[str]]
    """The new text's, unless all are LF."""
    old: NotRequired[str]
    new: NotRequired[str]


def store(column: str, old: str, edits: Sequence[Edit]) -> StoredValue:
    new = apply_edits(old, edits) if edits else old
    # Two lone surrogates that an edit brings together are read back as one character.
    if is_number_or_null(new) or (edits and _SURROGATE.search(new)):
        return StoredValue(column=column, old=old, new=new)
    value = StoredValue(column=column, digest=_digest(new))
    if "\r" in new:
        value["line_ends"] = LINE_END.findall(new)
    shift = 0
    for edit in edits:
        undoing = (edit.start + shift, edit.replacement, old[edit.start : edit.end])
        value.setdefault("edits", []).append(undoing)
        shift += len(edit.replacement) - (edit.end - edit.start)
    return value


def original_of(value: StoredValue, found: str) -> str | None:
    """Return the original of ``found``, or None unless it is the ``value`` that was written."""
    if "old" in value:
        guarded = _unguarded(found) if value["old"] != value["new"] else found
        is_same = _fingerprint(value["new"]) in (_fingerprint(found), _fingerprint(guarded))
        return value["old"] if is_same else None
    edits = value.get("edits", [])
    for text in _as_written(found, edits):
        if _digest(text) == value["digest"]:
            undoing = (Edit(start, start + len(new), old) for start, new, old in edits)
            return apply_edits(_with_line_ends(text, value.get("line_ends", [])), undoing)
    return None


def is_edited(value: StoredValue) -> bool:
    return "edits" in value or value.get("old") != value.get("new")


def is_null(value: StoredValue) -> bool:
    """Tell whether a table's reader takes the new text for a missing value."""
    return "new" in value and value["new"].strip() in _MISSING


def stored_fingerprint(value: StoredValue) -> str:
    return value.get("digest") or _fingerprint(value["new"])


def fingerprints(found: str) -> set[str]:
    """Return the `stored_fingerprint` of each value that may have been written as ``found``."""
    return {_fingerprint(found), _fingerprint(_unguarded(found))}


def is_number_or_null(text: str) -> bool:
    """Tell whether a table's reader takes ``text`` for a gap or a number, and may reformat it."""
    bare = text.strip()
    return bare in _MISSING or _NUMBER.fullmatch(bare) is not None


def short_digest(digest: bytes) -> str:
    return b64encode(digest[:12]).decode()


def _as_written(found: str, edits: Sequence[tuple[int, str, str]]) -> Iterator[str]:
    """Yield what may have been given to a writer of tables that wrote ``found``."""
    yield found
    if not edits:
        return
    yield (text := _unguarded(found))
    # A row without quoting rules gets a space for each separator in a replacement.
    characters = list(text)
    for start, replacement, _ in edits:
        for at, character in enumerate(replacement, start):
            if character in _SEPARATORS and text[at : at + 1] == " ":
                characters[at] = character
    yield "".join(characters)


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith(GUARD) and becomes_formula("", text[1:]) else text


def _fingerprint(text: str) -> str:
    """Return the same for each way in which a table may write one number, or a null."""
    if not is_number_or_null(text):
        return _digest(text)
    return "" if text.strip() in _MISSING else str(_EXACT.normalize(Decimal(text.strip())))


def _digest(text: str) -> str:
    plain = LINE_END.sub("\n", text) if "\r" in text else text
    return short_digest(sha256(plain.encode("utf-16-le", "surrogatepass")).digest())


def _with_line_ends(text: str, line_ends: Sequence[str]) -> str:
    remaining = iter(line_ends)
    return LINE_END.sub(lambda _: next(remaining, "\n"), text)
