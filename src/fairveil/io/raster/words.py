"""The words of a page with their positions, and the painting of those that change."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fairveil.io.compound import Build, Collector, CompoundReader
from fairveil.text.document import NOT_RESTORED, Segment
from fairveil.text.source_map import JoinedText

Pixels = NDArray[Any]
"""Bytes of shape (height, width, channels), in the order red, green, blue and perhaps alpha."""
Corners = NDArray[np.float32]
"""In pixels: the top left, top right, bottom right and bottom left, as the text is read."""

WORD = r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+"
"""A script without spaces has a word for each character."""
_FONT_HEIGHT, _BASELINE, _WEIGHT = 0.8, 0.77, 440


@dataclass(frozen=True, slots=True)
class PageWords:
    """Each word's ``gaps`` entry follows it. ``cells`` are as high as their lines.

    ``ink`` is what has to be painted over for a word to be gone.
    """

    texts: list[str]
    gaps: list[str]
    cells: Corners
    ink: Corners

    def collect(self, collector: Collector, column: str) -> Callable[[], "PageWords"]:
        """Have the text scanned, and return what gives the words after their edits."""
        if not self.texts:
            return lambda: self
        joined = JoinedText(self.texts, self.gaps[:-1])
        new_texts = collector.add_pieces(Segment(column, joined.text), joined)
        return lambda: replace(self, texts=new_texts())

    def runs(self, is_chosen: Sequence[bool]) -> Iterator[range]:
        """Yield the chosen words, together where they follow each other closely on a line."""
        ends, starts = self.cells[:-1, 2], self.cells[1:, 3]
        heights = np.linalg.norm(self.cells[1:, 3] - self.cells[1:, 0], axis=1)
        is_near = np.linalg.norm(starts - ends, axis=1) < 0.8 * heights
        start = 0
        for at, chosen in enumerate(is_chosen):
            if not (chosen and at < len(is_near) and is_chosen[at + 1] and is_near[at]):
                if chosen:
                    yield range(start, at + 1)
                start = at + 1

    def text_of(self, run: range) -> str:
        return " ".join("".join(self.texts[at] + self.gaps[at] for at in run).split())

    def corners_of(self, run: range) -> Corners:
        first, last = self.cells[run[0]], self.cells[run[-1]]
        return np.array([first[0], last[1], last[2], first[3]])

    def lines(self, is_chosen: Sequence[bool]) -> list[tuple[str, Corners]]:
        """Return the text and the corners of each run of chosen words that has any text."""
        runs = self.runs(is_chosen)
        return [(text, self.corners_of(run)) for run in runs if (text := self.text_of(run))]

    def changed_runs(self, new: "PageWords") -> list[range]:
        return list(self.runs(list(map(str.__ne__, self.texts, new.texts))))


class RasterReader(CompoundReader):
    """A vault keeps nothing of these formats, so a restore copies them."""

    is_checked = False

    def read(self, data: bytes, collector: Collector) -> Build:
        if self.columns.selection.every_value:
            return self.copy(data, collector)
        build = self.read_piece(data, collector)
        for value, segment in collector.segments.items():
            collector.segments[value] = replace(segment, type="drawn")
        return build

    def read_piece(self, data: bytes, collector: Collector) -> Build:
        raise NotImplementedError

    def copy(self, data: bytes, collector: Collector) -> Build:
        collector.removed[NOT_RESTORED] += 1
        return lambda: data


def size_of(corners: Corners) -> tuple[float, float]:
    """Return the width and the height, along and across the text."""
    width, height = (float(np.linalg.norm(corners[at] - corners[0])) for at in (1, 3))
    return width, height


def pixels_in(pixels: Pixels, corners: Corners, margin: int = 0) -> Pixels:
    """Return a view of the upright box around ``corners``, as far as it lies on the page."""
    left, top = np.maximum(corners.min(axis=0) - margin, 0).astype(int)
    right, bottom = np.ceil(np.maximum(corners.max(axis=0) + margin, 0)).astype(int)
    return pixels[top:bottom, left:right]


def erase(pixels: Pixels, corners: Corners) -> NDArray[Any] | None:
    """Fill ``corners`` with the colour around them. Return that of the ink, if any showed."""
    if not (area := pixels_in(pixels, corners, 2)).size:
        return None
    paper = np.median(np.concatenate([area[0], area[-1], area[:, 0], area[:, -1]]), axis=0)
    colours = area.reshape(-1, area.shape[2])
    contrast = np.abs(colours - paper).sum(axis=1)
    ink = colours[contrast.argmax()].copy()
    outline = np.rint(corners).astype(np.int32)
    cv2.fillConvexPoly(pixels, outline, paper.tolist())
    cv2.polylines(pixels, [outline], True, paper.tolist(), 2)
    return ink if contrast.max() else None


def repaint(pixels: Pixels, old: PageWords, new: PageWords) -> None:
    runs = old.changed_runs(new)
    inks = [[erase(pixels, old.ink[at]) for at in run] for run in runs]
    for run, own in zip(runs, inks, strict=True):
        if (text := new.text_of(run)) and (seen := [ink for ink in own if ink is not None]):
            _draw(pixels, text, new.corners_of(run), seen[0])


def _draw(pixels: Pixels, text: str, corners: Corners, ink: NDArray[Any]) -> None:
    """Write ``text`` from the left of ``corners``, narrowed if it would not fit."""
    width, height = size_of(corners)
    area, font = pixels_in(pixels, corners), cv2.FontFace("sans")
    if min(width, height) < 2 or not area.size:
        return
    rows = min(round(height), 200)
    size, origin = round(_FONT_HEIGHT * rows), (0, round(_BASELINE * rows))
    needed = cv2.getTextSize((0, 0), text, origin, font, size, _WEIGHT)[2] + 2
    room = max(1, round(min(width * rows / height, 100 * rows)))
    mask: Pixels = np.zeros((rows, max(room, needed)), np.uint8)
    cv2.putText(mask, text, origin, (255,), font, size, _WEIGHT)
    mask = cv2.resize(mask, (room, rows), interpolation=cv2.INTER_AREA)
    target = corners[[0, 1, 3]] - np.maximum(corners.min(axis=0), 0).astype(int)
    source = np.array([[0, 0], [room, 0], [0, rows]], np.float32)
    matrix = cv2.getAffineTransform(source, target.astype(np.float32))
    share = cv2.warpAffine(mask, matrix, area.shape[1::-1])[..., None] / 255
    area[:] = area * (1 - share) + ink * share
