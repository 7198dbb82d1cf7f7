"""One page of a PDF, as PDFium shows it: its pixels, its words and its annotations."""

import ctypes
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from fairveil.io.raster.words import WORD, Corners, PageWords, Pixels

_DPI, _MOST_PIXELS = 200, 16_000_000
_DEEPEST_FORM = 64
# Letters that were turned into outlines have more segments than a rule or a rounded box.
_OUTLINE_SEGMENTS = 24
# PDFium gives these for a hyphen at the end of a line.
_HYPHENS = "\x02\ufffe"
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]{2}")


class PdfPage:
    """The drawing of form fields and annotations becomes part of the page, with its text."""

    def __init__(self, document: Any, number: int, *, removes_pictures: bool) -> None:
        self._document, self.page = document, document[number]
        self.width, self.height = self.page.get_size()
        self.scale = min(_DPI / 72, (_MOST_PIXELS / max(1, self.width * self.height)) ** 0.5)
        self._size = [max(1, math.ceil(side * self.scale)) for side in (self.width, self.height)]
        origin, right, down = (self._point(x, y) for x, y in ((0, 0), (1000, 0), (0, 1000)))
        self._origin, self._matrix = origin, np.linalg.pinv([right - origin, down - origin]) * 1000
        self._number, self._removes_pictures = number, removes_pictures

    def flatten(self) -> int:
        """Return the number of pictures that were removed."""
        if pdfium.FPDFPage_GetAnnotCount(self.page):
            pdfium.FPDFPage_Flatten(self.page, pdfium.FLAT_NORMALDISPLAY)
            self.page.close()
            self.page = self._document[self._number]
        pictures = self._objects(pdfium.FPDF_PAGEOBJ_IMAGE) if self._removes_pictures else []
        for picture in pictures:
            pdfium.FPDFPageObj_SetIsActive(picture, False)
        return len(pictures)

    def render(self, *, has_text: bool = True) -> Pixels:
        """Without the text, the page stays so until it is opened again."""
        for text in () if has_text else self._objects(pdfium.FPDF_PAGEOBJ_TEXT):
            pdfium.FPDFTextObj_SetTextRenderMode(text, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
        bitmap = self.page.render(
            self.scale, may_draw_forms=False, draw_annots=False, rev_byteorder=True
        )
        return np.array(bitmap.to_numpy()[..., :3])

    def corners(self, boxes: Any) -> Corners:
        """Turn boxes of (left, bottom, right, top) in the PDF's own units into upright corners."""
        points = (np.reshape(boxes, (-1, 2, 2)) - self._origin) @ self._matrix
        points = np.clip(np.nan_to_num(points), -_MOST_PIXELS, _MOST_PIXELS)
        edges = np.concatenate([points.min(axis=1), points.max(axis=1)], axis=1)
        return edges[:, [[0, 1], [2, 1], [2, 3], [0, 3]]].astype(np.float32)

    def drawings(self) -> Corners | None:
        """Return the corners around all pictures and outlines, which only OCR can read."""
        boxes, outermost = [], None
        for each in self.page.get_objects(max_depth=_DEEPEST_FORM):
            outermost = outermost if each.level else each
            is_picture = each.type == pdfium.FPDF_PAGEOBJ_IMAGE and not self._removes_pictures
            if is_picture or pdfium.FPDFPath_CountSegments(each) > _OUTLINE_SEGMENTS:
                boxes.append(outermost.get_bounds())  # type: ignore[union-attr]
        if not boxes:
            return None
        points = np.reshape(boxes, (-1, 2))
        around: Corners = self.corners([points.min(axis=0) - 6, points.max(axis=0) + 6])[0]
        return around

    def words(self) -> PageWords | None:
        """Return None if a font does not tell which letters it draws."""
        page = self.page.get_textpage()
        raw, count = page.raw, page.count_chars()
        text = "".join(
            [chr(min(pdfium.FPDFText_GetUnicode(raw, at), 0x10FFFF)) for at in range(count)]
        )
        matches = list(re.finditer(WORD, re.sub(f"[{_HYPHENS}]", " ", text)))
        unmapped = (
            pdfium.FPDFText_HasUnicodeMapError(raw, each.start())
            for each in matches
            if len(each[0]) > 1
        )
        if _UNMAPPED.search(text) or any(unmapped):
            return None
        texts, gaps, cells, ink, turns = [], [], [], [], []
        rotation = self.page.get_rotation()
        for match, after in zip(matches, [*(m.start() for m in matches[1:]), count], strict=False):
            start, end = match.span()
            # A character outside the basic plane comes as two halves.
            texts.append(match[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
            gap = text[end:after]
            gaps.append("" if gap[:1] in _HYPHENS else "\n" if "\n" in gap else " ")
            cells.append(_around([page.get_charbox(at, loose=True) for at in (start, end - 1)]))
            rects = map(page.get_rect, range(page.count_rects(start, end - start)))
            ink.append(_around(list(rects) or cells[-1:]))
            turns.append(
                round((math.degrees(pdfium.FPDFText_GetCharAngle(raw, start)) + rotation) / 90)
            )
        order = (np.arange(4) + np.array(turns, int)[:, None]) % 4
        turned = np.take_along_axis(self.corners(cells), order[..., None], axis=1)
        return PageWords(texts, gaps, turned, self.corners(ink))

    def annotations(self) -> Iterator[tuple[str, Corners, str, str]]:
        """Yield each one's type, corners, name or author, and value, text or address."""
        for number in range(pdfium.FPDFPage_GetAnnotCount(self.page)):
            each, box = pdfium.FPDFPage_GetAnnot(self.page, number), pdfium.FS_RECTF()
            pdfium.FPDFAnnot_GetRect(each, box)
            [corners] = self.corners([box.left, box.bottom, box.right, box.top])
            subtype, form = pdfium.FPDFAnnot_GetSubtype(each), self._document.formenv
            if subtype == pdfium.FPDF_ANNOT_WIDGET:
                getters = pdfium.FPDFAnnot_GetFormFieldName, pdfium.FPDFAnnot_GetFormFieldValue
                name, value = (_string(get, form, each) if form else "" for get in getters)
                yield "field", corners, name, value
            elif subtype == pdfium.FPDF_ANNOT_LINK:
                action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(each))
                get = pdfium.FPDFAction_GetURIPath
                yield "link", corners, "", _string(get, self._document, action, encoding="utf-8")
            elif subtype != pdfium.FPDF_ANNOT_POPUP:
                get, keys = pdfium.FPDFAnnot_GetStringValue, (b"T", b"Contents")
                author, text = (_string(get, each, key) for key in keys)
                is_file = subtype == pdfium.FPDF_ANNOT_FILEATTACHMENT
                yield "file" if is_file else "note", corners, author, text
            pdfium.FPDFPage_CloseAnnot(each)

    def _objects(self, kind: int) -> list[Any]:
        return list(self.page.get_objects([kind], max_depth=_DEEPEST_FORM))

    def _point(self, x: int, y: int) -> Any:
        across, up = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDF_DeviceToPage(self.page, 0, 0, *self._size, 0, x, y, across, up)
        return np.array([across.value, up.value])


def _around(boxes: list[Any]) -> list[float]:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return [min(lefts), min(bottoms), max(rights), max(tops)]


def _string(get: Callable[..., int], *arguments: object, encoding: str = "utf-16-le") -> str:
    """Call a function that tells the size of a string, and then fills a buffer with it."""
    buffer = ctypes.create_string_buffer(get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode(encoding, "replace").rstrip("\0")
