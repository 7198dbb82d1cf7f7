"""List what the patterns find in public text and what they may have missed, to be read and judged.

python benchmarks/kinds_in_real_text.py DATA
python benchmarks/kinds_in_real_text.py DATA --speed
"""

import argparse
import gzip
import json
import random
import re
import time
from collections import defaultdict
from pathlib import Path

from fairveil.jobs.scanner import Scanner
from fairveil.keys import resolve_key
from fairveil.kinds import DEFAULT_KINDS
from fairveil.rewrite.rewriter import Marked, Rewriter
from fairveil.text.encoded import decode

# Far wider than the patterns, and sharing nothing with them.
_SUSPECT = re.compile(
    r"[@©]|(?<![$\d.])\d[\d ()+.-]{6,}\d|\b[A-Z]{2} +\d{5}\b"
    r"|(?i:\d+,? (\w+ ){1,3}(street|st|ave|avenue|road|rd|close|crescent|drive|blvd|way)\b"
    r"|\brue\b|box \d|plot \d|\bborn\b.{0,30}\d|(account|a/c|passport) n.{0,12}\d)"
)


def read_sets(data: Path) -> dict[str, list[str]]:
    """The patterns were mended against the train part of EWT, the dev part of fed and the first
    500 of these e-mails, not against what is returned.
    """

    def texts(lines) -> list[str]:
        return list(dict.fromkeys(json.loads(line)["text"] for line in lines))

    with gzip.open(data / "fed/dev.json.gz") as dev, gzip.open(data / "fed/test.json.gz") as test:
        seen = set(texts(dev))
        mail = [text for text in texts(test) if text not in seen]
    random.Random(0).shuffle(mail)
    documents = defaultdict(list)
    ewt = (data / "uner-ewt/en_ewt-ud-dev.iob2").read_text(encoding="utf-8")
    for name, sentence in re.findall(r"(?m)^# sent_id = (.*)-\d+\n(?:#.*\n)*?# text = (.*)", ewt):
        documents[name].append(sentence)
    return {
        "fed": [decode(text).text for text in mail[500:1000]],
        "EWT": ["\n".join(sentences) for sentences in documents.values()],
        "TAB": texts((data / "tab/dev_sample.jsonl").read_bytes().splitlines()),
    }


def list_finds(texts: list[str]) -> None:
    finder = Scanner(kinds=DEFAULT_KINDS[1:]).finder
    lines = {}
    for text, spans in zip(texts, finder.find_in_texts(texts), strict=True):
        rest = list(text)
        for span in spans:
            lines[span.kind, text[span.start : span.end]] = text[max(0, span.start - 25) : span.end]
            rest[span.start : span.end] = "_" * (span.end - span.start)
        for suspect in _SUSPECT.finditer("".join(rest)):
            context = suspect.string[max(0, suspect.start() - 25) : suspect.end() + 18]
            lines["~ left", context] = ""
    for (kind, value), context in sorted(lines.items()):
        print(f"{kind}\t{value!r}\t{context!r}")


def time_kinds(texts: list[str]) -> None:
    rewriter = Rewriter(strategy="pseudonym", key=resolve_key())
    seconds = defaultdict(list)
    for kinds in ("person", "default") * 4:
        finder, start = Scanner(detector="fast", kinds=kinds).finder, time.process_time()
        for text, spans in zip(texts, finder.find_in_texts(texts), strict=True):
            rewriter.rewrite([Marked(text, spans)])
        seconds[kinds].append(time.process_time() - start)
    words = sum(len(text.split()) for text in texts)
    for kinds, runs in seconds.items():
        print(f"--kinds {kinds}: {words / min(runs):,.0f} words per CPU-second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speed", action="store_true", help="time persons beside the defaults")
    arguments = parser.parse_args()
    for name, texts in read_sets(arguments.data).items():
        print(f"# {name}: {len(texts)} texts")
        (time_kinds if arguments.speed else list_finds)(texts)
