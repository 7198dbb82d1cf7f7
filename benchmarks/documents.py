"""documents.py [PAGES] [DETECTOR] gives the pages a second of text, Word, PDF and scans.

The text is WikiText, at 500 words a page. Word cuts a paragraph into many
runs, so each run here has three words. Times are CPU seconds, the least of three runs.
A scan is timed once, on two pages, since OCR remembers them. The peak is of the whole process.
"""

import resource
import sys
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import docx
import pypdfium2
from reportlab.pdfgen.canvas import Canvas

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


def write_pdf(text: list[list[str]], path: Path) -> None:
    words, canvas = [word for paragraph in text for word in paragraph], Canvas(str(path))
    for start in range(0, len(words) - WORDS_A_PAGE + 1, WORDS_A_PAGE):
        page = canvas.beginText(60, 780)
        page.textLines(textwrap.wrap(" ".join(words[start : start + WORDS_A_PAGE]), 85))
        canvas.drawText(page)
        canvas.showPage()
    canvas.save()


def seconds(deidentifier: fairveil.Deidentifier, source: Path, runs: int = 3) -> float:
    times = []
    for _ in range(runs):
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
        write_pdf(text, pdf := Path(folder, "a.pdf"))
        in_pdf = seconds(deidentifier, pdf)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        first, second = (pypdfium2.PdfDocument(pdf)[n].render(200 / 72).to_pil() for n in (0, 1))
        first.save(scan := Path(folder, "scan.pdf"), resolution=200, append_images=[second])
        in_scan = seconds(deidentifier, scan, runs=1)
    print(f"text  {pages / in_plain:6.1f} pages a second")
    print(f"docx  {pages / in_word:6.1f} pages a second, {in_word / in_plain:.2f} times the time")
    print(f"pdf   {pages / in_pdf:6.1f} pages a second, peak {peak:.2f} GB")
    print(f"scan  {2 / in_scan:6.2f} pages a second")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100, sys.argv[2] if sys.argv[2:] else "balanced")
