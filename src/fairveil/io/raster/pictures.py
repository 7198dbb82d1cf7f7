"""PNG, JPEG and TIFF. Only the pixels are written again, so EXIF and other metadata go."""

import io
import warnings
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from fairveil.errors import FairveilError, PictureError
from fairveil.io.compound import Build, Collector
from fairveil.io.raster.ocr import collect_picture
from fairveil.io.raster.words import Pixels, RasterReader
from fairveil.limits import PAGES, PICTURE_PIXELS

_SAVING: dict[str, dict[str, object]] = {
    "JPEG": {"quality": 92},
    "TIFF": {"compression": "tiff_adobe_deflate"},
}


class PictureReader(RasterReader):
    def read_piece(self, data: bytes, collector: Collector) -> Build:
        if self.columns.selection.removes_pictures:
            raise PictureError(
                f"The input, {self.input.name}, is a picture: to have it read, "
                "leave out --remove-pictures."
            )
        painters = [collect_picture(each, collector, "text") for each, _ in self._frames(data)]

        def build() -> bytes:
            frames = []
            for paint, (pixels, frame) in zip(painters, self._frames(data), strict=True):
                paint(pixels)
                is_grey = frame.mode in ("1", "L") and pixels.shape[2] == 3
                frames.append(Image.fromarray(pixels[..., 0].copy() if is_grey else pixels))
            # A misnamed file becomes what its name promises.
            format, stream = self.format.upper(), io.BytesIO()
            options = _SAVING.get(format, {}) | {"append_images": frames[1:]}
            if dpi := frame.info.get("dpi"):
                options["dpi"] = dpi
            frames[0].save(stream, format, **options)
            return stream.getvalue()

        return build

    def _frames(self, data: bytes) -> Iterator[tuple[Pixels, Image.Image]]:
        """Yield each page, turned as its EXIF says. Of an animation, only the first frame."""
        try:
            with warnings.catch_warnings(action="ignore"):
                image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF"])
            total, is_paged = 0, image.format == "TIFF" == self.format.upper()
            for number, frame in enumerate(ImageSequence.Iterator(image) if is_paged else [image]):
                total += (size := frame.width * frame.height)
                if size > PICTURE_PIXELS or total > 10 * PICTURE_PIXELS or number >= PAGES:
                    raise Image.DecompressionBombError
                with warnings.catch_warnings(action="ignore"):
                    pixels = self._pixels(ImageOps.exif_transpose(frame))
                yield pixels, frame
        except Image.DecompressionBombError:
            raise FairveilError(
                f"The input, {self.input.name}, is past the limit of {PICTURE_PIXELS:,} pixels "
                "for a page, or ten times that for a file: scale it down, or split it."
            ) from None
        # Pillow raises many types for a damaged file.
        except Exception as error:
            if isinstance(error, MemoryError):
                raise
            raise FairveilError(
                f"The input, {self.input.name}, is a damaged picture: save it again."
            ) from None

    def _pixels(self, image: Image.Image) -> Pixels:
        if image.mode.startswith(("I", "F")):
            # Pillow would clip 16 bits to white.
            levels = np.asarray(image, np.float32)
            image = Image.fromarray((levels * 255 / max(levels.max(), 1)).astype(np.uint8))
        if not image.has_transparency_data or self.format == "jpeg":
            return np.array(image.convert("RGB"))
        pixels = np.array(image.convert("RGBA"))
        # Colours under full transparency can hold a picture of their own.
        pixels[pixels[..., 3] == 0] = 0
        return pixels
