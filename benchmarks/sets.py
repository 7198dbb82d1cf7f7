"""The labelled sets that detectors are measured on, read from the folder of public data."""

from pathlib import Path
from typing import NamedTuple

from fairveil.models.datasets.labelled import Labelled, read_labelled, split_off_tenth

EWT = "uner-ewt/en_ewt-ud-dev.iob2"
CONLL = "conll2003/eng.testb"

# Title, language, file, and one text in how many is taken.
_HELD_OUT = (
    ("CoNLL", "en", CONLL, 1),
    ("WNUT-17", "en", "wnut17/emerging.test.annotated", 1),
    ("EWT", "en", EWT, 1),
    ("TAB", "en", "tab/dev_sample.jsonl", 1),
    ("Chats", "en", "multidogo/dev.jsonl.gz", 3),
    ("French", "fr", "wikineural-fr/test.first1000.conllu", 2),
    ("French news", "fr", "winer-fr/dev.jsonl.gz", 2),
    ("German", "de", "germeval2014/train.jsonl.gz", 3),
    ("Spanish", "es", "conll2002/esp.testb", 4),
    ("Italian", "it", "multiconer/2023.it.dev.jsonl.gz", 2),
    ("Dutch", "nl", "conll2002/ned.testb", 5),
    ("Portuguese", "pt", "uner/pt_bosque.dev.jsonl.gz", 2),
    ("Russian", "ru", "nerel/dev.jsonl.gz", 3),
    ("Chinese", "zh", "uner/zh_gsdsimp.dev.jsonl.gz", 1),
    ("Polish", "pl", "cen/dev.jsonl.gz", 2),
    ("Swedish", "sv", "multiconer/2023.sv.dev.jsonl.gz", 3),
    ("Danish", "da", "uner/da_ddt.dev.jsonl.gz", 2),
    ("Japanese", "ja", "japanese-ner/stockmark.dev.jsonl.gz", 3),
    ("Korean", "ko", "klue-ner/dev.jsonl.gz", 3),
    ("Arabic", "ar", "aqmar/dev.jsonl.gz", 4),
)
_TUNING = (
    ("CoNLL", "en", "conll2003/eng.testa", 5),
    ("WNUT-17", "en", "wnut17/emerging.dev.conll", 2),
    ("French", "fr", "wikineural-fr/val.first4000.conllu.gz", 20),
    ("German", "de", "germeval2014/dev.jsonl.gz", 2),
    ("Spanish", "es", "conll2002/esp.testa", 12),
    ("Dutch", "nl", "conll2002/ned.testa", 7),
    ("Russian", "ru", "factrueval/dev.jsonl.gz", 1),
    ("Chinese", "zh", "multiconer/2023.zh.dev.jsonl.gz", 4),
)


class LabelledSet(NamedTuple):
    language: str
    examples: list[Labelled]

    @property
    def texts(self) -> list[str]:
        return [example.text for example in self.examples]


def held_out_sets(data: Path) -> dict[str, LabelledSet]:
    """Nothing is trained or tuned on these."""
    return _read(data, _HELD_OUT)


def tuning_sets(data: Path) -> dict[str, LabelledSet]:
    """Development files, and the tenth of EWT's training file that the recipes leave out."""
    _, web = split_off_tenth(read_labelled(data / "uner-ewt/en_ewt-ud-train.iob2.gz"))
    return {"EWT": LabelledSet("en", web), **_read(data, _TUNING)}


def _read(data: Path, listing: tuple) -> dict[str, LabelledSet]:
    sets = {}
    for title, language, file, every in listing:
        examples = read_labelled(data / file)[::every]
        sets[title] = LabelledSet(language, examples)
        for case in (str.lower, str.upper) if title == "CoNLL" else ():
            recased = [Labelled(case(example.text), example.spans) for example in examples]
            sets[case.__name__] = LabelledSet(language, recased)
    return sets
