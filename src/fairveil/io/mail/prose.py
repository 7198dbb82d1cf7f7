"""The text of a body: plain, flowed or HTML."""

import re

from fairveil.io.mail.fields import Collector

# Each block ends at its last line, or where the lines stop looking like it, so none is read twice.
_ARMOUR = re.compile(
    r"""^[>\ ]*+-----BEGIN\ (?!PGP\ SIGNED|FORWARDED|ORIGINAL)[A-Z0-9 ]++-----[ \t\r]*+\n
    (?>[>\ ]*+(?:(?:Version|Comment|Charset|Hash):.*+|[A-Za-z0-9+/=]*+[ \t\r]*+)\n)*+
    (?:[>\ ]*+-----END\ [A-Z0-9 ]++-----[ \t\r]*+\n?)?""",
    re.MULTILINE | re.VERBOSE,
)
_UUENCODED = re.compile(
    r"^begin [0-7]{3,4} .*+\n(?>[!-M][ -`]*+\r?\n)++(?:[ `]?\r?\n)?(?:end\b\r?\n?)?", re.MULTILINE
)


class Prose:
    """A body that is one string."""

    def __init__(self, column: str, text: str, collector: Collector) -> None:
        text, signatures = _ARMOUR.subn("", text)
        text, files = _UUENCODED.subn("", text)
        collector.omissions.signatures += signatures
        collector.omissions.attachments.update(["uuencoded"] * files)
        self._value = collector.add(column, text)

    def serialise(self) -> str:
        return self._value.new


def unflow(text: str, *, deletes_spaces: bool) -> str:
    """Join the lines of format=flowed text (RFC 3676), whose breaks may fall inside a name."""
    pieces: list[str] = []
    open_depth = None
    for line in re.split(r"\r?\n", text):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        if depth != open_depth or content == "-- ":
            pieces += "\n", ">" * depth + " " * bool(depth and content)
        is_flowed = content.endswith(" ") and content != "-- "
        pieces.append(content[:-1] if is_flowed and deletes_spaces else content)
        open_depth = depth if is_flowed else None
    return "".join(pieces[1:])
