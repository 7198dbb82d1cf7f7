"""Replaced by `Language.pool`."""

from collections.abc import Sequence

from fairveil.languages import Pool, language


def pool(locale: str, kind: Pool) -> Sequence[str]:
    return language(locale).pool(kind)
