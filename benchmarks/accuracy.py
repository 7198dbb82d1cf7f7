"""Score the detectors beside Presidio, and print a Markdown table of precision / recall / F1."""

from pathlib import Path
from typing import Annotated

import typer
from peers import SPACY_MODELS, presidio
from sets import held_out_sets

from fairveil.detect.detectors import Choice
from fairveil.detect.finder import Finder
from fairveil.models.detector.scoring import score

SYSTEMS = ["presidio", "fast", "balanced", "thorough"]


def main(
    data: Path,
    system: Annotated[list[str], typer.Option()] = SYSTEMS,
    only: Annotated[list[str] | None, typer.Option()] = None,
    every: int = 1,
) -> None:
    """Measure on the public sets in DATA, or --only on some. --every N takes every Nth text.

    Presidio is told each set's language, and fairveil is not.
    """
    finders = {name: Finder(Choice(name).load()) for name in system if name != "presidio"}
    print("| Set | Name words |", " | ".join(system), "|")
    print("|---" * (len(system) + 2) + "|")
    for title, labelled in held_out_sets(data).items():
        if only and title.removesuffix(" *") not in only:
            continue
        examples, texts, cells = labelled.examples[::every], labelled.texts[::every], []
        for name in system:
            if name == "presidio" and labelled.language not in SPACY_MODELS:
                cells.append("")
                continue
            find = finders[name].find_in_texts if name in finders else presidio(labelled.language)
            result = score(examples, find(texts))
            cells.append(f"{result.precision:.3f} / {result.recall:.3f} / {result.f1:.3f}")
        name_words = len(score(examples, [[] for _ in examples]).misses)
        print(f"| {title} | {name_words:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
