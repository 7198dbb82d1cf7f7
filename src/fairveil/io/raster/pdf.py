"""Read a PDF page by page, and write a new one.

No object of the input is copied, so nothing stays of covered text, fonts or earlier revisions.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2
from pypdf.annotations import Link, Text

from fairveil.errors import FairveilError, LeftoverError
from fairveil.io.columns.selection import Columns
from fairveil.io.compound import Build, Collector
from fairveil.io.raster.ocr import collect_picture
from fairveil.io.raster.pdf_page import PdfPage
from fairveil.io.raster.pdf_writer import SearchablePdf
from fairveil.io.raster.words import Corners, PageWords, Pixels, RasterReader, pixels_in, repaint
from fairveil.io.storage.inputs import Input
from fairveil.limits import PAGES

_PROPERTIES = ("Title", "Author", "Subject", "Keywords")
_BLACK = 64
_NO_CORNERS = np.zeros((0, 4, 2), np.float32)


class PdfReader(RasterReader):
    """Each page is a record, and what belongs to the whole file is the last one."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self._data = next(super().pieces())
        self.group = sha256(self._data).hexdigest()
        with self._explaining_faults():
            self._document = pypdfium2.PdfDocument(self._data)
            self._document.init_forms()
        self._pages = len(self._document)
        if self._pages > PAGES:
            raise FairveilError(
                f"The input, {opened.name}, has more than the limit of {PAGES:,} pages: split it."
            )
        self._output = SearchablePdf()
        self._gone: list[set[str]] = []
        """For each page that is written, the words that must not be on it."""

    def pieces(self) -> Iterator[bytes]:
        for number in range(self._pages):
            yield b"%d" % number
        yield b""

    def progress(self) -> float:
        return len(self._gone) / self._pages

    def copy(self, data: bytes, collector: Collector) -> Build:
        return bytes if data else super().copy(self._data, collector)

    def read_piece(self, data: bytes, collector: Collector) -> Build:
        with self._explaining_faults():
            build = self._page(int(data), collector) if data else self._properties(collector)
        return self._explaining_faults()(build)

    def _page(self, number: int, collector: Collector) -> Build:
        with self._loaded(number) as page:
            annotations = [self._annotation(collector, *each) for each in page.annotations()]
            collector.removed["Pictures removed"] += page.flatten()
            words, region = page.words(), page.drawings()
            if words is None:
                words = PageWords([], [], _NO_CORNERS, _NO_CORNERS)
                [region] = page.corners(page.page.get_bbox())
            edited, paint = words.collect(collector, "text"), None
            if region is not None:
                pixels = pixels_in(page.render(has_text=not words.texts), region)
                paint = collect_picture(pixels, collector, "picture")

        def build() -> bytes:
            with self._loaded(number) as page:
                page.flatten()
                pixels = page.render()
            is_shown = [not _is_blacked_out(pixels, each) for each in words.ink]
            new = edited()
            # A picture's words are painted first: a page's own text may lie over them.
            drawn = _picture_lines(pixels, region, paint, words) if paint else []
            repaint(pixels, words, new)
            lines = new.lines(is_shown) + drawn
            self._output.add_page(pixels, page.scale, lines)
            for annotation in filter(None, (make(page) for make in annotations)):
                self._output.writer.add_annotation(number, annotation)
            meant = "\n".join(text for text, _ in lines)
            replaced = map(words.text_of, words.changed_runs(new))
            self._gone.append({text for text in replaced if len(text) > 3 and text not in meant})
            return b""

        return build

    def _annotation(
        self, collector: Collector, kind: str, corners: Corners, name: str, text: str
    ) -> Callable[[PdfPage], Any]:
        """A field is drawn on its page. Under its name, its value shows what that drawing is."""
        if kind == "field":
            collector.add("form." + re.sub(r".*\.|\[\d+\]", "", name), text)
        if kind == "file":
            collector.removed["Files in a PDF's annotations removed"] += 1
        if kind == "field" or not text.strip():
            return lambda page: None
        value = collector.add("links" if kind == "link" else "comments", text)
        author = collector.add("comments.author", name, "full")

        def make(page: PdfPage) -> Any:
            (left, top), _, (right, bottom), _ = (corners / page.scale).tolist()
            rect = left, page.height - bottom, right, page.height - top
            if kind == "link":
                return Link(rect=rect, url=value.new)
            return Text(rect=rect, text=value.new, title_bar=author.new)

        return make

    def _properties(self, collector: Collector) -> Build:
        document = self._document
        properties = {
            f"/{key}": collector.add(f"properties.{key}", text, "full" if key == "Author" else None)
            for key in _PROPERTIES
            if (text := document.get_metadata_value(key))
        }
        bookmarks = [
            (collector.add("bookmarks", each.get_title()), each.level, each.get_dest())
            for each in document.get_toc()
        ]
        files = []
        for each in map(document.get_attachment, range(document.count_attachments())):
            name, data = each.get_name(), bytes(each.get_data())
            if build_file := collector.add_file("attachment", name, data):
                files.append((collector.add("attachment.name", name), build_file))
            else:
                collector.removed["Attachments removed"] += 1

        def build() -> bytes:
            writer, parents = self._output.writer, list[Any](repeat(None, 20))
            writer.add_metadata({key: value.new for key, value in properties.items()})
            for title, level, target in bookmarks:
                page = min((target and target.get_index()) or 0, self._pages - 1)
                parents[level + 1] = writer.add_outline_item(
                    title=title.new, page_number=page, parent=parents[level]
                )
            for file_name, build_file in files:
                writer.add_attachment(file_name.new, build_file())
            self._refuse_leftovers(data := self._output.finish())
            return data

        return build

    def _refuse_leftovers(self, data: bytes) -> None:
        with closing(pypdfium2.PdfDocument(data)) as written:
            for number, gone in enumerate(self._gone):
                with closing(written[number]) as page:
                    text = page.get_textpage().get_text_range()
                if any(old in text for old in gone):
                    raise LeftoverError(
                        f"A replaced value is still on page {number + 1} of the output of "
                        f"{self.input.name}: remove it there in the input."
                    )

    @contextmanager
    def _loaded(self, number: int) -> Iterator[PdfPage]:
        removes_pictures = self.columns.selection.removes_pictures
        page = PdfPage(self._document, number, removes_pictures=removes_pictures)
        try:
            yield page
        finally:
            page.page.close()

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except (pypdfium2.PdfiumError, UnicodeError) as error:
            is_locked = "password" in str(error).lower()
            fault = (
                "encrypted: save it without a password" if is_locked else "damaged: save it again"
            )
            raise FairveilError(
                f"The input, {self.input.name}, is a PDF that is {fault}."
            ) from None


def _is_blacked_out(pixels: Pixels, ink: Corners) -> bool:
    """Tell a word that someone covered with a box, and that no reader was meant to have."""
    area = pixels_in(pixels, ink, -1)
    return bool(area.size) and bool(area.max() < _BLACK)


def _picture_lines(
    pixels: Pixels, region: Any, paint: Callable[[Pixels], PageWords], own: PageWords
) -> list[tuple[str, Corners]]:
    """Paint the words that OCR read, and return those that the page's ``own`` text lacks."""
    new = paint(area := pixels_in(pixels, region).copy())
    pixels_in(pixels, region)[:] = area
    offset = np.maximum(region[0], 0).astype(int)
    lows, highs = own.cells.min(axis=1), own.cells.max(axis=1)
    centres = new.cells.mean(axis=1) + offset
    is_lacking = [not ((lows <= at) & (at <= highs)).all(axis=1).any() for at in centres]
    return [(text, corners + offset) for text, corners in new.lines(is_lacking)]
