"""Build the list that --keep-famous spares, from Pantheon 1.0 (Yu et al., 2016).

    python scripts/build_famous_people.py DATA src/fairveil/replace/famous_people.tsv

DATA holds the folders pantheon and names. The latter tells which names private people share.
"""

import argparse
import csv
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from fairveil.languages import DEFAULT, language
from fairveil.replace.famous import name_key

# Namesakes expected in the United States. The limit is higher for someone with a biography in 80
# languages, since a text that has her name is that much likelier to mean her.
MOST_NAMESAKES, MOST_NAMESAKES_OF_BEST_KNOWN, BEST_KNOWN = 100, 1000, 80
# A single name is spared only for the best known of the distant past: Aristotle, but not Pink.
LAST_YEAR_OF_SINGLE_NAMES, FEWEST_LANGUAGES_OF_SINGLE_NAMES = 1500, 75
FEWEST_BEARERS = 500


def rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def counts(path: Path) -> Counter[str]:
    counted: Counter[str] = Counter()
    for row in rows(path):
        counted[row["name"].lower()] += int(row["count"])
    return counted


class PrivateNames:
    def __init__(self, folder: Path) -> None:
        self.given = counts(folder / "us_ssa_given_1880_2020.csv.gz")
        self.surnames = counts(folder / "us_census_surnames_2010.csv.gz")
        self.births = self.given.total()
        abroad = rows(folder / "common-surnames-by-country.csv")
        self.common_abroad = {name_key(row["Romanized Name"]) for row in abroad}

    def are_many(self, words: list[str], languages: int) -> bool:
        first, last = words[0], words[-1]
        if len(words) == 1:
            is_listed = language(DEFAULT).look_up(first).role is not None
            return is_listed or self.given[first] + self.surnames[first] > 4 * FEWEST_BEARERS
        namesakes = self.given[first] / self.births * self.surnames[last]
        # About one in twenty has a given middle name or initial.
        namesakes /= 20 ** (len(words) - 2)
        if languages >= BEST_KNOWN:
            return namesakes > MOST_NAMESAKES_OF_BEST_KNOWN
        # American counts miss a Thomas Müller or a Lee Min-ho.
        is_common_abroad = len(words) == 2 and any(
            surname in self.common_abroad and (self.is_given(other) or len(other) < 5)
            for surname, other in (words, words[::-1])
        )
        is_common_abroad |= first in self.common_abroad and max(map(len, words)) < 6
        return is_common_abroad or namesakes > MOST_NAMESAKES

    def is_given(self, word: str) -> bool:
        return self.given[word] > FEWEST_BEARERS or language(DEFAULT).look_up(word).role == "given"


def spellings(name: str) -> Iterator[list[str]]:
    """Yield the name as listed, and as a detector finds it: without title, realm or suffix."""
    english = language(DEFAULT)
    yield name_key(name).split()
    words = name_key(re.split(r",| \(| of | the ", name)[0]).split()
    words = words[words[0] in english.titles : -1 if words[-1] in ("jr", "sr") else None]
    if len(words) > 1:
        yield words


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the list of famous people.")
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    private = PrivateNames(arguments.data / "names")
    years: dict[str, set[str]] = defaultdict(set)
    for row in rows(arguments.data / "pantheon" / "people.tsv.gz", "\t"):
        languages, born = int(row["numlangs"]), row["birthyear"]
        year = int(born) if born.lstrip("-").isdecimal() else None
        is_ancient = year is not None and year <= LAST_YEAR_OF_SINGLE_NAMES
        may_be_single = is_ancient and languages >= FEWEST_LANGUAGES_OF_SINGLE_NAMES
        for words in spellings(row["name"]):
            # "Ice T" and "Malcolm X" could be anyone's name and initial.
            is_full = sum(len(word) > 1 for word in words) > 1 or len(words) > 2
            if (is_full or may_be_single) and not private.are_many(words, languages):
                years[" ".join(words)].add(str(abs(year)) if year else "?")
    lines = [f"{name}\t{' '.join(sorted(years[name]))}\n" for name in sorted(years)]
    arguments.output.write_text("".join(lines), "utf-8", newline="\n")
    print(f"{len(lines):,} spellings")


if __name__ == "__main__":
    main()
