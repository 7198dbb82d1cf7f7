"""job.py SYSTEM LANGUAGE INPUT OUTPUT runs one whole job, and prints its seconds after loading."""

import json
import sys
from pathlib import Path
from time import perf_counter


def presidio_job(language: str, source: Path, output: Path) -> float:
    from peers import presidio

    find = presidio(language)
    started = perf_counter()
    records = [json.loads(line) for line in source.read_text().splitlines()]
    with output.open("w") as lines:
        for record, spans in zip(records, find([r["text"] for r in records]), strict=True):
            # Plain slicing costs less than Presidio's own anonymiser would.
            for span in reversed(spans):
                record["text"] = (
                    f"{record['text'][: span.start]}<PERSON>{record['text'][span.end :]}"
                )
            lines.write(json.dumps(record) + "\n")
    return perf_counter() - started


def fairveil_job(system: str, source: Path, output: Path) -> float:
    import fairveil

    # Presidio is asked for people alone, so fairveil is too unless the system is DETECTOR:KINDS.
    detector, _, kinds = system.partition(":")
    deidentifier = fairveil.Deidentifier(detector=detector, kinds=kinds or "person")
    return deidentifier.file(source, output).seconds


if __name__ == "__main__":
    system, language, *paths = sys.argv[1:]
    files = list(map(Path, paths))
    is_peer = system == "presidio"
    print(presidio_job(language, *files) if is_peer else fairveil_job(system, *files))
