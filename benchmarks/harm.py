"""Count the rows that change in code, logs and other text that names few people.

python benchmarks/harm.py DATA --javascript /usr/lib/node_modules/npm --java $JAVA_HOME/lib/src.zip
python benchmarks/harm.py DATA --only logs --show 50

Python's functions come from its standard library. As a control, a name and an e-mail address are
planted in a comment, a string or a log line of each row, and must go.
"""

import argparse
import gzip
import json
import random
import re
import sysconfig
import textwrap
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import fairveil

_PYTHON_FUNCTION = re.compile(r"(?m)^( *)def .*\n(?:(?:\1[ )].*)?\n)+")
_BRACED_FUNCTION = re.compile(
    r"(?m)^( *)(?:/\*\*.*\n(?:\1 \*.*\n)+\1)?(?!(?:if|for|while|switch|try|catch|else|do)\b)"
    r"\w[^(\n]*\(.*\{\n(?:(?:\1 .*)?\n)+\1\}"
)
# Functions that may name somebody are left out. Eponyms, as in "Knuth's algorithm", stay in.
_CREDIT = re.compile(r"(?i)author|copyright|thanks|contributed|\w@\w+\.\w")
_TEXTS = {
    "issues": "issues-reviews-logs/github_issues",
    "stackoverflow": "issues-reviews-logs/stackoverflow",
    "reviews": "issues-reviews-logs/clothing_reviews",
    "logs": "issues-reviews-logs/logs",
    "dolly": "instructions/dolly",
    "oasst": "instructions/oasst",
}
_PEOPLE = [
    *("Helen Dorsey", "Samuel Okoye", "Teresa Vidal", "Priya Raghunathan", "Zhao Yiming"),
    *("Krzysztof Nowicki", "Fatima Haddad", "Duncan Fairweather", "Oluwaseun Adebayo", "Bill Hunt"),
]
_SENTENCES = ["reported by {} <{}>", "TODO: ask {} ({}) about this", "Sent the invoice to {} at {}"]
_PLACES = {
    "Python": ["    # {}", '    note = "{}"'],
    "JavaScript": ["  // {}", "  const note = '{}'"],
    "Java": ["    /* {} */", '    String note = "{}";'],
    "logs": ["2024-03-14 08:15:02,123 INFO [main] billing.Mailer: {}"],
}


def functions(pattern: re.Pattern[str], sources: Iterable[str]) -> Iterator[str]:
    for source in sources:
        for match in pattern.finditer(source):
            if 100 < len(match[0]) < 4000 and not _CREDIT.search(match[0]):
                yield textwrap.dedent(match[0]).rstrip()


def read_set(name: str, arguments: argparse.Namespace, chance: random.Random) -> list[str]:
    def some(items: Iterable, count: int = 300) -> list:
        return chance.sample(listed := sorted(set(items)), min(count, len(listed)))

    def read(files: Iterable[Path]) -> Iterator[str]:
        return (file.read_text("utf-8", "replace") for file in some(files))

    if name == "Python":
        library = Path(sysconfig.get_path("stdlib"))
        files = [*library.glob("*.py"), *library.glob("[!t]*/*.py")]
        rows = functions(_PYTHON_FUNCTION, read(files))
    elif name == "JavaScript":
        rows = functions(_BRACED_FUNCTION, read(arguments.javascript.rglob("*.js")))
    elif name == "Java":
        archive = zipfile.ZipFile(arguments.java)
        files = some(file for file in archive.namelist() if file.endswith(".java"))
        rows = functions(_BRACED_FUNCTION, (archive.read(file).decode() for file in files))
    else:
        with gzip.open(arguments.data / f"{_TEXTS[name]}.jsonl.gz") as lines:
            rows = [json.loads(line)["text"] for line in lines]
        # Each row of the logs holds many lines.
        rows = [line for row in rows for line in row.splitlines()] if name == "logs" else rows
    return some(rows, arguments.rows)


def share_removed(name: str, rows: list[str], options: dict, chance: random.Random) -> float:
    """Return the share of rows in which no part of the planted name or address is left."""
    planted, parts = [], []
    for row in rows:
        person = chance.choice(_PEOPLE)
        address = f"k{chance.randrange(999)}x@mailbox.org"
        line = chance.choice(_PLACES[name]).format(
            chance.choice(_SENTENCES).format(person, address)
        )
        first, _, rest = row.rpartition("\n")
        planted.append(f"{first}\n{line}\n{rest}")
        parts.append([*person.split(), address])
    results = zip(parts, fairveil.deidentify(planted, strategy="token", **options), strict=True)
    return sum(not any(part in text for part in own) for own, text in results) / len(rows)


def measure(name: str, arguments: argparse.Namespace) -> None:
    chance = random.Random(arguments.seed)
    rows = read_set(name, arguments, chance)
    options = {"detector": arguments.detector}
    results = zip(rows, fairveil.deidentify(rows, strategy="token", **options), strict=True)
    changed = [(old, new) for old, new in results if old != new]
    kinds = Counter(kind for _, new in changed for kind in set(re.findall(r"ENT([A-Z]{3,})", new)))
    line = f"{name}: {len(changed) / len(rows):.1%} of {len(rows)} rows changed"
    if name in _PLACES:
        line += f"; the planted went in {share_removed(name, rows[:200], options, chance):.1%}"
    print(line, dict(kinds.most_common(4)), flush=True)
    for old, _ in changed[: arguments.show]:
        for span in fairveil.detect_text(old, **options)[:2]:
            before, after = old[max(0, span.start - 30) : span.start], old[span.end :][:20]
            print(f"  {span.kind} {f'{before}«{old[span.start : span.end]}»{after}'!r}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--javascript", type=Path, help="a folder of .js files")
    parser.add_argument("--java", type=Path, help="a JDK's src.zip")
    parser.add_argument("--detector", default="fast")
    parser.add_argument("--only", nargs="+", help="the sets to measure")
    parser.add_argument("--rows", type=int, default=1000, help="the size of each sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", type=int, default=0, help="list the changes in this many rows")
    arguments = parser.parse_args()
    code = [
        "Python",
        *["JavaScript"] * bool(arguments.javascript),
        *["Java"] * bool(arguments.java),
    ]
    for name in arguments.only or [*code, *_TEXTS]:
        measure(name, arguments)
