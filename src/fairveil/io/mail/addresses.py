"""Headers that list people, such as From and To."""

import re
from dataclasses import dataclass
from functools import cache

from fairveil import languages
from fairveil.io.mail.address_lists import Mailbox, parse_mailboxes
from fairveil.io.mail.fields import Collector, MailValue
from fairveil.io.mail.syntax import (
    ESCAPED_DOMAIN,
    encode_word,
    escape_token,
    is_plain,
    quote,
    unescape_token,
)
from fairveil.text.document import NameRole
from fairveil.text.encoded.header_words import decode_words
from fairveil.text.words import fold

_ATOMS = r"[\w!#$%&'*+/=?^`{|}~-]++(?>\.[\w!#$%&'*+/=?^`{|}~-]++)*+"
_ADDRESS = re.compile(rf'(?:{_ATOMS}|"[\w .@-]++")@(?:{_ATOMS}|\[[\w.:]++\])')
_PHRASE = re.compile(r"[A-Za-z'-]+(?: [A-Za-z'-]+)*")
_REMARK = re.compile(r" (?:\(|\| |- |– |via |from |at |on behalf of |de la part de |pour )")
_WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS = 7


@dataclass(frozen=True, slots=True)
class _MailboxValues:
    name: tuple[MailValue, MailValue] | None
    address: MailValue | None
    has_brackets: bool
    separator: str

    def serialise(self) -> str:
        phrase, comment = _serialise_name(*(v.new for v in self.name)) if self.name else ("", "")
        address = serialise_address(self.address) if self.address else ""
        if self.address and (phrase or self.has_brackets or not _ADDRESS.fullmatch(address)):
            address = f"<{address}>"
        return " ".join(filter(None, [phrase, address, comment])) + self.separator


class AddressList:
    """The value of an address header, as the columns "to.name", "to.remark" and "to.email"."""

    def __init__(self, column: str, value: str, collector: Collector) -> None:
        self._mailboxes = []
        for mailbox in parse_mailboxes(value):
            name = address = None
            decoded = read_address(mailbox.address or "")
            if parts := _name_and_remark(mailbox):
                role = None if mailbox.separator == ":" else name_role(parts[0], decoded)
                text = collector.add(f"{column}.name", parts[0], role)
                name = text, collector.add(f"{column}.remark", parts[1])
            if mailbox.address is not None:
                address = collector.add(f"{column}.email", decoded)
            self._mailboxes.append(
                _MailboxValues(name, address, mailbox.has_brackets, mailbox.separator)
            )

    def serialise(self) -> str:
        return " ".join(mailbox.serialise() for mailbox in self._mailboxes).strip()


def read_address(token: str) -> str:
    """Return the text of an address as it stands in a header."""
    escaped = unescape_token(token)
    return decode_words(token) if escaped is None else ".".join(escaped)


def serialise_address(value: MailValue) -> str:
    """Return the value's text as an address, which is well formed if the old one was."""
    text = value.new
    is_safe = text.isprintable() and not re.search(r"[<>]|=\?", text) and len(text) < 500
    is_fit = _ADDRESS.fullmatch(text) or not _ADDRESS.fullmatch(value.text)
    is_safe = is_safe and (text.isascii() or not value.text.isascii())
    return text if is_safe and is_fit and not text.endswith(ESCAPED_DOMAIN) else escape_token(text)


def name_role(name: str, address: str) -> NameRole | None:
    """Return "full" unless something shows that a display name is not just a person's name.

    Without a role a name is still scanned, as any text is.
    """
    words, organisations = _words(name), _listed("organisations")
    if not 0 < len(words) <= _MOST_WORDS or "@" in name or organisations.intersection(words):
        return None
    local, _, domain = address.rpartition("@")
    is_shared = any(word in organisations or word in _listed("mailboxes") for word in _words(local))
    is_brand = words[0] in fold(domain) and words[0] not in fold(local)
    if _listed("also_surnames").intersection(words) and (is_shared or is_brand):
        return None
    return None if is_shared and "".join(words) in "".join(_words(domain)) else "full"


@cache
def _listed(name: str) -> frozenset[str]:
    lists = (language.get(name, "") for language in languages.topic("mail").values())
    return frozenset(_words(" ".join(lists)))


def _words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]


def _split_remark(text: str) -> tuple[str, str]:
    """Split "Maria Okafor (Finance)" into the name and " (Finance)"."""
    start = remark.start() if (remark := _REMARK.search(text)) else len(text)
    return text[:start], text[start:]


def _name_and_remark(mailbox: Mailbox) -> tuple[str, str] | None:
    if mailbox.phrase is None:
        return None
    return (
        (mailbox.phrase, " ".join(mailbox.comments))
        if mailbox.comments
        else _split_remark(mailbox.phrase)
    )


def _serialise_name(name: str, remark: str) -> tuple[str, str]:
    comment = ""
    if _split_remark(name + remark) == (name, remark):
        name += remark
    else:
        is_simple = is_plain(remark) and not re.search(r"[()\\]", remark)
        comment = f"({remark if is_simple else encode_word(remark)})"
    if not is_plain(name):
        return encode_word(name), comment
    return name if _PHRASE.fullmatch(name) else quote(name), comment
