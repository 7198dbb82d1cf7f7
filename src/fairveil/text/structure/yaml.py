"""YAML, whose parser tells where each scalar stands."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from fairveil.text.structure.literals import JSON
from fairveil.text.structure.values import ParsedValue, Quoting, as_number, boundary

_COMMENT = re.compile(r"(?<!\S)#([^\r\n]*)")
_NUMBER = re.compile(r"-?[1-9][0-9]*(?:\.[0-9]+)?")
# These would end a plain scalar, or make an alias or a list of it.
_NOT_PLAIN = re.compile(r"""\A(?:[\s\[\]{},#&*!|>'"%@`]|[-?:]\s|\Z)|:\s|\s#|[:\s]\Z""")
_DEEPEST = 200


def _mend_plain(new: str) -> str:
    return json.dumps(new, ensure_ascii=False) if _NOT_PLAIN.search(new) else new


def _mend_flow(new: str) -> str:
    return json.dumps(new, ensure_ascii=False) if re.search(r"[\[\]{},]", new) else _mend_plain(new)


_QUOTED = {
    '"': JSON,
    "'": Quoting(re.compile("''"), lambda _: "'", lambda new: new.replace("'", "''")),
}
# A block's first line sets its indentation.
_BLOCK = Quoting(mend=lambda new: re.sub(r"\A +", "", new))


@dataclass(slots=True)
class _Container:
    column: str
    is_mapping: bool
    is_flow: bool = False
    count: int = 0
    key: str = ""


def yaml_values(text: str, shift: int = 0) -> Iterator[ParsedValue]:
    """Yield the keys, values and comments of ``text``, which begins at ``shift`` in its source.

    Raises `ValueError` unless it is YAML.
    """
    levels, passed = [_Container("", is_mapping=False)], 0
    try:
        events = list(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except (yaml.YAMLError, UnicodeError):
        raise ValueError from None
    for event in events:
        level, start = levels[-1], event.start_mark.index
        if isinstance(event, yaml.NodeEvent | yaml.StreamEndEvent):
            for comment in _COMMENT.finditer(text, passed, start):
                yield ParsedValue("", shift + comment.start(1), comment[1])
            passed = event.end_mark.index if isinstance(event, yaml.ScalarEvent) else start
        if isinstance(event, yaml.CollectionEndEvent):
            levels.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        is_key, level.count = level.is_mapping and level.count % 2 == 0, level.count + 1
        step = f".{level.key}" if level.is_mapping else f"[{level.count - 1}]"
        column = "" if is_key or len(levels) == 1 else (level.column + step).lstrip(".")
        if isinstance(event, yaml.CollectionStartEvent):
            if len(levels) > _DEEPEST:
                raise ValueError
            if 1 < len(levels) <= 3:
                yield boundary(shift + start)
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            levels.append(_Container(column, is_mapping, bool(event.flow_style)))
        elif isinstance(event, yaml.ScalarEvent):
            level.key = event.value if is_key else level.key
            value = _scalar(text, start, passed, event.style or "", is_flow=level.is_flow)
            yield value._replace(column=column, start=shift + value.start, is_key=is_key)


def _scalar(text: str, start: int, end: int, style: str, *, is_flow: bool) -> ParsedValue:
    """Leave out the anchor, the tag, the quotes and the header of a block."""
    opening = re.compile(r"(?:[&!]\S*+\s*+)*+" + (r"[|>]\S*+\s*+" if style in ("|", ">") else ""))
    start += len((opening.match(text, start, end) or [""])[0])
    if style in _QUOTED:
        return ParsedValue("", start + 1, text[start + 1 : end - 1], _QUOTED[style])
    spelled, mend = text[start:end].rstrip(), _mend_flow if is_flow else _mend_plain
    if not style and _NUMBER.fullmatch(spelled):
        return ParsedValue(
            "", start, spelled, Quoting(mend=lambda new: as_number(new) or mend(new))
        )
    return ParsedValue("", start, spelled, _BLOCK if style else Quoting(mend=mend))
