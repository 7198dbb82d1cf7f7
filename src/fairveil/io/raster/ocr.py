"""Read the words in a picture with RapidOCR, whose models come in its package."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from hashlib import sha256
from itertools import accumulate, chain
from typing import Any

import cv2
import numpy as np

from fairveil.errors import LeftoverError
from fairveil.io.compound import Collector
from fairveil.io.raster.words import (
    WORD,
    Corners,
    PageWords,
    Pixels,
    erase,
    pixels_in,
    repaint,
    size_of,
)

# Larger pictures are scaled down to this for reading. A letter page at 200 dpi has 3.7 million.
_MOST_PIXELS = 4_000_000
_SMALL_PIXELS = 250_000
_LEGIBLE_SCORE = 0.85
_HALF_SPACE = 0.13
_REMEMBERED_PICTURES = 200

_Lines = tuple[PageWords, list[Corners]]
_remembered: dict[bytes, _Lines] = {}


def collect_picture(
    pixels: Pixels, collector: Collector, column: str
) -> Callable[[Pixels], PageWords]:
    """Have the words in ``pixels`` scanned. Return what paints them, and gives the new words."""
    words, illegible = _read_once(pixels)
    collector.removed["Lines in pictures that were illegible, and erased"] += len(illegible)
    edited, name = words.collect(collector, column), collector.source.name

    def paint(canvas: Pixels) -> PageWords:
        for corners in illegible:
            erase(canvas, corners)
        repaint(canvas, words, new := edited())
        for run in words.changed_runs(new):
            old = words.text_of(run)
            if len(old) > 3 and old not in new.text_of(run) and old in _reread(canvas, words, run):
                raise LeftoverError(
                    f"A replaced value can still be read in a picture of {name}: "
                    "pass --remove-pictures."
                )
        return new

    return paint


def _reread(pixels: Pixels, words: PageWords, run: range) -> str:
    area = _opaque(pixels_in(pixels, words.corners_of(run), 4))
    return str(_engine().recognize_txt([area]).txts[0])


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    settings = {"log_level": "critical", "return_word_box": True, "use_vertical_padding": False}
    params = {f"Global.{name}": value for name, value in settings.items()}
    # Its default enlarges a strip of one line until it is as high as a page.
    return RapidOCR(params=params | {"Det.limit_side_len": 32, "Rec.rec_batch_num": 1})


def _opaque(pixels: Pixels) -> Pixels:
    """Return the colours in OpenCV's order. On grey, both black and white text show."""
    if pixels.shape[2] == 4:
        alpha = pixels[..., 3:] / np.float32(255)
        pixels = (pixels[..., :3] * alpha + 160 * (1 - alpha)).astype(np.uint8)
    return np.ascontiguousarray(pixels[..., ::-1])


def _read_once(pixels: Pixels) -> _Lines:
    """A logo comes on every page, and a grouped input is read twice."""
    key = sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
    if key not in _remembered:
        if len(_remembered) == _REMEMBERED_PICTURES:
            del _remembered[next(iter(_remembered))]
        _remembered[key] = _read(pixels)
    return _remembered[key]


def _read(pixels: Pixels) -> _Lines:
    """Return the words, and the corners of the lines that could not be read."""
    area = pixels.shape[0] * pixels.shape[1]
    scale = 2 if area < _SMALL_PIXELS else min(1, (_MOST_PIXELS / max(area, 1)) ** 0.5)
    texts, gaps, cells, illegible = [], [], [], []
    if min(pixels.shape[:2]) * scale >= 12:
        scaled = cv2.resize(_opaque(pixels), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        previous = None
        for corners, crop, line in _lines(scaled):
            corners = corners / scale
            width, height = size_of(corners)
            if line.scores[0] < _LEGIBLE_SCORE or _has_unread_letters(crop, line):
                # A shorter mark is an icon, or a part of a drawing.
                illegible += [corners] * bool(width > 2 * height)
                continue
            if previous is not None and gaps:
                gaps[-1] = " " if abs(previous[2, 1] - corners[3, 1]) < height / 2 else "\n"
            for text, gap, cell in _words(corners, crop, line):
                texts.append(text)
                gaps.append(gap)
                cells.append(cell)
            previous = corners
    ink = np.array(cells, np.float32).reshape(-1, 4, 2)
    # A word is erased with half of the space on each side, and its stand-in leaves that free.
    inward = ink[:, [1, 0, 3, 2]] - ink
    ratios = np.linalg.norm(ink[:, 3] - ink[:, 0], axis=1) / np.linalg.norm(inward[:, 0], axis=1)
    shares = np.minimum(_HALF_SPACE * ratios, 0.2)[:, None, None]
    return PageWords(texts, gaps, ink + shares * inward, ink), illegible


def _lines(pixels: Pixels) -> Iterator[tuple[Corners, Pixels, Any]]:
    """Yield each line's corners, pixels and better reading: as it stands, or upside down."""
    from rapidocr.main import RapidOCRError

    try:
        crops, found = _engine().detect_and_crop(pixels, {})
    except RapidOCRError:  # It found no text.
        return
    for crop, corners in zip(crops, found.boxes, strict=True):
        width, height = size_of(corners)
        # RapidOCR turns a tall crop by a quarter.
        turns, line = int(height >= 1.5 * width), _engine().recognize_txt([crop])
        if line.scores[0] < (1 + _LEGIBLE_SCORE) / 2:
            other = _engine().recognize_txt([np.rot90(crop, 2)])
            if other.scores[0] > line.scores[0]:
                turns, line, crop = turns + 2, other, np.rot90(crop, 2)
        yield np.roll(corners, -turns, axis=0), crop, line


def _letters(crop: Pixels, line: Any) -> list[int]:
    """Return the column of pixels in which each letter was read."""
    positions = line.word_results[0]
    return [
        round(at * crop.shape[1] / positions.line_txt_len) for at in chain(*positions.word_cols)
    ]


def _has_unread_letters(crop: Pixels, line: Any) -> bool:
    """The model skips a script that it does not know, such as Cyrillic, and is sure of the rest."""
    height, grey = len(crop), crop.mean(axis=2)
    contrast = np.abs(grey - np.median(grey))
    # A rule or a row of dots is not as high as a letter.
    is_letter = (contrast > contrast.max() / 2).sum(axis=0) > height / 5
    for at in _letters(crop, line):
        is_letter[max(0, at - height // 2) : at + height * 2 // 3] = False
    return bool(is_letter.sum() > height / 2)


def _words(corners: Corners, crop: Pixels, line: Any) -> Iterator[tuple[str, str, Corners]]:
    """Cut a line where it is blankest, between each word's last letter and the next one's first."""
    text, letters, (height, width, _) = line.txts[0], _letters(crop, line), crop.shape
    words = list(re.finditer(WORD, text))
    ink = np.convolve(crop.std(axis=0).sum(axis=1), np.ones(1 + height // 6), "same")
    cuts = []
    for first in accumulate(len(word[0]) for word in words[:-1]):
        left = min(letters[first - 1], width - 1)
        between = ink[left : letters[first] + 1]
        blankest = np.flatnonzero(between <= between.min() + 0.02 * ink.max())
        cuts.append((left + blankest[len(blankest) // 2]) / width)
    top, bottom = corners[1] - corners[0], corners[2] - corners[3]
    for word, start, end in zip(words, [0, *cuts], [*cuts, 1], strict=False):
        cell = corners[[0, 0, 3, 3]] + [start * top, end * top, end * bottom, start * bottom]
        yield word[0], " " * text[word.end() :].startswith(" "), cell
