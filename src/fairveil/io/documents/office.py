"""Word and PowerPoint files. Their XML is edited in place, so the formatting stays."""

import io
import posixpath
import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any
from urllib.parse import unquote

from lxml import etree

from fairveil.io.archive import Archive, ArchiveWriter, Element, links_part, name_of_tag, remove
from fairveil.io.columns.label_words import LONGEST_LABEL
from fairveil.io.columns.labels import beside, column_content, is_all_label, is_name_word
from fairveil.io.columns.rows import Cell, RowLabels
from fairveil.io.compound import Build, Collector, CompoundReader, Value, inner_input
from fairveil.io.csv.header import DEEPEST_HEADER, filled_rows, find_header, is_familiar_heading
from fairveil.text.document import Label, NameRole, Segment
from fairveil.text.source_map import JoinedText
from fairveil.text.spans import PERSON, PERSON_KEY

_TYPES = "[content_types].xml"
# One faint pixel stands in for a removed picture, since not every program opens an empty frame.
_BLANK_PART = "media/removed.png"
_BLANK = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNoaGgwAAAEtQGxutGsNAAAAABJRU5ErkJggg=="
)
_REMOVED = "Parts of documents that cannot be scanned were removed ({})"
_REMOVED_KINDS = {
    "thumbnails": "thumbnail",
    "macros": "vba|control|activex|keymap|toolbar",
    "pictures": "image|photo",
    "sound and video": "audio|video|media",
    "embedded objects": "object|package|chunk",
    "signatures": "signature|origin",
}
_COLUMNS = {
    "header": "^header",
    "footer": "^footer",
    "notes": "notes",
    "comments": "comments|people|authors",
    "properties": "properties|customxml",
    "chart": "chart|diagram",
    "body": "",
}
# They repeat other content in a form that we cannot edit, or tell an author's account.
_COPIES = frozenset("binData fldData HeadingPairs TitlesOfParts presenceInfo DigSig".split())
# Without its file, the key's element is invalid, and so the value's around it goes.
_NEEDS_FILE = {"oleObj": "graphicFrame", "snd": "sndAc", "blip": "buBlip"}
_GAPS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": " "}
_PARAGRAPHS_AT_ONCE = 200
_RUN_TEXT = re.compile("t|delText|instrText|delInstrText")
# No attribute has this key. It stands for the text that follows an element.
_TAIL = "{tail}"

# Attributes go by "element@name", and text by "element@".
_PEOPLE = re.compile(
    r"\w+@(?:author|ed|suggestedsigner)|(?:cmAuthor|author)@name"
    r"|(?:creator|lastModifiedBy|Manager|DisplayName|First|Middle|Last)@"
)
_TEXT_ATTRIBUTES = re.compile(
    r"""\w+@(?:descr|title|alt|tooltip|tip|string|instr|href|displayText|lastValue|suggestedsigner.+)
    |(?!(?:font|lsdException|compatSetting|gd|smartTagType|layoutNode|choose|if|else|forEach
        |element|attribute|complexType|simpleType)@)\w+@name
    |(?:alias|tag|docVar|default|listEntry|tblCaption|tblDescription|helpText|statusText|attr|lvlText
        |mailSubject|connectString|query)@val
    |listItem@value|hyperlink@anchor|(?:shape|rect|roundrect|oval|group)@id""",
    re.VERBOSE,
)
_FONTS = re.compile(r"(?:rFonts|font|altName|mathFont|sym|lsdException)@.+|\w+@(?:typeface|style)")
_SETTINGS = re.compile(
    r"(?:posOffset|align|pct\w+|formatCode|tableStyleId|attrName|created|modified|lastPrinted"
    r"|App\w+|Characters\w*|language|documentation|PresentationFormat)@"
)
_FIELD_SYNTAX = re.compile(r'\A\s*[A-Z]+(?!\S)|(?<!\S)\\[*@#]\s*(?:"[^"]*"|\S+)')
# Names that Office or a programmer gives, and the fields that only point to them.
_AUTOMATIC = re.compile(
    r"_(?:Toc|Ref|Hlk|x0000_[a-z])\d+|_GoBack|\{[0-9A-F-]{36}\}|Office(?: Theme)?"
    r"|[a-z]{2,4}[A-Z]\w*"
    r"|(?:(?:Rectangle|Picture|Text ?Box|Title|Subtitle|Chart|Table|Group|[\w ]+ Placeholder) \d+)"
    r"|\s*(?:(?:PAGEREF|NOTEREF|REF) _\w+\d|PAGE|NUMPAGES|FORM[A-Z]+)(?:\s+\\\S+(?: [A-Z]+)?)*\s*"
)


