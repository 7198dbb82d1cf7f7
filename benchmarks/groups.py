"""Measure how --group scales with interleaved rows, beside the same run without it."""

import csv
import gzip
import json
import os
import resource
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import typer

MEGABYTE = 1_000_000


def _write_export(data: Path, path: Path, rows: int) -> None:
    """Write STAR's dialogues in one row for each message, all of them mixed with one another."""
    with gzip.open(data / "english-chats/star.jsonl.gz", "rt", encoding="utf-8") as lines:
        dialogues = cycle([json.loads(line)["text"].splitlines() for line in lines])
    turns, order = [], []
    while len(order) < rows:
        dialogue = next(dialogues)[: rows - len(order)]
        order += [len(turns)] * len(dialogue)
        turns.append(iter(dialogue))
    Random(0).shuffle(order)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["conversation_id", "text"])
        writer.writerows((number, next(turns[number])) for number in order)


def _measure(source: Path, *options: str) -> tuple[float, float]:
    """Print and return the processor seconds and peak megabytes of the whole command."""
    command = [sys.executable, "-m", "fairveil", "deidentify", source, "--detector", "fast"]
    command += ["-o", source.with_name("out.csv"), "--quiet", *options]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "FAIRVEIL_KEY": "a key for the benchmark"}
    # A process inherits its parent's peak, so a small one in between does the measuring.
    measured = [sys.executable, Path(__file__).with_name("peak.py"), *command]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    peak = subprocess.run(measured, env=environment, check=True, capture_output=True).stdout
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    megabytes = int(peak) / MEGABYTE
    flags = f"`{' '.join(options)}`"
    print(f"| {int(source.stem):,} | {flags} | {seconds:.1f} | {megabytes:.0f} |", flush=True)
    return seconds, megabytes


def main(data: Path, small: int = 100_000, large: int = 1_000_000) -> None:
    """Exit with 1 if time outgrows the rows, memory passes 600 MB, or grouping halves the speed."""
    print("| Rows | Flags | Processor seconds | MB |\n|---|---|---|---|")
    grouped, slowest = [], 1.0
    with TemporaryDirectory() as folder:
        for rows in (small, large):
            _write_export(data, source := Path(folder, f"{rows}.csv"), rows)
            # Left alone, that column would make the groups by itself.
            plain, _ = _measure(source, "--skip-column", "conversation_id")
            grouped.append(_measure(source, "--group", "conversation_id"))
            slowest = min(slowest, plain / grouped[-1][0])
        _, one_group = _measure(Path(folder, f"{small}.csv"), "--scope", "file")
    growth, allowed = grouped[1][0] / grouped[0][0], 1.1 * large / small
    peak = max(one_group, *(megabytes for _, megabytes in grouped))
    print(f"\nTime grows {growth:.1f}-fold (at most {allowed:.0f}), in {peak:.0f} MB (under 600),")
    print(f"at no less than {slowest:.2f} of the speed without groups (at least 0.5).")
    raise typer.Exit(growth > allowed or peak >= 600 or slowest < 0.5)


if __name__ == "__main__":
    typer.run(main)
