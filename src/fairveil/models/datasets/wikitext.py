"""The test split of WikiText-2 (Merity et al., 2016), as ordinary sentences."""

import regex

from fairveil.errors import DataUnavailableError
from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.cache import data_file, parsing
from fairveil.models.datasets.tables import read_table
from fairveil.text.sentences import split_sentences

# The file is tokenised, and a model that reads spaces would find it unlike any prose.
_JOINS = (
    (r" @(.)@ ", r"\1"),
    (r'" (.*?) "', r'"\1"'),
    (r" ([,.;:!?%)\]]|'s\b)", r"\1"),
    (r"([(\[$£]) ", r"\1"),
)


def read_wikitext() -> list[str]:
    """Return the distinct sentences, without headings."""
    sentences = []
    for line in _lines():
        if not line.strip().startswith("="):
            for pattern, replacement in _JOINS:
                line = regex.sub(pattern, replacement, line)
            sentences += split_sentences(line)
    return list(dict.fromkeys(sentences))


def _lines() -> list[str]:
    """Take the plain file, or else the same text from the hub."""
    try:
        return list(read_lines(data_file("wikipedia/wiki.test.raw")))
    except DataUnavailableError as error:
        try:
            path = data_file("wikipedia/wiki.test.parquet")
        except DataUnavailableError:
            raise error from None
    with parsing("WikiText-2", path):
        first, *others = (row["text"].rstrip("\n") for row in read_table(path))
    return [first, *others]
