"""The words that the rules for names use, from each language's ``words.toml``."""

from fairveil.languages import topic
from fairveil.text.words import fold


def listed(name: str) -> frozenset[str]:
    """Return the list called ``name`` in all languages, as `fold` spells its words."""
    files = topic("words").values()
    return frozenset(fold(word) for file in files for word in file.get(name, "").split())
