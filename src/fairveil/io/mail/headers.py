"""The headers of a message or a part, other than those that say how its body is stored."""

import re
from dataclasses import dataclass

from fairveil.io.mail.addresses import AddressList
from fairveil.io.mail.fields import Collector, MailValue
from fairveil.io.mail.syntax import (
    ESCAPED_DOMAIN,
    encode_word,
    escape_token,
    header_line,
    is_plain,
    unescape_token,
    unfold,
)
from fairveil.text.encoded.header_words import decode_words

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

_ANY_ID = r"(?>(?!=\?)[!-;=?-~])*+"
_ID_LIST = re.compile(rf"(?><{_ANY_ID}>[\s,]*+)++")
_ID = re.compile(
    r"(?a)(?>[\w!#$%&'*+/=^`{|}~-]++\.?)++(?<!\.)@(?:[\w-]++(?>\.[\w-]++)*+|\[[\w.:]++\])"
)
_GMAIL = re.compile(r"CA[\w+=-]{40,}")
_WORD = re.compile(r"\d*+([A-Z]{3,}|[a-z]{3,}|(?>[A-Z]?[a-z]{2,}+)++)\d*+")
_MAILERS_WORDS = re.compile(
    r"(?i)[a-f]+|alpine|camel|e?mail|git|id|javamail|lnx|message|msg|part|pine|qmail|reply|root"
    r"|send|smtp|thread"
)


class _Text:
    """Free text. Dates are kept from the detector, which could take "Jan" for a name."""

    def __init__(self, column: str, value: str, collector: Collector) -> None:
        self._column = column
        value, self._date = _split_date(value)
        text = decode_words(value)
        self._value = collector.add(column, text, is_inert=bool(_DATE.fullmatch(text)))

    def serialise(self) -> str:
        text = self._value.new
        reads_otherwise = (
            text != text.strip(" \t")
            or _split_date(text + self._date) != (text, self._date)
            or (_ID_HEADERS.fullmatch(self._column) and _ID_LIST.fullmatch(text + self._date))
        )
        if is_plain(text) and not reads_otherwise:
            return text + self._date
        return encode_word(text) + self._date


class _MessageIds:
    """A list of IDs, as the columns "references" and "references.host".

    An ID looks like an e-mail address. Scanned whole, it would be replaced differently in each
    record and break its thread, so one that a machine made up is scanned in two halves.
    """

    def __init__(self, column: str, value: str, collector: Collector) -> None:
        halves = map(_split_id, re.findall("<([^>]*)>", value))
        self._ids = [
            (collector.add(column, a), collector.add(f"{column}.host", b)) for a, b in halves
        ]

    def serialise(self) -> str:
        tokens = []
        for first, host in self._ids:
            halves = first.new, host.new
            token = "@".join(halves) if halves[1] else halves[0]
            # An ID that was malformed to begin with may stay so.
            was_fit = host.text or _ID.fullmatch(first.text)
            is_fit = re.fullmatch(_ID if was_fit else _ANY_ID, token)
            if not is_fit or token.endswith(ESCAPED_DOMAIN) or _split_id(token) != halves:
                token = escape_token(*halves) if halves[1] else escape_token(halves[0])
            tokens.append(f"<{token}>")
        return " ".join(tokens)


@dataclass(frozen=True, slots=True)
class Header:
    """A header. ``raw`` is its value as it was folded, if that hides nothing from the scan."""

    name: str
    value: AddressList | _MessageIds | _Text
    values: list[MailValue]
    raw: str | None

    def serialise(self) -> bytes:
        """Return the header's lines."""
        if self.raw is not None and all(value.new == value.text for value in self.values):
            return f"{self.name}: {self.raw}\n".encode()
        return header_line(self.name, self.value.serialise())


def read_header(name: str, raw: str, collector: Collector) -> Header:
    """Take apart the header ``name``, whose value ``raw`` is still folded and encoded."""
    column, value = name.lower(), unfold(raw)
    collector.note_name("header names", name)
    first = len(collector.values)
    parsed: AddressList | _MessageIds | _Text
    if _ADDRESS_HEADERS.fullmatch(column):
        parsed = AddressList(column, value, collector)
    elif _ID_HEADERS.fullmatch(column) and _ID_LIST.fullmatch(value):
        parsed = _MessageIds(column, value, collector)
    else:
        parsed = _Text(column, value, collector)
    return Header(name, parsed, collector.values[first:], raw if is_plain(value) else None)


def _split_date(value: str) -> tuple[str, str]:
    """Split off the date that ends a Received header."""
    before, semicolon, after = value.rpartition(";")
    date = " ".join(after.split())
    return (before, f"; {date}") if semicolon and _DATE.fullmatch(date) else (value, "")


def _split_id(token: str) -> tuple[str, str]:
    if escaped := unescape_token(token):
        return escaped[0], ".".join(escaped[1:])
    first, _, host = token.rpartition("@")
    return (first, host) if host and _is_made_up(first) else (token, "")


def _is_made_up(half: str) -> bool:
    """Tell "20240105.4f2a" from "maria.okafor" and "77.JavaMail.mokafor"."""
    if _GMAIL.fullmatch(half):
        return True
    words = filter(None, map(_WORD.fullmatch, re.split(r"[\W_]", half)))
    has_digit = any(map(str.isdigit, half))
    return has_digit and all(_MAILERS_WORDS.fullmatch(word[1]) for word in words)
