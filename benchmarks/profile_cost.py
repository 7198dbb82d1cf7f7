"""Give the processor time of a job with its profile, as a ratio to the same job without one.

python benchmarks/profile_cost.py FILE... [--detector fast]
"""

import argparse
import io
from dataclasses import replace
from time import process_time

import fairveil


def seconds(path: str, detector: str, *, is_profiled: bool) -> float:
    deidentifier = fairveil.Deidentifier(detector=detector, key="sixteen bytes or more")
    deidentifier("Load the models, Ms. Ada Vey: 020 7946 0018, ada@example.org.")
    deidentifier._job = replace(deidentifier._job, is_profiled=is_profiled)
    started = process_time()
    deidentifier.file(path, io.BytesIO())
    return process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--detector", default="balanced")
    arguments = parser.parse_args()
    for path in arguments.files:
        # The first run fills the caches, which favours the later ones.
        seconds(path, "fast", is_profiled=False)
        without = seconds(path, arguments.detector, is_profiled=False)
        ratio = seconds(path, arguments.detector, is_profiled=True) / without
        print(f"{path}: {without:.1f} s without, and {ratio:.2f} times that with the profile")


if __name__ == "__main__":
    main()
