"""XML. A parser would refuse a fragment, and could be made to expand entities."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from fairveil.text.structure.values import Cursor, ParsedValue, Quoting, boundary

_TOKEN = re.compile(
    r"""<!--(?P<comment>.*?)(?:-->|\Z) | <!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)
      | <\?xml\ [^<>]*+> | <[?!]\w++(?P<instruction>[^<>]*+)>?
      | </(?:[\w.-]++:)?(?P<close>[\w.-]++)\s*+>
      | <(?:[\w.-]++:)?(?P<name>[^\W\d][\w.-]*+)
        (?P<attributes>(?:\s++[^\s=<>/]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*+)\s*+(?P<empty>/?)>
      | (?=.)\s*+(?P<text>(?:[^<]++|<(?![\w/!?]))*+)""",
    re.VERBOSE | re.DOTALL,
)
_STRAY = re.compile(r"(?P<text><[^<]*+)")
_ATTRIBUTE = re.compile(r"""([^\s=]++)\s*+=\s*+(["'])(.*?)\2""", re.DOTALL)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{2,6}|#x[0-9A-Fa-f]{1,5});")
_TEXT = Quoting(_ENTITY, html.unescape, lambda new: html.escape(new, quote=False))
_QUOTED = _TEXT._replace(escape=html.escape)
_COMMENT = Quoting(mend=lambda new: re.sub("-(?=-|$)", "- ", new))
_NAMING = ("name", "key", "label")
_DEEPEST_COLUMN = 1000


@dataclass(slots=True)
class _Element:
    name: str
    column: str
    own: str
    """The column of its text: "field.value" in ``<field name="zip">94110</field>``."""
    children: set[str] = field(default_factory=set)


def xml_values(cursor: Cursor, *, is_file: bool = False) -> Iterator[ParsedValue]:
    """Yield the values of the element that begins here, or raise `ValueError` if it has no end.

    A file is read to its end whatever it holds. A column is like "users.user.phone", and a new
    row begins with the outermost element that comes again.
    """
    stack, row_depth = [_Element("", "", "")], _DEEPEST_COLUMN
    while is_file or len(stack) > 1 or not stack[0].children:
        token = cursor.match(_TOKEN)
        if is_file and not (token and token[0]) and not (token := cursor.match(_STRAY)):
            return
        parent = stack[-1]
        if not (token and (is_file or (token[0] and token["close"] in (None, parent.name)))):
            raise ValueError
        kind = token.lastgroup
        if kind == "empty":
            if (name := token["name"]) in parent.children and len(stack) <= row_depth:
                row_depth = len(stack)
                yield boundary(cursor.position - len(token[0]))
            parent.children.add(name)
            column = f"{parent.column[-_DEEPEST_COLUMN:]}.{name}".lstrip(".")
            element = _Element(name, column, column)
            yield from _attributes(cursor.value(token, "attributes", column), element)
            stack += [] if token["empty"] else [element]
        elif kind == "close":
            del stack[max(1, len(stack) - 1) :]
        elif kind in ("text", "data"):
            quoting = Quoting() if kind == "data" else _TEXT
            if (value := cursor.value(token, kind, parent.own, quoting)).spelled:
                yield value._replace(spelled=value.spelled.rstrip())
        elif kind:
            quoting = _COMMENT if kind == "comment" else _QUOTED
            yield cursor.value(token, kind, "", quoting)


def _attributes(all_of_them: ParsedValue, element: _Element) -> Iterator[ParsedValue]:
    found = list(_ATTRIBUTE.finditer(all_of_them.spelled))
    keys = [each[1].rpartition(":")[2] for each in found]
    if any(key in _NAMING for key in keys):
        element.own += ".value"
    for key, each in zip(keys, found, strict=True):
        if not each[1].startswith(("xmlns", "xsi:", "xml:")):
            column = element.own if key == "value" else f"{element.column}.{key}"
            yield ParsedValue(column, all_of_them.start + each.start(3), each[3], _QUOTED)
