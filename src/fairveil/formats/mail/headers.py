"""The headers of a message or a part, other than those that say how its body is stored."""

import re
from dataclasses import dataclass
from typing import Protocol

from fairveil.formats.mail.addresses import AddressList
from fairveil.formats.mail.message_ids import ID_LIST, MessageIds
from fairveil.formats.mail.slots import Slot, Slots, Texts
from fairveil.formats.mail.words import decode_words, encode_words, header_line, is_plain

_ADDRESS_HEADERS = re.compile(
    r"(?:x-|resent-|(?:x-)?(?:original|envelope|apparently|forwarded)-)?"
    r"(?:from|sender|to|cc|bcc|reply-to)|author|return-path|x-beenthere|x-failed-recipients"
    r"|(?:delivered|errors|mail-followup|mail-reply|disposition-notification|return-receipt)-to"
)
_ID_HEADERS = re.compile(r"[\w-]*message-id|in-reply-to|references|content-id|supersedes")
SIGNATURE_HEADERS = re.compile(
    r"[\w-]*(?:dkim|domainkey)[\w-]*|arc-[\w-]+|autocrypt[\w-]*|openpgp|x-(?:pgp|gpg)[\w-]*"
    r"|(?:x-)?face|x-gm-(?:message-state|gg|features)|x-google-smtp-source|x-ymail-?(?:osg|isg)"
    r"|x-microsoft-antispam-message-info[\w-]*|x-ms-exchange-antispam-messagedata[\w-]*"
    r"|x-microsoft-exchange-diagnostics|x-s(?:g|endgrid)-e?id|x-mailgun-sid|x-ui-[\w-]+"
    r"|authentication-results[\w-]*|x-spamcause|x-(?:vade|vr|me|ovh)-spamcause|x-proofpoint-(?:orig-)?guid"
)
"""Headers that rewriting makes false, or that hold addresses in a form that cannot be read."""

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?"
_ZONE = r"(?:[-+]\d{4}|UTC?|GMT|[A-Z]{1,3}T|Z)"
_DATE = re.compile(
    rf"(?a)(?:{_DAY}, {{0,2}})?\d\d? {_MONTH} \d{{2,4}} {_TIME}(?: {_ZONE})?(?: \({_ZONE}\))?"
)
ENVELOPE_DATE = rf"{_DAY},? {_MONTH} {{1,2}}\d\d? {_TIME}(?: {_ZONE})? \d{{4}}(?: {_ZONE})?"


class _Value(Protocol):
    def spell(self, texts: Texts) -> str: ...


class _Text:
    """Free text. Dates are kept from the detector, which could take "Jan" for a name."""

    def __init__(self, column: str, value: str, slots: Slots) -> None:
        self._column = column
        value, self._date = _split_date(value)
        text = decode_words(value)
        self._slot = slots.add(column, text, is_inert=bool(_DATE.fullmatch(text)))

    def spell(self, texts: Texts) -> str:
        text = texts[self._slot]
        reads_otherwise = (
            text != text.strip(" \t")
            or _split_date(text + self._date) != (text, self._date)
            or (_ID_HEADERS.fullmatch(self._column) and ID_LIST.fullmatch(text + self._date))
        )
        if is_plain(text) and not reads_otherwise:
            return text + self._date
        return encode_words(text) + self._date


@dataclass(frozen=True, slots=True)
class Header:
    """A header. ``raw`` is its value as it was folded, if that hides nothing from the scan."""

    name: str
    value: _Value
    slots: list[Slot]
    raw: str | None

    def spell(self, texts: Texts) -> bytes:
        """Return the header's lines."""
        if self.raw is not None and all(texts[slot] == slot.text for slot in self.slots):
            return f"{self.name}: {self.raw}\n".encode()
        return header_line(self.name, self.value.spell(texts))


def read_header(name: str, raw: str, slots: Slots) -> Header:
    """Take apart the header ``name``, whose value ``raw`` is still folded and encoded."""
    column, value = name.lower(), unfold(raw)
    slots.note_name("header names", name)
    first = len(slots.all)
    parsed: _Value
    if _ADDRESS_HEADERS.fullmatch(column):
        parsed = AddressList(column, value, slots)
    elif _ID_HEADERS.fullmatch(column) and ID_LIST.fullmatch(value):
        parsed = MessageIds(column, value, slots)
    else:
        parsed = _Text(column, value, slots)
    return Header(name, parsed, slots.all[first:], raw if is_plain(value) else None)


def unfold(raw: str) -> str:
    """Return a header's value on one line."""
    return raw.replace("\n", "").strip(" \t")


def _split_date(value: str) -> tuple[str, str]:
    """Split off the date that ends a Received header."""
    before, semicolon, after = value.rpartition(";")
    date = " ".join(after.split())
    return (before, f"; {date}") if semicolon and _DATE.fullmatch(date) else (value, "")
