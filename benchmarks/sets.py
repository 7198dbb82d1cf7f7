"""The labelled sets that detectors are measured on, read from the folder of public data."""

from pathlib import Path
from typing import NamedTuple

from fairveil.models.datasets.labelled import Labelled, read_labelled, split_off_tenth

EWT = "uner-ewt/en_ewt-ud-dev.iob2"
CONLL = "conll2003/eng.testb"

# Title, language, file, and which of its texts are taken: the first, and then one in how many.
# Training and tuning read nothing from these corpora.
_UNSEEN = (
    ("CoNLL", "en", CONLL, 0, 1),
    ("TAB", "en", "tab/dev_sample.jsonl", 0, 1),
    ("French", "fr", "wikineural-fr/test.first1000.conllu", 0, 2),
    ("German courts", "de", "german-ler/dev.jsonl.gz", 0, 1),
    ("Spanish", "es", "conll2002/esp.testb", 0, 4),
    ("Dutch", "nl", "conll2002/ned.testb", 0, 5),
    ("Russian", "ru", "nerel/dev.jsonl.gz", 0, 3),
    ("Polish", "pl", "cen/dev.jsonl.gz", 0, 2),
)
# Training read other parts of these.
_HELD_OUT = (
    ("EWT", "en", EWT, 0, 1),
    ("WNUT-17", "en", "wnut17/emerging.test.annotated", 0, 1),
    ("Chats", "en", "multidogo/dev.jsonl.gz", 0, 3),
    ("French news", "fr", "winer-fr/dev.jsonl.gz", 0, 2),
    ("German", "de", "germeval2014/train.jsonl.gz", 0, 3),
    ("Italian", "it", "multiconer/2023.it.dev.jsonl.gz", 0, 2),
    ("Portuguese", "pt", "uner/pt_bosque.dev.jsonl.gz", 0, 2),
    ("Chinese", "zh", "uner/zh_gsdsimp.dev.jsonl.gz", 0, 1),
    ("Swedish", "sv", "multiconer/2023.sv.dev.jsonl.gz", 0, 3),
    ("Danish", "da", "uner/da_ddt.dev.jsonl.gz", 0, 2),
    ("Japanese", "ja", "japanese-ner/stockmark.dev.jsonl.gz", 0, 3),
    ("Korean", "ko", "klue-ner/dev.jsonl.gz", 0, 3),
    ("Arabic", "ar", "aqmar/dev.jsonl.gz", 0, 4),
)
_TUNING = (
    ("Wikipedia", "en", "wikineural-en/val.conllu.gz", 0, 45),
    ("WNUT-17", "en", "wnut17/emerging.dev.conll", 0, 2),
    ("French", "fr", "winer-fr/dev.jsonl.gz", 1, 4),
    ("German", "de", "germeval2014/dev.jsonl.gz", 0, 1),
    ("Spanish", "es", "wikiann/es.dev.jsonl.gz", 0, 2),
    ("Italian", "it", "multiconer/2023.it.dev.jsonl.gz", 1, 4),
    ("Dutch", "nl", "wikiann/nl.dev.jsonl.gz", 0, 2),
    ("Portuguese", "pt", "uner/pt_bosque.dev.jsonl.gz", 1, 2),
    ("Russian", "ru", "factrueval/dev.jsonl.gz", 0, 1),
    ("Chinese", "zh", "multiconer/2023.zh.dev.jsonl.gz", 0, 3),
)


class LabelledSet(NamedTuple):
    language: str
    examples: list[Labelled]

    @property
    def texts(self) -> list[str]:
        return [example.text for example in self.examples]


def held_out_sets(data: Path) -> dict[str, LabelledSet]:
    """Nothing is trained or tuned on these. A star marks a part of a corpus that training read."""
    seen = {f"{title} *": each for title, each in _read(data, _HELD_OUT).items()}
    return _read(data, _UNSEEN) | seen


def tuning_sets(data: Path) -> dict[str, LabelledSet]:
    """Development files, and the tenth of EWT's training file that the recipes leave out."""
    _, web = split_off_tenth(read_labelled(data / "uner-ewt/en_ewt-ud-train.iob2.gz"))
    return {"EWT": LabelledSet("en", web[::2]), **_read(data, _TUNING)}


def _read(data: Path, listing: tuple) -> dict[str, LabelledSet]:
    sets = {}
    for title, language, file, first, every in listing:
        examples = read_labelled(data / file)[first::every]
        sets[title] = LabelledSet(language, examples)
        for case in (str.lower, str.upper) if title in ("CoNLL", "Wikipedia") else ():
            recased = [Labelled(case(example.text), example.spans) for example in examples]
            sets[case.__name__] = LabelledSet(language, recased)
    return sets