class OfficeReader(CompoundReader):
    """The whole file is one document, so each person has one stand-in in all its parts."""

    def read(self, data: bytes, collector: Collector) -> Build:
        source = inner_input(self.input, self.input.name, data, collector.budget)
        archive = Archive(source, f"a .{self.format} file")
        main = dict(archive.links("").values()).get("officeDocument", "")
        root = name_of_tag(archive.tree(main)) if main in archive.parts else ""
        if root != {"docx": "document", "pptx": "presentation"}[self.format]:
            raise archive.error(f"is no .{self.format} file: give it its own extension")
        return _Package(archive, collector).build


class _Package:
    """Reads the parts that the links lead to. No other part is written."""

    def __init__(self, archive: Archive, collector: Collector) -> None:
        self._archive, self._collector = archive, collector
        self._types = archive.tree(_TYPES)
        self._parts: dict[str, Build | None] = {_TYPES: lambda: _serialised(self._types)}
        self._updates: list[Callable[[], None]] = []
        waiting: list[tuple[str, str, Element | None]] = [("", "", None)]
        for part, column, root in waiting:
            waiting += self._read_links(part, root)
            if root is not None:
                _PartReader(column, collector, self._updates).read(root)
        for entry in list(self._types):
            part = unquote(entry.get("PartName", _TYPES)).lstrip("/").lower()
            if part == _BLANK_PART or not self._parts.get(part):
                remove(entry)
        if _BLANK_PART in self._parts:
            tag = str(self._types.tag).replace("}Types", "}Override")
            etree.SubElement(self._types, tag, PartName=f"/{_BLANK_PART}", ContentType="image/png")
        unlinked = archive.parts.keys() - self._parts.keys()
        collector.removed[_REMOVED.format("other")] += sum(p[-5:] != ".rels" for p in unlinked)

    def build(self) -> bytes:
        for update in self._updates:
            update()
        with ArchiveWriter(stream := io.BytesIO()) as writer:
            for part, build in self._parts.items():
                if build:
                    name = part if part == _BLANK_PART else self._archive.parts[part].filename
                    writer.begin(name.replace("\\", "/")).write(build())
        return stream.getvalue()

    def _read_links(self, part: str, root: Element | None) -> Iterator[Any]:
        """Yield the new XML parts that ``part`` links to, and cut its links to unreadable ones."""
        if links_part(part) not in self._archive.parts:
            return
        targets, links = self._archive.links(part), self._archive.tree(links_part(part))
        self._parts[links_part(part)] = lambda: _serialised(links)
        for link in list(links.iterchildren("{*}Relationship")):
            kind, target = targets[link.get("Id", "")]
            if link.get("TargetMode") == "External":
                value = self._collector.add("links", link.get("Target", ""))
                self._updates.append(partial(_write_value, link, "Target", value))
                continue
            if target == _BLANK_PART:
                self._parts[target] = lambda: _BLANK
            elif target not in self._parts:
                yield from self._read_part(target, kind.lower(), is_in_chart="chart" in part)
            if not self._parts[target] and kind == "image" and not target.endswith(".svg"):
                link.set(
                    "Target", posixpath.relpath(f"/{_BLANK_PART}", posixpath.dirname(f"/{part}"))
                )
                self._parts[_BLANK_PART] = lambda: _BLANK
            elif not self._parts[target]:
                remove(link)
                _remove_users(root, link.get("Id", ""))

    def _read_part(self, part: str, kind: str, *, is_in_chart: bool) -> Iterator[Any]:
        reason = next((key for key, words in _REMOVED_KINDS.items() if re.search(words, kind)), "")
        self._collector.copied.add(part)
        build = None
        # A .bin part is a macro, a printer's settings or an object of some other program.
        is_read = part in self._archive.parts and not part.endswith(".bin")
        if is_read and part.endswith((".xml", ".vml")) and not reason:
            root = self._archive.tree(part)
            build = lambda: _serialised(root)  # noqa: E731
            yield part, next(key for key, word in _COLUMNS.items() if re.search(word, kind)), root
        elif is_read and reason not in ("thumbnails", "macros", "signatures"):
            # A chart's headings are its series, which must get the stand-ins that it shows.
            layout = {"header_rows": [0] * 255} if is_in_chart else {}
            data = self._archive.read(part)
            build = self._collector.add_file("embedded", posixpath.basename(part), data, layout)
        self._parts[part] = build
        self._collector.removed[_REMOVED.format(reason or "other")] += build is None


