"""How much of clinical text --policy safe-harbor finds, and how much it leaves alone.

python benchmarks/safe_harbor.py DATA [--mistakes]

An identifier is found if all its letters and digits are, apart from a title or an extension's x.
Years by themselves and ages under 90 are no identifiers. A sentence is clean if it has none, and
no country.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fairveil.run.scanner import Scanner

# Each file, and one text in how many is taken.
SETS = {"openrisk/train": 6, "meddocan/dev": 5, "eds-pseudo/dev": 1}
AGES = {"AGE", "EDAD_SUJETO_ASISTENCIA"}
HARMLESS = {"SEXO_SUJETO_ASISTENCIA", "FAMILIARES_SUJETO_ASISTENCIA", "PROFESION"}
EITHER_WAY = {"PAIS", "OTROS_SUJETO_ASISTENCIA", "ID_EMPLEO_PERSONAL_SANITARIO"}
_YEAR = re.compile(r"(?i)(?:año |en |de )*(?:19|20)\d\d")
_WORD = re.compile(r"\d+|(?<![^\W\d_])(?!(?:Dra?|Pr|Mr?s?)\b|x\d)[^\W\d_]+")
_SENTENCE = re.compile(r"[^\W_](?:[^.!?\n]|[.!?](?! +[A-ZÀ-Ý]))*")


def is_identifier(label: str, written: str) -> bool:
    if label in AGES:
        return re.search(r"\b(?:9\d|1\d\d)(?! mes| d[ií]a)", written) is not None
    return label not in HARMLESS and not _YEAR.fullmatch(written)


def judge(row: dict, spans: list) -> Iterator[tuple[str, str]]:
    """Yield a verdict on each identifier and each clean sentence, with the text concerned."""
    text, unclean = row["text"], set()
    covered = {at for span in spans for at in range(span.start, span.end)}
    for start, end, label in row.get("entities") or map(dict.values, row.get("spans", ())):
        if is_identifier(label, text[start:end]):
            unclean.update(range(start, end))
            words = [range(*word.span()) for word in _WORD.finditer(text, start, end)]
            if label not in EITHER_WAY:
                is_found = all(map(covered.issuperset, words))
                yield "found" if is_found else "missed", f"{label}: {text[start:end]}"
    for sentence in _SENTENCE.finditer(text):
        if unclean.isdisjoint(offsets := range(*sentence.span())):
            hits = [f"{s.kind}: {text[s.start : s.end]}" for s in spans if s.start in offsets]
            yield "untouched" if covered.isdisjoint(offsets) else "changed", "; ".join(hits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mistakes", action="store_true")
    arguments = parser.parse_args()
    finder = Scanner.of(policy="safe-harbor").finder
    print("| Set | Identifiers | Found | Clean sentences | Untouched |\n|---|---|---|---|---|")
    for name, every in SETS.items():
        with gzip.open(arguments.data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows = list(map(json.loads, lines))[::every]
        found = finder.find_in_texts([row["text"] for row in rows])
        verdicts = [each for pair in zip(rows, found, strict=True) for each in judge(*pair)]
        count = Counter(verdict for verdict, _ in verdicts)
        gold, clean = count["found"] + count["missed"], count["untouched"] + count["changed"]
        print(
            f"| {name} | {gold:,} | {count['found'] / gold:.3f} "
            f"| {clean:,} | {count['untouched'] / clean:.3f} |"
        )
        for verdict, example in sorted(verdicts) if arguments.mistakes else ():
            if verdict in ("missed", "changed"):
                print(f"    {verdict} {example!r}")


if __name__ == "__main__":
    main()
