"""Small pieces of wording that all reports share."""

_LABEL_CHARACTERS = 40


def printable(text: str) -> str:
    """Keep control characters from driving a terminal or breaking an SVG file."""
    return "".join(character if character.isprintable() else " " for character in text)


def shorten(text: str) -> str:
    """Keep the end, where paths differ."""
    return printable(
        text if len(text) <= _LABEL_CHARACTERS else "…" + text[1 - _LABEL_CHARACTERS :]
    )
