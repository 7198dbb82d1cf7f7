"""Web pages, and other text that is one document. Every byte outside the replaced text stays."""

import base64
import html
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from fairveil.io.columns.labels import beside
from fairveil.io.columns.selection import Columns
from fairveil.io.compound import Build, Collector, CompoundReader
from fairveil.io.storage.decoding import spellable
from fairveil.io.storage.inputs import Input
from fairveil.text.charsets import codec_called
from fairveil.text.document import Segment
from fairveil.text.encoded.header_words import decode_base64
from fairveil.text.source_map import JoinedText

_CHARSET = re.compile(rb"""(?i)<meta\s[^<>]{0,200}?charset\s*=\s*["']?([\w-]+)""")
_ATTRIBUTE = re.compile(r"""([^\s=<>/]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'<>]++))""")
_NESTED = re.compile(
    r"""<script(?P<attributes>\s[^<>]*+)?>(?P<script>(?>[^<]++|<(?!/script))*+)
    |<(?:meta|input)(?P<field>\s(?>"[^"<]*+"|'[^'<]*+'|[^<>])*+)
    |(?P<file>data:image/(?P<type>png|jpe?g|gif|tiff|webp|bmp);base64,(?P<data>[\w+/=\r\n]++))""",
    re.IGNORECASE | re.VERBOSE,
)
_Part = tuple[int, int, Callable[[], str]]
"""Where something nested starts and ends, and what gives its new spelling."""


class PageReader(CompoundReader):
    """Reads scripts, pictures and the values of <meta> and <input> apart from the markup.

    It also reads a plain text inside another file, as one value.
    """

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        declared = format == "html" and _CHARSET.search(opened.head)
        if declared and (codec := codec_called(declared[1].decode())) != "utf-8":
            opened.legacy_encoding = opened.legacy_encoding or codec
        super().__init__(opened, columns, format)
        self.read_as_text()

    def pieces(self) -> Iterator[bytes]:
        yield self.input.text.mark + self.input.text.whole().encode(self.encoding)

    def read(self, data: bytes, collector: Collector) -> Build:
        text = data.removeprefix(self.input.text.mark).decode(self.encoding)
        parts = list(_parts(text, collector)) if self.format == "html" else []
        bounds = [0, *(offset for part in parts for offset in part[:2]), len(text)]
        joined = JoinedText([text[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True)])
        new_pieces = collector.add_pieces(Segment("text", joined.text), joined)

        def fit() -> None:
            for value in collector.values:
                value.respell(partial(spellable, encoding=self.encoding))

        def build() -> bytes:
            nested = [*(build_part() for *_, build_part in parts), ""]
            new = "".join(map(str.__add__, new_pieces(), nested))
            return self.input.text.mark + new.encode(self.encoding)

        collector.fitters.append(fit)
        return build


def _parts(text: str, collector: Collector) -> Iterator[_Part]:
    for found in _NESTED.finditer(text):
        if found["script"] is not None:
            yield *found.span("script"), _script(found, collector)
        elif found["file"]:
            yield *found.span(), _picture(found, collector)
        elif found["field"]:
            yield from _field(text, found, collector)


def _script(found: re.Match[str], collector: Collector) -> Callable[[], str]:
    code, is_json = found["script"], "json" in (found["attributes"] or "").lower()
    if is_json and (build := collector.add_text_file("json", code, "json")):
        return build
    value = collector.add("script", code)
    # An apostrophe in a stand-in could end a string.
    if not collector.columns.selection.every_value:
        collector.fitters.append(lambda: value.respell(lambda new: new.replace("'", "")))
    return lambda: value.new


def _picture(found: re.Match[str], collector: Collector) -> Callable[[], str]:
    data = decode_base64(found["data"].encode())
    if not (build := collector.add_file("picture", f"picture.{found['type']}", data)):
        collector.removed["Parts of documents that cannot be scanned were removed (pictures)"] += 1
        return lambda: ""
    return lambda: f"data:image/{found['type']};base64,{base64.b64encode(build()).decode()}"


def _field(text: str, found: re.Match[str], collector: Collector) -> Iterator[_Part]:
    """Read the value of <meta> or <input> under the label that its name gives it."""
    attributes = {a[1].lower(): a for a in _ATTRIBUTE.finditer(text, *found.span("field"))}
    names = (attributes.get(key) for key in ("name", "property", "itemprop", "id"))
    name, own = (
        next(filter(None, names), None),
        attributes.get("content") or attributes.get("value"),
    )
    if name and own and (group := own.lastindex or 0) < 4:
        label = re.split(r"[:.\[\]]+", name[name.lastindex or 0].rstrip("]"))[-1]
        segment = beside(label, Segment("metadata", html.unescape(own[group])))
        is_author = label.lower() in ("author", "creator") and not re.search("[/@]", segment.text)
        segment = replace(segment, role="full") if is_author else segment
        value = collector.add_segment(segment, is_wanted=segment.label.is_identifier or None)
        yield *own.span(group), lambda: html.escape(value.new) if value.edits else own[group]
