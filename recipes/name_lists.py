"""Read the public lists of given names and surnames."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from fairveil.io.storage.lines import read_lines

# The lists by country hold only common names, and often no counts.
_COMMON = 2000
_CENSUS_GROUPS = ("pctblack", "pctapi", "pcthispanic")


@dataclass(frozen=True, slots=True)
class NameLists:
    """Names with their numbers of bearers, in groups that are sampled alike whatever their size."""

    given: list[Counter[str]]
    surnames: list[Counter[str]]
    # Short Asian surnames. Two make a Chinese or Korean given name, which the lists lack.
    syllables: Counter[str]


def read_name_lists(folder: Path) -> NameLists:
    def rows(file: str) -> list[dict[str, str]]:
        return list(csv.DictReader(read_lines(folder / file)))

    def counted(entries: list[dict[str, str]]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for entry in entries:
            name = entry.get("name", entry.get("Romanized Name", "")).strip().title()
            if len(name) > 1 and name[0].isalpha() and " " not in name:
                counts[name] += int(entry.get("count", _COMMON))
        return counts

    census = rows("us_census_surnames_2010.csv.gz")
    by_group = [
        [row for row in census if row[group] != "(S)" and float(row[group]) > 60]
        for group in _CENSUS_GROUPS
    ]
    short_asian = [
        row
        for row in by_group[_CENSUS_GROUPS.index("pctapi")]
        if re.fullmatch("[^AEIOU]{0,2}[AEIOU]{1,3}(NG?)?", row["name"])
    ]
    given_files = (
        "us_ssa_given_1880_2020.csv.gz",
        "fr_insee_given_1900_2021.csv",
        "common-forenames-by-country.csv",
    )
    return NameLists(
        given=[counted(rows(file)) for file in given_files],
        surnames=[counted(r) for r in (census, *by_group, rows("common-surnames-by-country.csv"))],
        syllables=counted(short_asian),
    )
