"""Headers that list people, such as From and To."""

import re
from dataclasses import dataclass

from fairveil.formats.mail.address_lists import Entry, read_entries
from fairveil.formats.mail.display_names import name_role, split_remark
from fairveil.formats.mail.slots import Slot, Slots, Texts
from fairveil.formats.mail.words import (
    ESCAPED_DOMAIN,
    decode_words,
    encode_words,
    escape_token,
    is_plain,
    quote,
    unescape_token,
)

_ATOMS = r"[\w!#$%&'*+/=?^`{|}~-]++(?>\.[\w!#$%&'*+/=?^`{|}~-]++)*+"
_ADDRESS = re.compile(rf'(?:{_ATOMS}|"[\w .@-]++")@(?:{_ATOMS}|\[[\w.:]++\])')
_PHRASE = re.compile(r"[A-Za-z'-]+(?: [A-Za-z'-]+)*")


@dataclass(frozen=True, slots=True)
class _Mailbox:
    name: tuple[Slot, Slot] | None
    address: Slot | None
    has_brackets: bool
    separator: str

    def spell(self, texts: Texts) -> str:
        phrase, comment = _spell_name(*map(texts.__getitem__, self.name)) if self.name else ("", "")
        address = spell_address(self.address, texts) if self.address else ""
        if self.address and (phrase or self.has_brackets or not _ADDRESS.fullmatch(address)):
            address = f"<{address}>"
        return " ".join(filter(None, [phrase, address, comment])) + self.separator


class AddressList:
    """The value of an address header, as the columns "to.name", "to.remark" and "to.email"."""

    def __init__(self, column: str, value: str, slots: Slots) -> None:
        self._mailboxes = []
        for entry in read_entries(value):
            name = address = None
            spelled = read_address(entry.address or "")
            if parts := _name_and_remark(entry):
                role = None if entry.separator == ":" else name_role(parts[0], spelled)
                text = slots.add(f"{column}.name", parts[0], role)
                name = text, slots.add(f"{column}.remark", parts[1])
            if entry.address is not None:
                address = slots.add(f"{column}.email", spelled)
            self._mailboxes.append(_Mailbox(name, address, entry.has_brackets, entry.separator))

    def spell(self, texts: Texts) -> str:
        return " ".join(mailbox.spell(texts) for mailbox in self._mailboxes).strip()


def read_address(token: str) -> str:
    """Return the text of an address as it stands in a header."""
    escaped = unescape_token(token)
    return decode_words(token) if escaped is None else ".".join(escaped)


def spell_address(slot: Slot, texts: Texts) -> str:
    """Return the slot's text as an address, which is well formed if the old one was."""
    text = texts[slot]
    is_safe = text.isprintable() and not re.search(r"[<>]|=\?", text) and len(text) < 500
    is_fit = _ADDRESS.fullmatch(text) or not _ADDRESS.fullmatch(slot.text)
    return text if is_safe and is_fit and not text.endswith(ESCAPED_DOMAIN) else escape_token(text)


def _name_and_remark(entry: Entry) -> tuple[str, str] | None:
    if entry.phrase is None:
        return None
    return (
        (entry.phrase, " ".join(entry.comments)) if entry.comments else split_remark(entry.phrase)
    )


def _spell_name(name: str, remark: str) -> tuple[str, str]:
    comment = ""
    if split_remark(name + remark) == (name, remark):
        name += remark
    else:
        is_simple = is_plain(remark) and not re.search(r"[()\\]", remark)
        comment = f"({remark if is_simple else encode_words(remark)})"
    if not is_plain(name):
        return encode_words(name), comment
    return name if _PHRASE.fullmatch(name) else quote(name), comment
