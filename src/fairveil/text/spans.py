"""Stretches of a text, and changes to them."""

from collections.abc import Iterable
from dataclasses import dataclass

PERSON = "person"
EMAIL = "email"
PHONE = "phone"
IBAN = "iban"
CARD = "card"
NATIONAL_ID = "national_id"
ADDRESS = "address"
BIRTH_DATE = "birth_date"
ACCOUNT = "account"
IP = "ip"
URL = "url"
HANDLE = "handle"
SECRET = "secret"
USERNAME = "username"
DATE = "date"
PLACE = "place"
ORGANISATION = "organisation"
HOSPITAL = "hospital"
AGE = "age"
OTHER_ID = "other_id"
PERSON_KEY = "person_key"
COORDINATES = "coordinates"
DEVICE_ID = "device_id"
VEHICLE_ID = "vehicle_id"


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """An identifier found at ``text[start:end]``, counted in code points."""

    start: int
    end: int
    kind: str = PERSON
    score: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise ValueError(f"Expected 0 <= start < end, got {self.start} and {self.end}.")


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """Put ``replacement`` in the place of ``text[start:end]``."""

    start: int
    end: int
    replacement: str

    def shifted(self, by: int) -> "Edit":
        """Return the same edit, ``by`` characters further on."""
        return Edit(self.start + by, self.end + by, self.replacement)


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return ``text`` with the edits made. Raise `ValueError` unless they are sorted and apart."""
    pieces = []
    position = 0
    for edit in edits:
        if not position <= edit.start <= edit.end <= len(text):
            raise ValueError("Edits must be sorted, free of overlaps and inside the text.")
        pieces += [text[position : edit.start], edit.replacement]
        position = edit.end
    pieces.append(text[position:])
    return "".join(pieces)
