"""Contact cards and calendars (vCard and iCalendar), whose folding and escapes cut into names."""

import re
from collections.abc import Callable

from fairveil.io.compound import Collector, Value
from fairveil.io.mail.addresses import name_role
from fairveil.io.mail.encodings import decode_body, decode_text
from fairveil.io.mail.headers import written_name
from fairveil.io.mail.media import DROPPED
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


def read_card(text: str, collector: Collector) -> Callable[[], str]:
    """Read a card or a calendar as columns such as "attachment.fn" and "attachment.attendee.cn"."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = re.sub(r"\r\n?", "\n", text)
    text = _QUOTED_PRINTABLE.sub(lambda line: line[0].replace("=\n", ""), text)
    lines = filter(str.strip, re.sub(r"\n[ \t]", "", text).split("\n"))
    properties = [_read_property(line, collector) for line in lines]
    return lambda: "".join(build() for build in properties).replace("\n", newline)


def _read_property(line: str, collector: Collector) -> Callable[[], str]:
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
        collector.removed[DROPPED.format("embedded in a card or calendar")] += 1
        return lambda: ""
    if storage.get("encoding") == "quoted-printable":
        data = decode_body(value.encode(), "quoted-printable")
        value = decode_text(data, storage.get("charset", "")).replace("\r\n", "\n")
    value = re.sub(r"\\([\\nN])", lambda e: "\\" if e[1] == "\\" else "\n", decode_words(value))

    def add(column: str, text: str, role: NameRole | None) -> Value:
        is_inert = column.rpartition(".")[2] in _KEYWORDS and bool(_INERT.fullmatch(text))
        return collector.add(f"attachment.{column}", text, role, is_inert=is_inert)

    # Apple puts a group before the name: "item1.TEL".
    column = collector.columns.names.read(name).lower().rpartition(".")[2]
    column, added = _HEADINGS.get(column, column), []
    for key, text in parameters:
        role = name_role(text, value) if key.lower() == "cn" else None
        added.append(
            (key, add(f"{column}.{collector.columns.names.read(key).lower()}", text, role))
        )
    main = add(column, value, "full" if column in _NAMES else None)

    def build() -> str:
        line = written_name(collector, name)
        for key, parameter in added:
            text = _escaped(parameter.new, r'["\n]')
            is_list = key.upper() == "TYPE" and re.fullmatch(r"[\w,-]+", text)
            text = f'"{text}"' if re.search("[,:;]", text) and not is_list else text
            line += f";{written_name(collector, key)}={text}"
        text = re.sub(r"\\(?![,;])", r"\\\\", main.new).replace("\n", r"\n")
        return "\n ".join(_FOLD.findall(f"{line}:{_escaped(text)}")) + "\n"

    return build


def _escaped(text: str, unsafe: str = r"\n") -> str:
    """These formats have no escape for some characters, so mail's own is used."""
    return encode_word(text) if re.search(rf"{unsafe}|\r|=\?|\Adata:", text) else text
