"""How much an input may ask of the machine. Real data stays far below each limit."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairveil.errors import FairveilError

RECORD_SIZE = 64_000_000
"""The most characters in one record, or bytes where it is not yet text."""
TEXT_SIZE = 8_000_000
"""The most bytes of UTF-8 to scan in one record. Each takes about 150 bytes of memory."""
NESTING = 200
"""The most levels of lists, objects or parts inside one another."""
UNPACKED_SIZE = 500_000_000
"""The bytes that any compressed input may unpack to."""
UNPACKED_RATIO = 200
"""Past `UNPACKED_SIZE`, how many times its stored size. Real text gives 3 to 30."""
FILE_NESTING = 5
"""The most files inside one another, such as a workbook in a presentation in a mail."""
MEMBERS = 65_000
"""The most members of one archive."""
PAGES = 5_000
"""The most pages of a PDF or a TIFF."""
PICTURE_PIXELS = 64_000_000
"""The most pixels of a picture, or of one page of a TIFF."""


class BombError(FairveilError):
    """Files inside one another pass a limit together, so the outermost one is refused."""


@dataclass
class Budget:
    """The bytes that may still be unpacked from one file and all those inside it."""

    left: int

    def spend(self, size: int, name: str) -> None:
        self.left -= size
        if self.left < 0:
            raise BombError(
                f"The files inside one another, as far as {name}, decompress past the limit: "
                "if you trust them, unpack them first."
            )


def check_record_size(size: int, record: str) -> None:
    """Raise `FairveilError` past the limit. ``record`` is like "The row on line 3 of a.csv"."""
    if size > RECORD_SIZE:
        raise record_too_large(record)


def record_too_large(record: str, cure: str = "split it into smaller ones") -> FairveilError:
    """Return the error for a record that is past `RECORD_SIZE`."""
    return FairveilError(
        f"{record} is larger than the limit of {RECORD_SIZE:,} characters for a record: {cure}."
    )


def check_text_size(texts: Sequence[str]) -> None:
    """Raise `FairveilError` if the texts of one record are too much to scan together."""
    # A value costs as much memory as 8 bytes do.
    size = sum(len(text.encode("utf-8", "surrogatepass")) + 8 for text in texts)
    if size > TEXT_SIZE:
        raise FairveilError(
            f"A record has more than the limit of {TEXT_SIZE:,} bytes of text to scan: "
            "split it into smaller ones, or leave a column out with --skip-column."
        )


def check_nesting(depth: int, record: str) -> None:
    """Raise `FairveilError` past the limit. ``record`` is as for `check_record_size`."""
    if depth > NESTING:
        raise nested_too_deeply(record)


def nested_too_deeply(record: str) -> FairveilError:
    """Return the error for a record that is past `NESTING`."""
    return FairveilError(
        f"{record} is nested too deeply, past the limit of {NESTING} levels: flatten or remove it."
    )


def is_past_limit(unpacked: int, stored: int) -> bool:
    return unpacked > max(UNPACKED_SIZE, UNPACKED_RATIO * stored)


def check_unpacked_size(unpacked: int, stored: int, name: str) -> None:
    """Raise `FairveilError` if ``stored`` bytes of the file ``name`` give too many ``unpacked``."""
    if is_past_limit(unpacked, stored):
        raise FairveilError(
            f"The input, {name}, decompresses past the limit of {UNPACKED_SIZE:,} bytes and "
            f"{UNPACKED_RATIO} times its own size: if you trust it, split it or save it as an "
            "uncompressed text file."
        )
