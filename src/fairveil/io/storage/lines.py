"""Read a small file of lines whole."""

import re
from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.io.storage.inputs import open_input


def read_lines(path: Path) -> list[str]:
    """Return the lines of a UTF-8 or UTF-16 file, gzipped or not."""
    with open_input(path) as source:
        data = source.stream.read()
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise FairveilError(f"{path} is not UTF-8; save it in that encoding.") from None
    return re.split(r"\r\n|\r|\n", text)
