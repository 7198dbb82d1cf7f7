"""Contact cards and calendars (vCard and iCalendar), whose folding and escapes cut into names."""

import re
from dataclasses import dataclass

from fairveil.io.mail.addresses import name_role
from fairveil.io.mail.encodings import decode_body, decode_text
from fairveil.io.mail.fields import Collector, MailValue
from fairveil.io.mail.syntax import encode_word
from fairveil.text.document import NameRole
from fairveil.text.encoded.header_words import decode_words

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
    parameters: list[tuple[str, MailValue]]
    value: MailValue

    def serialise(self) -> str:
        line = self.name
        for name, parameter in self.parameters:
            text = _escaped(parameter.new, r'["\n]')
            is_list = name.upper() == "TYPE" and re.fullmatch(r"[\w,-]+", text)
            line += f";{name}=" + (
                f'"{text}"' if re.search("[,:;]", text) and not is_list else text
            )
        value = re.sub(r"\\(?![,;])", r"\\\\", self.value.new).replace("\n", r"\n")
        return "\n ".join(_FOLD.findall(f"{line}:{_escaped(value)}")) + "\n"


class Card:
    """A card or a calendar, as columns such as "attachment.fn" and "attachment.attendee.cn"."""

    def __init__(self, text: str, collector: Collector, *, newline: str) -> None:
        self._newline = newline
        text = re.sub(r"\r\n?", "\n", text)
        text = _QUOTED_PRINTABLE.sub(lambda line: line[0].replace("=\n", ""), text)
        self._properties = []
        for line in re.sub(r"\n[ \t]", "", text).split("\n"):
            if line.strip() and (read := _read_property(line, collector)):
                self._properties.append(read)

    def serialise(self) -> str:
        return "".join(each.serialise() for each in self._properties).replace("\n", self._newline)


def _read_property(line: str, collector: Collector) -> _Property | None:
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
        collector.omissions.attachments["embedded in a card or calendar"] += 1
        return None
    if storage.get("encoding") == "quoted-printable":
        data = decode_body(value.encode(), "quoted-printable")
        value = decode_text(data, storage.get("charset", "")).replace("\r\n", "\n")
    value = re.sub(r"\\([\\nN])", lambda e: "\\" if e[1] == "\\" else "\n", decode_words(value))

    def add(column: str, text: str, role: NameRole | None) -> MailValue:
        key = column.rpartition(".")[2]
        is_inert = key in _KEYWORDS and bool(_INERT.fullmatch(text))
        return collector.add(f"attachment.{column}", text, role, is_inert=is_inert)

    for label in (name, *(key for key, _ in parameters)):
        collector.note_name("names of card and calendar properties", label)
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


def _escaped(text: str, unsafe: str = r"\n") -> str:
    """These formats have no escape for some characters, so mail's own is used."""
    if re.search(rf"{unsafe}|\r|=\?|\Adata:", text):
        return encode_word(text)
    return text
