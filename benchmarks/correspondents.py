"""Measure, in runs of 150 Enron mails, who is still named and whether the firm survives.

    FAIRVEIL_DATA=... python benchmarks/correspondents.py [--detector fast] [--runs 10] [--show]

A correspondent is anyone in the X-From, X-To or X-cc header of a mail of the run. A mail names
one if its output has their full name or login, or the capitalised surname of one of its own
correspondents. "Or a namesake" counts anyone's surname, as in Rice University. Surnames that are
months, or that the mails also write in lower case, such as Lay, never count alone. The firm is
replaced if fewer "Enron" are left outside e-mail addresses.
"""

import argparse
import calendar
import gzip
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

import fairveil

RUN = 150
HEADER = re.compile(r"(?m)^X-(?:From|To|cc): (.+)$")
ADDRESS = re.compile(r"[\w.'+-]+@[\w-]+(?:\.[\w-]+)+")
WORD = r"[A-Z][a-z]{2,}"
# "Kean, Steven J. </O=...>", or "Steven J Kean" in a list.
NAME = re.compile(
    rf"(?P<family>{WORD}), (?P<given>{WORD})(?: [A-Z]\.?)? <"
    rf"|(?:^|, )\"?(?P<first>{WORD})(?: [A-Z]\.?)? (?P<last>{WORD})\"?(?=,|\s*$| <)"
)


def correspondents(mail: str) -> Iterator[tuple[str, str]]:
    for header in HEADER.findall(mail):
        for name in NAME.finditer(header):
            yield name["given"] or name["first"], name["family"] or name["last"]


def mentions(
    mails: list[str], ordinary: set[str], *, counts_surnames: bool = True
) -> re.Pattern[str]:
    forms = set()
    for given, family in {person for mail in mails for person in correspondents(mail)}:
        if (given.lower() in ordinary and family.lower() in ordinary) or "Enron" in (given, family):
            continue  # A list, such as "Market Services".
        forms.add(rf"(?i:{given}[ ._]{family}|{family}, {given}|{family}-{given[0]})")
        if (login := (given[0] + family).lower()) not in ordinary:
            forms.add(rf"(?i:{login}|{login[:7]})")
        if counts_surnames and family.lower() not in ordinary:
            forms |= {family, family.upper()}
    return re.compile(rf"(?<![A-Za-z])(?:{'|'.join(sorted(forms)) or '(?!)'})(?![A-Za-z])")


def firm_count(text: str) -> int:
    return len(re.findall(r"(?i)enron", ADDRESS.sub("", text)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--detector", default="balanced")
    parser.add_argument("--first", type=int, default=0, help="the number of the first run")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--show", action="store_true", help="print each name that is left")
    arguments = parser.parse_args()
    with gzip.open(Path(os.environ["FAIRVEIL_DATA"]) / "enron/mails.jsonl.gz", "rt") as file:
        rows = list(map(json.loads, file))
    prose = ADDRESS.sub("", " ".join(row["text"] for row in rows))
    ordinary = set(re.findall(r"(?<= )[a-z]+(?=[ ,])", prose))
    ordinary.update(month.lower() for month in calendar.month_name)
    deidentify = fairveil.Deidentifier(detector=arguments.detector, strategy="token")
    print("| Mails | Name a correspondent | Or a namesake | Firm replaced |\n|---|---|---|---|")
    for start in range(arguments.first * RUN, (arguments.first + arguments.runs) * RUN, RUN):
        mails = [row["text"] for row in rows[start : start + RUN]]
        outputs = [row["text"] for row in deidentify(rows[start : start + RUN])]
        anyone, fully = mentions(mails, ordinary), mentions(mails, ordinary, counts_surnames=False)
        suspects = [
            (old, new) for old, new in zip(mails, outputs, strict=True) if anyone.search(new)
        ]
        named = sum(
            bool(fully.search(new) or mentions([old], ordinary).search(new))
            for old, new in suspects
        )
        counts = list(zip(map(firm_count, mails), map(firm_count, outputs), strict=True))
        lost = sum(new < old for old, new in counts) / sum(old > 0 for old, _ in counts)
        shares = (
            f"{share:.1%}" for share in (named / len(mails), len(suspects) / len(mails), lost)
        )
        print(f"| {start + 1}-{start + len(mails)} | {' | '.join(shares)} |", flush=True)
        for _, output in suspects if arguments.show else ():
            for match in list(anyone.finditer(output))[:2]:
                print("   ", repr(output[max(0, match.start() - 40) : match.end() + 30]))


if __name__ == "__main__":
    main()
