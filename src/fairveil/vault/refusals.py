"""Why a file does not fit its vault. No column is named, since JSON keys can be people's names."""

from fairveil.errors import FairveilError

_CURE = "give the file that was written with this vault, with its rows and text unchanged."


def altered(number: int, noun: str = "Row") -> FairveilError:
    return FairveilError(
        f"{noun} {number:,} does not match the vault, so it was altered, moved or added: {_CURE}"
    )


def missing_value(number: int) -> FairveilError:
    return FairveilError(
        f"Row {number:,} lacks a value that the vault holds: keep every row in its place and every "
        "scanned column under its name, and save their values as strings, never as nulls "
        "(in pandas, read with dtype=str and keep_default_na=False)."
    )


def extra_rows(known: int, noun: str = "Row") -> FairveilError:
    return FairveilError(f"{noun} {known + 1:,} is beyond the {known:,} in the vault: {_CURE}")


def missing_rows(found: int, known: int, noun: str = "Row") -> FairveilError:
    return FairveilError(f"{noun} {found + 1:,} of the {known:,} in the vault is missing: {_CURE}")
