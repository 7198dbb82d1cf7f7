"""Precision and recall of each kind but persons, on the examples in kinds_examples/.

python benchmarks/kinds.py held-out
python benchmarks/kinds.py development --mistakes
python benchmarks/kinds.py hostile     # CPU time on strings made to be slow
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fairveil.kinds import DEFAULT_KINDS
from fairveil.run.scanner import Scanner
from fairveil.text.document import Segment
from fairveil.text.spans import Span

EXAMPLES = Path(__file__).parent / "kinds_examples"
ON_REQUEST = ("ip", "url", "handle")
_LABEL = re.compile(r"⟦(\w+):(.*?)⟧", re.DOTALL)
HOSTILE = (
    "1|1 |12 |1-|1.|1\n|0612 |0612345678.|4111 |+1 |(1)|*1234 |1a|AB123456|FR7630006|a|a.|a@|@a.|a-"
    "|a at a dot |rue |1 rue |1 Aa Aa |1 A St, |12345 Aa, |born 1 |tel 1234567 |account 12345 |:1"
    "|www.|a.com/(| |\n|é\u0301\u200b1"
    "|Aa House, |Flat 1, |1 aa aa 75011 Aa |AB1 2AB |Address: a |FR76 XXXX |x|* |ne A |loan no 1"
    "|born 1/1/1980 not |ending 1234 |A1B2C3D4 |0033"
    "|password: |pin 1234 |one two |<a> |/home/a|your pin?\n|Aweg 1 |a市1号|1 May |sk-a1|at 123 Aa "
).split("|")


def hostile_text(unit: str, length: int) -> str:
    """Repeat ``unit`` between the labels and the @ that wake every pattern."""
    return f"address card ssn account tel 1 {unit * (length // len(unit))} a@b.fr"


def read_examples(name: str) -> Iterator[tuple[Segment, list[Span]]]:
    for line in (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            continue
        column, _, marked = line.replace("\\n", "\n").rpartition("| ")
        text, labels = "", []
        plain, *rest = _LABEL.split(marked)
        for kind, value, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            text += plain
            labels.append(Span(len(text), len(text) + len(value), kind))
            text, plain = text + value, after
        yield Segment(column or "text", text + plain), labels


def judge(name: str) -> Iterator[tuple[str, str, str]]:
    """Yield a kind, a verdict and its text for each label and each span found.

    A label is "whole" if spans of its kind cover all its letters and digits. A span is "right" if
    it overlaps a label of its kind.
    """
    for field, labels in read_examples(name):
        # The kinds on request are on only for the texts that are labelled for them.
        asks_more = any(label.kind not in DEFAULT_KINDS for label in labels)
        kinds = DEFAULT_KINDS[1:] + ON_REQUEST * asks_more
        [[found]] = Scanner.of(kinds=kinds).finder.find([[field]])
        for label in labels:
            letters = {at for at in range(label.start, label.end) if field.text[at].isalnum()}
            own = {at for s in found if s.kind == label.kind for at in range(s.start, s.end)}
            verdict = "whole" if letters <= own else "part" if letters & own else "missed"
            yield label.kind, verdict, field.text[label.start : label.end]
        for span in found:
            is_right = any(
                label.kind == span.kind and label.start < span.end and span.start < label.end
                for label in labels
            )
            yield span.kind, "right" if is_right else "wrong", field.text[span.start : span.end]


def time_hostile_strings() -> None:
    finder = Scanner.of(kinds=(*DEFAULT_KINDS[1:], *ON_REQUEST, "date")).finder
    print("Microseconds for each character, at 10,000 and 100,000 characters")
    for unit in HOSTILE:
        costs = []
        for length in (100, 10_000, 100_000):
            start = time.process_time()
            finder.find_in_texts([hostile_text(unit, length)])
            costs.append((time.process_time() - start) / length * 1e6)
        print(f"{unit!r:20} {costs[1]:6.1f} {costs[2]:6.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", choices=["held-out", "development", "languages", "hostile"])
    parser.add_argument("--mistakes", action="store_true", help="list them too")
    arguments = parser.parse_args()
    if arguments.examples == "hostile":
        time_hostile_strings()
        return
    verdicts = list(judge(arguments.examples))
    print("| Kind | Precision | Recall, whole | Found in part |\n|---|---|---|---|")
    for kind in dict.fromkeys((*DEFAULT_KINDS[1:], *ON_REQUEST, "all")):
        n = Counter(verdict for own, verdict, _ in verdicts if kind in (own, "all"))
        precision = _share(n["right"], n["right"] + n["wrong"])
        recall = _share(n["whole"], n["whole"] + n["part"] + n["missed"])
        print(f"| `{kind}` | {precision} | {recall} | {n['part']} |")
    for kind, verdict, text in verdicts if arguments.mistakes else ():
        if verdict not in ("whole", "right"):
            print(verdict, kind, repr(text))


def _share(count: int, total: int) -> str:
    return f"{count / total:.2f} ({count}/{total})" if total else "–"


if __name__ == "__main__":
    main()