@dataclass
class _Runs:
    """Elements whose texts are read as one. ``gap`` is what stands after the last so far."""

    elements: list[Element] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    gap: str = ""
    is_hidden: bool = False

    def append(self, element: Element, *, is_hidden: bool = False) -> None:
        if self.elements:
            self.gaps.append(self.gap or " " * (is_hidden != self.is_hidden))
        self.elements.append(element)
        self.gap, self.is_hidden = "", is_hidden

    def joined(self) -> JoinedText:
        return JoinedText([element.text or "" for element in self.elements] or [""], self.gaps)


class _PartReader:
    """Reads one XML part under ``column``. ``updates`` takes what writes the new texts into it."""

    def __init__(self, column: str, collector: Collector, updates: list[Callable[[], None]]):
        self._column, self._collector, self._updates = column, collector, updates

    def read(self, root: Element) -> None:
        for element in list(root.iter(*(f"{{*}}{name}" for name in _COPIES))):
            remove(element)
        # XML of the user's own may have data in any attribute.
        is_data = not re.search("microsoft|openxmlformats|oclc|^xml$", str(root.tag))
        for element in root.iter("{*}*"):
            tag = str(element.tag)
            has_text = (element.text and not tag.endswith("}t")) or element.tail
            if is_data or has_text or not _is_formatting(tag, *element.keys()):
                self._read_values(element, name_of_tag(element), is_data)
        blocks = self._blocks(root)
        for number, table in enumerate(root.iter("{*}tbl"), 1):
            self._read_table(table, f"{self._column}.table{number}", blocks)
        for (_, _, kind), runs in blocks.items():
            joined = runs.joined()
            is_wanted = False if kind == ".field" and _AUTOMATIC.fullmatch(joined.text) else None
            self._add_runs(runs, joined, Segment(self._column + kind, joined.text), is_wanted)

    def _read_values(self, element: Element, tag: str, is_data: bool) -> None:
        """Read an element's attributes, and its text unless that is a paragraph's."""
        values, text = dict(element.items()), element.text or ""
        # A value that was emptied must be found again.
        may_be_emptied = not len(element) and (self._column == "properties" or tag in ("v", "text"))
        if (text.strip() or may_be_emptied) and not _RUN_TEXT.fullmatch(tag):
            values[""] = text
        if (element.tail or "").strip():
            values[_TAIL] = element.tail or ""
        author = None
        for key, text in values.items():
            name = key.rpartition("}")[2]
            where = f"{tag}@{name}"
            if _PEOPLE.fullmatch(where):
                role: NameRole | None = None if "@" in text else "full"
                value = author = self._collector.add(f"{self._column}.author", text, role)
            elif name in ("gfxdata", "equationxml"):
                # Each is a copy of the shape or the formula, for other programs.
                del element.attrib[key]
                continue
            elif name == "userId":
                element.set(key, "0")
                continue
            elif not name or is_data or _TEXT_ATTRIBUTES.fullmatch(where):
                value = self._add_labelled(element, name or tag, text, where)
            else:
                if " " in text or "@" in text:
                    self._note_copied(element, where, text)
                continue
            self._updates.append(partial(_write_value, element, key, value))
        for key in values:
            if key.endswith("initials"):
                self._updates.append(partial(_write_initials, element, key, author))

    def _note_copied(self, element: Element, where: str, text: str) -> None:
        parent = element.getparent()
        is_own_style = parent is not None and any("customStyle" in key for key in parent.attrib)
        if not _FONTS.fullmatch(where) and (where != "name@val" or is_own_style):
            self._collector.copied.add(text)

    def _add_labelled(self, element: Element, name: str, text: str, where: str) -> Value:
        is_inert = _SETTINGS.fullmatch(where) or (where[-1] != "@" and _AUTOMATIC.fullmatch(text))
        # Under the heading "name", any shape's or bookmark's would pass for a person's.
        segment = Segment(f"{self._column}.{'object' if name == 'name' else name}", text)
        # A custom property, and a document's variable, stand under a name of the user's.
        is_text = where.endswith("@")
        named = element.getparent() if is_text else element if where == "docVar@val" else None
        labels = [] if named is None else [v for k, v in named.items() if k.endswith("name")]
        segment = beside(labels[0] if labels else name * is_text, segment)
        if segment.label.is_identifier and len(text) > 2:
            return self._collector.add_segment(segment)
        return self._collector.add_segment(segment, is_wanted=False if is_inert else None)

    def _blocks(self, root: Element) -> dict[tuple[Element | None, int, str], _Runs]:
        """Join the paragraphs of each body, cell or box, since an address takes several.

        Deleted text and the codes of fields are no part of the sentence around them.
        """
        blocks: dict[tuple[Element | None, int, str], _Runs] = defaultdict(_Runs)
        counts: dict[Element | None, int] = defaultdict(int)
        keys: dict[Element | None, tuple[Element | None, int]] = {None: (None, 0)}
        names = ("p", "fldChar", *_RUN_TEXT.pattern.split("|"), *_GAPS)
        fields = 0
        hidden = {run for mark in root.iter("{*}vanish") for run in islice(mark.iterancestors(), 2)}
        deleted = {each for change in root.iter("{*}del", "{*}moveFrom") for each in change.iter()}
        for element in root.iter(*(f"{{*}}{name}" for name in names)):
            tag, parent = name_of_tag(element), element.getparent()
            key = keys[next(element.iterancestors("{*}p"), None)]
            is_deleted = element in deleted
            if tag == "p":
                # A cell's paragraphs may stand in a text body or a content control.
                box = next(element.iterancestors("{*}tc", "{*}txbxContent", "{*}body"), parent)
                counts[box] += 1
                keys[element] = key = box, counts[box] // _PARAGRAPHS_AT_ONCE
                blocks[*key, ""].gap += "\n"
                blocks[*key, ".deleted"].gap = "\n"
            elif tag == "fldChar":
                fields += 1
            elif tag.endswith("nstrText"):
                blocks[None, fields, ".field"].append(element)
            elif tag in _GAPS:
                # The same names also set a paragraph's tab stops, and a run's font.
                if parent is not None and name_of_tag(parent) in ("r", "p"):
                    blocks[*key, ".deleted" * is_deleted].gap += _GAPS[tag]
            else:
                blocks[*key, ".deleted" * is_deleted].append(element, is_hidden=parent in hidden)
                if key[0] is None or not is_deleted:
                    blocks[*key, ".deleted" * (key[0] is not None)].gap = "\n"
        return blocks

    def _read_table(self, table: Element, column: str, blocks: dict[Any, _Runs]) -> None:
        """Take a table's cells out of ``blocks``, and label them as in a CSV file."""
        rows: dict[Element | None, list[_Runs]] = defaultdict(list)
        for cell in table.iter("{*}tc"):
            if next(cell.iterancestors("{*}tbl")) is table:
                own = rows[next(cell.iterancestors("{*}tr"), None)]
                own.append(blocks.pop((cell, 0, ""), _Runs()))
                # A merged cell of Word stands for several columns.
                for span in cell.iterfind("{*}tcPr/{*}gridSpan"):
                    width = re.fullmatch("[0-9]{1,2}|", "".join(span.values()))
                    own += [_Runs()] * (int((width and width[0]) or 1) - 1)
        joined = [[runs.joined() for runs in row] for row in rows.values()]
        texts = [[each.text for each in row] for row in joined]
        line, familiar = self._collector.guess(lambda: _header(texts))
        headings = dict(enumerate(texts[line])) if 0 <= line < len(texts) else {}
        names = {at: headings.get(at, "").strip().replace(".", "") for at in familiar}
        labels = RowLabels([names.get(at, str(at + 1)) for at in headings])
        for number, row in enumerate(rows.values()):
            cells: list[Cell] = [
                (names.get(at, str(at + 1)) if number > line else "heading", text, None)
                for at, text in enumerate(texts[number])
            ]
            found = dict(labels.segments(self._collector.columns, cells))
            before = ""
            for at, (name, text, _) in enumerate(cells):
                segment, first_line = found.get(at, Segment(name, text)), text.partition("\n")[0]
                if number == line:
                    segment = Segment(name, text, is_label=at in familiar or is_all_label(text))
                elif "\n" in text and is_familiar_heading(text.strip()):
                    segment = Segment(name, text, is_label=True)
                elif not familiar and ("\n" in before or is_all_label(first_line)):
                    # In a printed form, each cell has a label of its own, with its value below.
                    segment = Segment(name, text, is_label=is_all_label(text.strip()))
                elif "\n" not in text:
                    is_left = not number > line >= 0
                    label = before if is_left else headings.get(at, "")
                    segment = _under(label, segment, is_left=is_left)
                before = text if text.strip() else before
                is_wanted = at in found or (segment.label.is_identifier and len(text) > 2)
                segment = replace(segment, column=f"{column}.{name}")
                self._add_runs(row[at], joined[number][at], segment, is_wanted)

    def _add_runs(
        self, runs: _Runs, joined: JoinedText, segment: Segment, is_wanted: bool | None
    ) -> None:
        if not runs.elements:
            return
        found = _FIELD_SYNTAX.finditer(joined.text) if segment.column.endswith(".field") else ()
        syntax = {at for each in found for at in range(*each.span())}
        new_pieces = self._collector.add_pieces(segment, joined, is_wanted=is_wanted, syntax=syntax)

        def update() -> None:
            for element, text in zip(runs.elements, new_pieces(), strict=True):
                if text != (element.text or ""):
                    element.text = text
                    if "wordprocessingml" in str(element.tag):
                        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")

        self._updates.append(update)


