"""documents.py [PAGES] [DETECTOR] gives the pages a second of a Word file, beside its plain text.

The text is WikiText, at 500 words a page. Word cuts a paragraph into many
runs, so each run here has three words. Times are CPU seconds, the least of three runs.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import docx

import fairveil
from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.cache import data_file

WORDS_A_PAGE, WORDS_A_RUN = 500, 3


def paragraphs(pages: int) -> list[list[str]]:
    chosen, words = [], 0
    for line in read_lines(data_file("wikipedia/wiki.test.raw")):
        if line.strip() and words < pages * WORDS_A_PAGE:
            chosen.append(line.split())
            words += len(chosen[-1])
    return chosen


def seconds(deidentifier: fairveil.Deidentifier, source: Path) -> float:
    times = []
    for _ in range(3):
        started = process_time()
        deidentifier.file(source, source.with_stem("safe"))
        times.append(process_time() - started)
    return min(times)


def main(pages: int, detector: str) -> None:
    text, document = paragraphs(pages), docx.Document()
    for words in text:
        paragraph = document.add_paragraph()
        for start in range(0, len(words), WORDS_A_RUN):
            paragraph.add_run(" ".join(words[start : start + WORDS_A_RUN]) + " ").italic = False
    deidentifier = fairveil.Deidentifier(detector=detector, key="the key of the benchmark")
    with TemporaryDirectory() as folder:
        document.save(word := Path(folder, "a.docx"))
        (plain := Path(folder, "a.txt")).write_text("\n\n".join(map(" ".join, text)), "utf-8")
        in_plain, in_word = seconds(deidentifier, plain), seconds(deidentifier, word)
    print(f"text  {pages / in_plain:6.1f} pages a second")
    print(f"docx  {pages / in_word:6.1f} pages a second, {in_word / in_plain:.2f} times the time")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100, sys.argv[2] if sys.argv[2:] else "balanced")
