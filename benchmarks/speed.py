"""Time whole jobs beside Presidio: read JSON Lines, find the names, replace them, write."""

import compileall
import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated

import typer
from sets import CONLL, EWT

import fairveil
from fairveil.models.datasets.labelled import read_labelled

SYSTEMS = ["fast", "fast:default", "balanced", "balanced:default"]
# Title, language and file.
SETS = (
    ("EWT", "en", EWT),
    ("CoNLL", "en", CONLL),
    ("German", "de", "germeval2014/train.jsonl.gz"),
    ("Spanish", "es", "conll2002/esp.testb"),
    ("Russian", "ru", "nerel/dev.jsonl.gz"),
)


def _timed(*arguments: object) -> tuple[float, str]:
    started = perf_counter()
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return perf_counter() - started, done.stdout


def _jobs(
    systems: list[str], language: str, source: Path, runs: int
) -> dict[str, tuple[float, float]]:
    """Return each system's median seconds after loading, and from the start of the process."""
    script = Path(__file__).with_name("job.py")
    results = {name: [] for name in systems}
    # In turns, so that a machine's slow minutes fall on every system.
    for _ in range(runs):
        for name in systems:
            results[name].append(_timed(script, name, language, source, source.with_stem("out")))
    return {
        name: (median(float(printed) for _, printed in own), median(wall for wall, _ in own))
        for name, own in results.items()
    }


def main(data: Path, system: Annotated[list[str], typer.Option()] = SYSTEMS, runs: int = 1) -> None:
    """Measure on the public sets in DATA, with nothing else running. One run takes three minutes.

    Outside English, only the default job is timed.
    """
    # As pip does for the peer. A checkout may lack its bytecode.
    compileall.compile_dir(Path(fairveil.__file__).parent, quiet=1)
    print("| set | system | words/s | × Presidio | seconds with start-up | × Presidio |")
    print("|---" * 6 + "|")
    with TemporaryDirectory() as folder:
        source = Path(folder) / "in.jsonl"
        for title, language, file in SETS:
            texts = [example.text for example in read_labelled(data / file)]
            source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
            words = sum(len(text.split()) for text in texts)
            own = system if language == "en" else ["balanced:default"]
            seconds = _jobs(["presidio", *own], language, source, runs)
            peer = seconds["presidio"]
            for name, (job, wall) in seconds.items():
                print(
                    f"| {title} | {name} | {words / job:,.0f} | {peer[0] / job:.2f} "
                    f"| {wall:.2f} | {peer[1] / wall:.2f} |",
                    flush=True,
                )
        source.write_text('{"text": "Please ask Ada Lovelace."}\n')
        command = ("-m", "fairveil", "deidentify", source, "--detector", "fast")
        wall = median(_timed(*command)[0] for _ in range(5))
        print(f"\nOne line with fast, start-up included: {wall:.2f} s")


if __name__ == "__main__":
    typer.run(main)
