"""A table that was pasted into a text under its header, as from a spreadsheet or a terminal."""

import re
from collections.abc import Callable, Sequence

from fairveil.text.structure.values import ParsedValue, Quoting

# In the order of trust. Each pattern matches a cell and what ends it.
_CELLS = {
    separator: re.compile(
        rf"""[ ]*+(?:"(?P<quoted>(?:[^"]|"")*+)"[ ]*+|(?P<bare>{cell}))(?:{end}|\Z)"""
    )
    for separator, cell, end in [
        ("\t", r"[^\t]*+", r"\t"),
        ("|", r"(?:\\\||[^|])*+", r"\|"),
        (";", r"[^;]*+", ";"),
        (",", r"[^,]*+", ","),
        ("  ", r"(?:\S|[ ](?![ ]))*+", r"[ ]{2,}+"),
    ]
}
_LINE = re.compile(r"([^\r\n]*+)\r?\n?")
_RULE = re.compile(r"[\s|:+=-]*-[\s|:+=-]*")
_QUOTED = Quoting(re.compile('""'), lambda _: '"', lambda new: new.replace('"', '""'))


def table_values(
    text: str, start: int, is_header: Callable[[Sequence[str], Sequence[str]], bool]
) -> tuple[list[ParsedValue], int]:
    """Return the values of the table whose header begins at ``start``, and where it ends.

    ``is_header`` is given the first two rows. If it says no, there are no values.
    """
    lines = _LINE.finditer(text, start)
    first = next(lines)
    separator = next((each for each in _CELLS if each in first[1].strip()), ",")
    header = _cells(first, separator)
    headings = [cell.text.strip("*`") for cell in header]
    values, end = [cell._replace(is_key=True) for cell in header], start
    for line in (line for line in lines if not _RULE.fullmatch(line[1])):
        cells = _cells(line, separator)
        is_ragged = separator == "\t" and 1 < len(cells) < len(header)
        if len(cells) != len(header) and not is_ragged:
            break
        if end == start and not is_header(headings, [cell.text for cell in cells]):
            break
        columns = (heading or str(number) for number, heading in enumerate(headings, 1))
        values += (cell._replace(column=next(columns)) for cell in cells)
        end = line.end(1)
    return values if end > start else [], end


def _cells(line: re.Match[str], separator: str) -> list[ParsedValue]:
    content = line[1].rstrip(" ")
    at = len(content) - len(content.lstrip(" |")) if separator == "|" else 0
    bare = Quoting(escape=lambda new: " " if new in (separator, "\n") else new)
    cells = []
    while at < len(content) and (cell := _CELLS[separator].match(content, at)):
        group, at = cell.lastgroup or "", cell.end()
        spelled, quoting = cell[group].rstrip(), _QUOTED if group == "quoted" else bare
        cells.append(ParsedValue("", line.start() + cell.start(group), spelled, quoting))
    if content.endswith(separator) and separator != "|":
        cells.append(ParsedValue("", line.start() + len(content), ""))
    return cells