@lru_cache(maxsize=4096)
def _is_formatting(tag: str, *keys: str) -> bool:
    """Tell whether an empty element is one of Word's that hold no text, as nearly all do."""
    wheres = [f"{tag.rpartition('}')[2]}@{key.rpartition('}')[2]}" for key in keys]
    is_read = any(_PEOPLE.fullmatch(each) or _TEXT_ATTRIBUTES.fullmatch(each) for each in wheres)
    return "/wordprocessingml/" in tag and not (is_read or tag.endswith(("}name", "}aliases")))


def _under(label: str, segment: Segment, *, is_left: bool) -> Segment:
    """Label a cell by its heading, or by the cell to its left where `RowLabels` does not."""
    label = label.strip(" :：")
    if is_name_word(label):
        return replace(segment, label=Label((PERSON,)))
    if column_content(label[:LONGEST_LABEL]) == PERSON_KEY and re.fullmatch(
        r"\S*\d\S*", segment.text
    ):
        return replace(segment, label=Label((PERSON_KEY,), is_whole=True))
    return segment if is_left else beside(label, segment)


def _header(texts: list[list[str]]) -> tuple[int, list[int]]:
    """Return the index of a table's header or -1, and the columns whose headings are familiar."""
    rows = filled_rows(enumerate(texts[: 10 * DEEPEST_HEADER]))
    if not (header := rows and find_header(rows, max(len(row.cells) for row in rows), ())):
        return -1, []
    return header.line, [at for at, cell in enumerate(header.values) if is_familiar_heading(cell)]


def _write_value(element: Element, key: str, value: Value) -> None:
    """Write ``value`` to an attribute, or with no ``key`` to the element's text."""
    if value.edits and key == _TAIL:
        element.tail = value.new
    elif value.edits and key:
        element.set(key, value.new)
    elif value.edits:
        element.text = value.new


def _write_initials(element: Element, key: str, author: Value | None) -> None:
    if not author or author.edits:
        element.set(key, "".join(re.findall(r"\b\w", author.new if author else "")))


def _remove_users(root: Element | None, link: str) -> None:
    """Remove what shows a part that is gone."""
    path = "//*[@*[.=$id][contains(namespace-uri(), 'relationships') or local-name()='relid']]"
    users: Any = [] if root is None else root.xpath(path, id=link)
    for element in users:
        outer = _NEEDS_FILE.get(name_of_tag(element), "none")
        remove(next(element.iterancestors(f"{{*}}{outer}"), element))


def _serialised(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)
