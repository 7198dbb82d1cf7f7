"""Read a small file of lines whole."""

import gzip
import re
import zlib
from pathlib import Path

from fairveil.errors import FairveilError


def read_lines(path: Path) -> list[str]:
    """Return the lines of a UTF-8 or UTF-16 file, gzipped or not."""
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise FairveilError(f"{path} is not UTF-8; save it in that encoding.") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "the gzip data is damaged"
        raise FairveilError(f"Cannot read {path}: {cause}.") from None
    return re.split(r"\r\n|\r|\n", text)
