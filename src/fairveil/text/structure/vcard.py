"""Contact cards and calendars, whose folding and escapes cut into names."""

import re
from collections.abc import Iterator

from fairveil.text.structure.values import Cursor, ParsedValue, Quoting, boundary

_FOLDED = r"(?:[^\r\n=]++|=(?:\r?\n(?![A-Z-]++[:;]))?|\r?\n[ \t])*+"
_LINE = re.compile(
    rf"""(?=(?s:.))\s*+(?:(?:[\w-]++\.)?(?P<name>[\w-]++)
        (?P<parameters>(?:;(?:"[^"]*+"|[^";:\r\n]|\r?\n[ \t])*+)*+):)?(?P<value>{_FOLDED})""",
    re.VERBOSE,
)
_PARAMETER = re.compile(r';([\w-]++)=(?:"([^"]*+)"|([^";:]*+))')
_PART = re.compile(r"(?:\\.|[^;\\])++", re.DOTALL)
_TEXT = Quoting(
    re.compile(r"\r?\n[ \t]|\\[\\,;nN]"),
    lambda escape: "" if escape[0] != "\\" else "\n" if escape[1] in "nN" else escape[1],
    lambda new: "\\n" if new == "\n" else f"\\{new}" if new in "\\;" else new,
)
_IN_PARAMETER = _TEXT._replace(escape=lambda new: new.strip('":;\n'))
# The labels of a property, or of the parts that semicolons divide it into.
_COLUMNS = {
    "fn": "full_name",
    "cn": "full_name",
    "n": "last_name first_name middle_name title suffix",
    "adr": "address.box address.line street city region postcode country",
    "label": "address",
    "bday": "birthday",
    "tel": "phone",
    "geo": "latitude longitude",
    "org": "company company",
    "x-maidenname": "maiden_name",
    "sort-string": "last_name",
}
_KEYWORDS = frozenset(
    """action begin calscale charset class created cutype dtend dtstamp dtstart encoding end
    last-modified method partstat prodid recurrence-id rev role rrule rsvp status transp type tzid
    value version""".split()
)


def card_values(cursor: Cursor, *, is_file: bool = False) -> Iterator[ParsedValue]:
    """Yield the values of the card that begins here, or of a whole file. Each card is a row."""
    depth = 0
    while line := cursor.match(_LINE):
        name = (line["name"] or "").lower()
        depth += {"begin": 1, "end": -1}.get(name, 0)
        if name == "begin" and depth <= 2 and cursor.position > len(line[0]):
            yield boundary(cursor.position - len(line[0]))
        if name:
            parameters = cursor.value(line, "parameters", "")
            for found in _PARAMETER.finditer(parameters.spelled):
                if (key := found[1].lower()) not in _KEYWORDS:
                    group, column = found.lastindex or 0, f"{name}.{_COLUMNS.get(key, key)}"
                    start = parameters.start + found.start(group)
                    yield ParsedValue(column, start, found[group], _IN_PARAMETER)
        value = cursor.value(line, "value", _COLUMNS.get(name, name), _TEXT)
        if " " in value.column:
            columns = value.column.split()
            for part in _PART.finditer(value.spelled):
                number = len(re.findall(r"(?<!\\);", value.spelled[: min(part.start(), 1000)]))
                column = columns[min(number, len(columns) - 1)]
                yield ParsedValue(column, value.start + part.start(), part[0], _TEXT)
        elif name not in _KEYWORDS:
            yield value
        if not (depth or is_file):
            return
