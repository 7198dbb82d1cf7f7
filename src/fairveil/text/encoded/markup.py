"""Show HTML as its text, with the attribute values and comments that could name someone.

Tags and styling are out of the detectors' sight, and no edit touches them.
"""

import re
from collections.abc import Iterator

from fairveil.text.source_map import APART, NEW_CELL, NEW_ROW, Encoded, OnEdit, Region, SourceMap

_INLINE = frozenset(
    "a abbr b bdi bdo big cite code del dfn em font i ins kbd mark nobr q s samp small span strike "
    "strong tt u var wbr o:p".split()
)
_BLOCK = frozenset(
    "!doctype address area article aside base blockquote body br button caption center col "
    "colgroup dd details div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head "
    "header hr html iframe img input label legend li link main map meta nav noscript ol option p "
    "pre script section select style sub summary sup table tbody td textarea tfoot th thead time "
    "title tr ul xml".split()
)
_OFFICE = re.compile(r"[ovwmx]:\w+|st\d:\w+")
_STYLING = frozenset(
    "align bgcolor border cellpadding cellspacing charset class clear color colspan dir face "
    "height http-equiv lang link nowrap rel role rowspan size target type valign vlink width "
    "xmlns d fill integrity media nonce points sizes stroke viewbox".split()
)
_PLAIN_VALUE = re.compile(r"[\w\s#%.,:;/'+=()-]*")
# The ">" is optional so that a tag without one is passed over once.
_TAG = re.compile(
    r"""<!--(?:\[if[\w\s!()&|]{1,40}\]>)? | (?:<!\[endif\])?--> | <!\[(?:if[\w\s!]{1,40}|endif)\]>
      | (?P<cue><[0-9:]{5,9}\.[0-9]{3}> | </?c(?:\.[\w.-]++)?>)    # WebVTT's timed words
      | </?(?P<name>!?[A-Za-z][\w:-]{0,60}+)(?=[\s/>])
        (?P<attributes>(?>=\s?"[^"]*+"|=\s?'[^']*+'|[^<>])*+)(?P<close>>)?""",
    re.VERBOSE,
)
# Text that went through a CSV file has its quotation marks doubled.
_ATTRIBUTE = re.compile(
    r"""(?P<key>[^\s=/]++)(?:\s*+=\s*+(?:
        ""(?P<doubled>[^\s"][^"]*+)"" | "(?P<double>[^"]*+)" | '(?P<single>[^']*+)' | (?P<bare>\S++)
    ))?""",
    re.VERBOSE,
)
_STYLE_SHEET = re.compile(r"(?>[^<]|<!--)*+(?=</style)", re.IGNORECASE)
_TEXT_IN_CSS = re.compile(
    r"""/\*((?>[^*]|\*(?!/))*+) | url\(\s*+["']?([^)"']*+) | (?<![\w-])content\s*+:([^;}]*+)
      | (?<![\w.+-])([\w.+-]++@[\w.-]++)""",
    re.VERBOSE,
)
# "<b>Phone</b>0612345678"
_LABEL_END = re.compile(r"(?<=[^\W\d]{3})</\w+>(?:<[^<>]{1,200}>){0,4}\d(?![\w.<>/]{0,64}@)")


def read_markup(text: str) -> SourceMap:
    if "<" not in text or ">" not in text:
        return SourceMap(text)
    codes: list[Encoded] = []
    regions = []
    is_mark_closed, is_whole = "</mark>" in text, is_page(text)
    closed = set(re.findall(r"</([\w:-]++)", text.lower())) if is_whole else set()
    for tag in _TAG.finditer(text):
        name = (tag["name"] or "").lower()
        # A page may have elements of any name, such as those of SVG or of its own.
        is_element = is_whole and tag["close"] and (name in closed or "=" in tag["attributes"])
        is_tag = is_element or _is_tag(tag, name, is_mark_closed)
        if not is_tag or (codes and tag.start() < codes[-1].end):
            continue
        end, shown = tag.end(), list(_shown_values(text, tag, name))
        is_opening = name == "style" and tag[0][1] != "/"
        if is_opening and (sheet := _STYLE_SHEET.match(text, end)) and "{" in sheet[0]:
            end = sheet.end()
            shown += _shown_css(text, *sheet.span())
        position = tag.start()
        for region in shown:
            codes.append(Encoded(position, region.start, APART, OnEdit.KEEP))
            position = region.end
        gap = _gap(text, tag, name)
        codes.append(Encoded(position, end, APART if shown and len(gap) < 2 else gap, OnEdit.KEEP))
        regions += shown
    return SourceMap(text, codes, regions)


def _is_tag(tag: re.Match[str], name: str, is_mark_closed: bool) -> bool:
    """In a chat log, "<Li>" and "<mark>" are people."""
    if not name:
        return True
    if not tag["close"] or (name == "mark" and not is_mark_closed):
        return False
    if len(name) > 1 and tag["name"].istitle() and "=" not in tag["attributes"]:
        return False
    return is_html_tag(name)


def is_page(text: str) -> bool:
    return re.search(r"(?i)<(?:!doctype html|html|body)[\s>]", text) is not None


def is_html_tag(name: str) -> bool:
    return name in _INLINE or name in _BLOCK or bool(_OFFICE.fullmatch(name))


def _gap(text: str, tag: re.Match[str], name: str) -> str:
    if tag["cue"]:
        return ""
    if name == "a" and tag[0][1] == "/" and text[tag.end() : tag.end() + 1].isalnum():
        return " "
    if name in _INLINE and _LABEL_END.match(text, tag.start()):
        return " "
    if name == "table" or (name == "tr" and tag[0][1] != "/"):
        return NEW_ROW
    if name in ("td", "th") and tag[0][1] != "/":
        return NEW_CELL
    return "" if name in _INLINE or (name.startswith("st") and ":" in name) else "\n"


def _shown_values(text: str, tag: re.Match[str], name: str) -> Iterator[Region]:
    if not name or name == "!doctype":
        return
    for attribute in _ATTRIBUTE.finditer(text, *tag.span("attributes")):
        key, group = attribute["key"].lower(), attribute.lastgroup or "key"
        if key == "style" and group != "key":
            yield from _shown_css(text, *attribute.span(group))
        elif attribute[group] and not (
            key.partition(":")[0] in _STYLING and _PLAIN_VALUE.fullmatch(attribute[group])
        ):
            escape = _escape_bare if group == "bare" else _escape_quoted
            yield Region(*attribute.span(group), escape)


def _shown_css(text: str, start: int, end: int) -> Iterator[Region]:
    for match in _TEXT_IN_CSS.finditer(text, start, end):
        if match[group := match.lastindex or 0]:
            yield Region(*match.span(group), _escape_quoted)


def _escape_quoted(char: str) -> str:
    return f"&#{ord(char)};" if char in "\"'<>" else char


def _escape_bare(char: str) -> str:
    return "&#32;" if char == " " else _escape_quoted(char)
