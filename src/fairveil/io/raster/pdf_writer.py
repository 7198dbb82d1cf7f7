"""Write a new PDF whose pages are pictures, each under a layer of invisible text."""

import io
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    StreamObject,
    TextStringObject,
)

from fairveil.io.raster.words import Corners, Pixels

# As shares of a line's height. Every glyph of the invisible font is equally wide.
_DESCENT, _GLYPH_WIDTH = 0.2, 0.5
# Text deflates to less than this share of its pixels. A photograph or a scan goes as JPEG.
_DEFLATED_SHARE = 0.1


class SearchablePdf:
    """Annotations, bookmarks, attachments and metadata are added through ``writer``."""

    def __init__(self) -> None:
        self.writer, self._codes = PdfWriter(), dict[str, int]()
        self.writer.metadata = None
        self._to_unicode = StreamObject()
        descriptor = {
            "Type": "FontDescriptor",
            "FontName": "Invisible",
            "Flags": 5,
            "FontBBox": [0, -200, 500, 800],
            **{"Ascent": 800, "Descent": -200, "CapHeight": 700, "ItalicAngle": 0, "StemV": 80},
        }
        collection = {"Registry": b"Adobe", "Ordering": b"Identity", "Supplement": 0}
        font = {"Type": "Font", "BaseFont": "Invisible"}
        glyphs = {"Subtype": "CIDFontType2", "CIDSystemInfo": collection, "DW": 500}
        glyphs["FontDescriptor"] = self._add(descriptor)
        composite = {"Subtype": "Type0", "Encoding": "Identity-H"}
        parts = {"DescendantFonts": [font | glyphs], "ToUnicode": self._add(self._to_unicode)}
        self._font = self._add(font | composite | parts)

    def add_page(self, pixels: Pixels, scale: float, lines: Iterable[tuple[str, Corners]]) -> None:
        """``scale`` is the pixels in a point."""
        height, width = pixels.shape[:2]
        page = self.writer.add_blank_page(round(width / scale, 3), round(height / scale, 3))
        commands = [f"{1 / scale:.6f} 0 0 {1 / scale:.6f} 0 0 cm q {width} 0 0 {height} 0 0 cm"]
        commands.append("/Page Do Q BT 3 Tr /Text 1 Tf")
        for text, corners in lines:
            top_left, _, bottom_right, bottom_left = corners * [1, -1] + [0, height]
            up = top_left - bottom_left
            along = (bottom_right - bottom_left) / (_GLYPH_WIDTH * len(text))
            matrix = " ".join(f"{n:.3f}" for n in (*along, *up, *(bottom_left + _DESCENT * up)))
            codes = (self._codes.setdefault(char, len(self._codes) + 1) for char in text + " ")
            commands.append(f"{matrix} Tm <{''.join(f'{code:04X}' for code in codes)}> Tj")
        content = _stream(zlib.compress("\n".join([*commands, "ET"]).encode()), "FlateDecode")
        resources = {"XObject": {"Page": self._add(_image(pixels))}, "Font": {"Text": self._font}}
        page.update(_object({"Resources": resources, "Contents": self._add(content)}))

    def finish(self) -> bytes:
        entries = "".join(
            f"1 beginbfchar\n<{code:04X}> <{char.encode('utf-16-be').hex()}>\nendbfchar\n"
            for char, code in self._codes.items()
        )
        self._to_unicode.set_data(
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapType 2 def\n"
            f"1 begincodespacerange <0000> <FFFF> endcodespacerange\n{entries}"
            "endcmap CMapName currentdict /CMap defineresource pop end end".encode()
        )
        self.writer.write(stream := io.BytesIO())
        return stream.getvalue()

    def _add(self, value: Any) -> Any:
        # pypdf has no public way to add an object that is not part of a page.
        return self.writer._add_object(_object(value))


def _image(pixels: Pixels) -> StreamObject:
    is_grey = all(np.array_equal(pixels[..., 0], pixels[..., at]) for at in (1, 2))
    image = Image.fromarray(pixels[..., 0].copy() if is_grey else pixels)
    data, coding = zlib.compress(raw := image.tobytes(), 3), "FlateDecode"
    if len(data) > _DEFLATED_SHARE * len(raw):
        image.save(packed := io.BytesIO(), "JPEG", quality=85)
        data, coding = packed.getvalue(), "DCTDecode"
    size = {"Width": image.width, "Height": image.height, "BitsPerComponent": 8}
    colours = "DeviceGray" if is_grey else "DeviceRGB"
    return _stream(data, coding, Type="XObject", Subtype="Image", ColorSpace=colours, **size)


def _stream(data: bytes, coding: str, **entries: object) -> StreamObject:
    stream = StreamObject()
    stream.set_data(data)
    stream.update(_object({"Filter": coding, **entries}))
    return stream


def _object(value: Any) -> Any:
    """Turn Python's values into a PDF's, with a string for a name and bytes for a string."""
    if type(value) is dict:
        return DictionaryObject({_object(key): _object(each) for key, each in value.items()})
    if isinstance(value, list):
        return ArrayObject(map(_object, value))
    if isinstance(value, str):
        return NameObject(f"/{value}")
    if isinstance(value, bytes):
        return TextStringObject(value.decode())
    return NumberObject(value) if isinstance(value, int) else value
