"""Content-Type and Content-Disposition, whose parameters hold file names."""

import re
from collections import defaultdict
from urllib.parse import quote as percent_encode
from urllib.parse import unquote_to_bytes

from fairveil.formats.mail.charsets import decode_text
from fairveil.formats.mail.words import decode_words, is_plain, quote, unquote

_PARAMETER = re.compile(
    r"""[;\s]([\w.-]++)(?:\*([0-9]{1,4}))?(\*)?\s*+=\s*+
    ("(?>\\.|[^"\\])*+"?|(?>(?!\s[\w*-]++=)[^;])*+)""",
    re.VERBOSE | re.ASCII,
)
_SECTION = re.compile(r"(?:%..|[^%]){1,24}")


def read_parameters(value: str) -> dict[str, str]:
    """Return the decoded parameters of a header, with those in sections (RFC 2231) joined."""
    plain: dict[str, str] = {}
    sections: dict[str, dict[int, tuple[bool, str]]] = defaultdict(dict)
    for name, number, star, raw in _PARAMETER.findall(value):
        text = unquote(raw) if raw.startswith('"') else raw.strip()
        if number or star:
            sections[name.lower()][int(number or 0)] = bool(star), text
        plain.setdefault(name.lower(), text)
    return {
        name: _join([section for _, section in sorted(sections[name].items())])
        if name in sections
        else decode_words(text)
        for name, text in plain.items()
    }


def spell_parameter(name: str, text: str) -> str:
    """Return "; name=text", in a form that carries any text."""
    if is_plain(text):
        return f"; {name}={quote(text)}"
    mark = "\ufeff" * text.startswith("\ufeff")
    sections = _SECTION.findall(percent_encode(mark + text, safe=""))
    sections[0] = "utf-8''" + sections[0]
    if len(sections) == 1:
        return f"; {name}*={sections[0]}"
    return "".join(f"; {name}*{number}*={section}" for number, section in enumerate(sections))


def _join(sections: list[tuple[bool, str]]) -> str:
    label = ""
    is_encoded, first = sections[0]
    if is_encoded and first.count("'") >= 2:
        label, _, first = first.split("'", 2)
        sections[0] = True, first
    if not any(is_encoded for is_encoded, _ in sections):
        return decode_words("".join(text for _, text in sections))
    pieces = (unquote_to_bytes(t) if is_encoded else t.encode() for is_encoded, t in sections)
    return decode_text(b"".join(pieces), label.lower())
