"""Contact cards and calendars (vCard and iCalendar), whose folding and escapes cut into names."""

import re
from dataclasses import dataclass

from fairveil.formats.mail.charsets import decode_text
from fairveil.formats.mail.display_names import name_role
from fairveil.formats.mail.slots import Slot, Slots, Texts
from fairveil.formats.mail.transfer import decode_body
from fairveil.formats.mail.words import decode_words, encode_words
from fairveil.records import NameRole

_LINE = re.compile(r'(?a)([\w.-]++)((?>;(?>"[^"]*+"|[^";:])*+)*+):(.*)', re.DOTALL)
_PARAMETER = re.compile(r';(?:([\w-]++)=)?((?>"[^"]*+"|[^";])*+)', re.ASCII)
_QUOTED_PRINTABLE = re.compile(r"(?im)^[\w.-]++;[^:\n]*?quoted-printable(?>.*=\n)*+.*")
_NAMES = frozenset(["fn", "n", "nickname", "x-maidenname", "sort-string"])
# The detector takes its cues from a column's heading.
_HEADINGS = {"adr": "address", "bday": "birthday", "tel": "phone"}
_INERT = re.compile(r"[A-Z]{3,12}(?:-[A-Z]+)?|[0-9]{8}T[0-9]{6}Z?")
_KEYWORDS = frozenset(
    """action begin calscale class created cutype dtend dtstamp dtstart end last-modified method
    partstat recurrence-id rev role rsvp status transp type value""".split()
)
_FOLD = re.compile(r"[ -~]{1,74}(?![ -~])|[ -~]{74}|.{1,18}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Property:
    name: str
    parameters: list[tuple[str, Slot]]
    value: Slot

    def spell(self, texts: Texts) -> str:
        line = self.name
        for name, slot in self.parameters:
            text = _shielded(texts[slot], r'["\n]')
            is_list = name.upper() == "TYPE" and re.fullmatch(r"[\w,-]+", text)
            line += f";{name}=" + (
                f'"{text}"' if re.search("[,:;]", text) and not is_list else text
            )
        value = re.sub(r"\\(?![,;])", r"\\\\", texts[self.value]).replace("\n", r"\n")
        return "\n ".join(_FOLD.findall(f"{line}:{_shielded(value)}")) + "\n"


class Card:
    """A card or a calendar, as columns such as "attachment.fn" and "attachment.attendee.cn"."""

    def __init__(self, text: str, slots: Slots, *, newline: str) -> None:
        self._newline = newline
        text = re.sub(r"\r\n?", "\n", text)
        text = _QUOTED_PRINTABLE.sub(lambda line: line[0].replace("=\n", ""), text)
        self._properties = []
        for line in re.sub(r"\n[ \t]", "", text).split("\n"):
            if line.strip() and (read := _read_property(line, slots)):
                self._properties.append(read)

    def spell(self, texts: Texts) -> str:
        return "".join(each.spell(texts) for each in self._properties).replace("\n", self._newline)


def _read_property(line: str, slots: Slots) -> _Property | None:
    parsed = _LINE.fullmatch(line)
    name, raw_parameters, value = parsed.groups() if parsed else ("X-TEXT", "", line)
    parameters, storage = [], {}
    for key, text in _PARAMETER.findall(raw_parameters):
        # In vCard 2.1, a parameter's name may be left out.
        key = key or ("ENCODING" if text.lower() in ("base64", "quoted-printable") else "TYPE")
        if key.lower() in ("encoding", "charset"):
            storage[key.lower()] = text.lower()
        else:
            parameters.append((key, decode_words(text.replace('"', ""))))
    if storage.get("encoding") in ("b", "base64") or re.match(r"data:[\w/+.-]*;base64", value):
        slots.findings.attachments["embedded in a card or calendar"] += 1
        return None
    if storage.get("encoding") == "quoted-printable":
        data = decode_body(value.encode(), "quoted-printable")
        value = decode_text(data, storage.get("charset", "")).replace("\r\n", "\n")
    value = re.sub(r"\\([\\nN])", lambda e: "\\" if e[1] == "\\" else "\n", decode_words(value))

    def add(column: str, text: str, role: NameRole | None) -> Slot:
        key = column.rpartition(".")[2]
        is_inert = key in _KEYWORDS and bool(_INERT.fullmatch(text))
        return slots.add(f"attachment.{column}", text, role, is_inert=is_inert)

    for label in (name, *(key for key, _ in parameters)):
        slots.note_name("names of card and calendar properties", label)
    # Apple puts a group before the name: "item1.TEL".
    column = name.lower().rpartition(".")[2]
    column = _HEADINGS.get(column, column)
    filled = [
        (
            key,
            add(f"{column}.{key.lower()}", t, name_role(t, value) if key.lower() == "cn" else None),
        )
        for key, t in parameters
    ]
    return _Property(name, filled, add(column, value, "full" if column in _NAMES else None))


def _shielded(text: str, unsafe: str = r"\n") -> str:
    """These formats have no escape for some characters, so mail's own is used."""
    if re.search(rf"{unsafe}|\r|=\?|\Adata:", text):
        return encode_words(text)
    return text
