"""The labelled text that the shipped models learn from. Every licence allows shipping weights.

Nothing here reads a file that benchmarks/sets.py holds out.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.labelled import Labelled, read_labelled, split_off_tenth
from fairveil.text.titles import TITLES
from fairveil.text.words import fold, tokenize
from recipes import teacher
from recipes.formats import read_litbank, read_massive
from recipes.samples import (
    ADDRESS,
    NO_PERSON,
    ORGANISATION,
    OTHER,
    PERSON,
    PLACE,
    TYPES,
    UNKNOWN,
    Entity,
    Sample,
)

_USUAL = (PERSON, PLACE, ORGANISATION, ADDRESS)
_LABELS = {
    **dict.fromkeys(("PER", "PERSON", "NOM", "PRENOM", "person"), PERSON),
    **dict.fromkeys(("NOMBRE_SUJETO_ASISTENCIA", "NOMBRE_PERSONAL_SANITARIO"), PERSON),
    **dict.fromkeys(("LOC", "GPE", "VILLE", "TERRITORIO", "PAIS", "place"), PLACE),
    **dict.fromkeys(("ORG", "ORGANIZATION", "HOPITAL", "HOSPITAL", "organisation"), ORGANISATION),
    **dict.fromkeys(("INSTITUCION", "CENTRO_SALUD"), ORGANISATION),
    **dict.fromkeys(("ADDRESS", "STREET_ADDRESS", "ADRESSE", "ADDRESSE", "CALLE"), ADDRESS),
    **dict.fromkeys(("MISC", "other"), OTHER),
    **dict.fromkeys(("ZIP", "ZIP_CODE"), "postcode"),
    **dict.fromkeys(("PERPART", "BUSINESS_OR_PER", "USERNAME", "PASSWORD"), UNKNOWN),
}
# Name, files, and the types that they label. The name opens with the language.
_SPAN_FILES = (
    ("en chats", "multidogo/train", (PERSON, ADDRESS)),
    ("en dialogues", "sgd/train", (PERSON, ADDRESS)),
    ("en templates", "presidio-synth/train", _USUAL),
    ("en lower", "multiconer/2022.en.train", TYPES),
    ("fr news", "winer-fr/train", _USUAL),
    ("fr reports", "popcorn-fr/train", (PERSON,)),
    ("fr clinical", "eds-pseudo/train", (PERSON, PLACE, ADDRESS)),
    ("de news", "germeval2014-test/train", TYPES),
    ("de tweets", "mobie/train", _USUAL[:3]),
    ("de lower", "multiconer/2022.de.train", TYPES),
    ("es clinical", "meddocan/train", (PERSON, PLACE, ADDRESS)),
    ("es lower", "multiconer/2022.es.train", TYPES),
    ("nl lower", "multiconer/2022.nl.train", TYPES),
    ("nl old", "europeana-ner/nl.train", (PERSON,)),
    ("pt news", "uner/pt_bosque.train", _USUAL),
    ("ru news", "factrueval/train factrueval-test/train", _USUAL),
    ("zh wikipedia", "uner/zh_gsdsimp.train", _USUAL),
    ("zh traditional", "uner/zh_gsd.train", _USUAL),
    ("zh posts", "weibo-ner/train", _USUAL),
    ("zh linked", "multiconer/2023.zh.train", TYPES),
    ("pl mixed", "kpwr-test/train", _USUAL),
    ("sv news", "nordic-ner/sv.train", (PERSON, PLACE)),
    ("da news", "uner/da_ddt.train", _USUAL),
    ("ja mixed", "japanese-ner/stockmark.train japanese-ner/gsd.train", _USUAL),
    ("ko mixed", "klue-ner/train", _USUAL),
    ("ar wikipedia", "aqmar/train", _USUAL),
)
_REQUESTS = "en de es it nl pt ru zh pl sv da ja ko ar".split()
_PROJECTED = "fr de es it nl pt sv da".split()
_BETWEEN_PARTS = re.compile(r"[\s,.;()-]{0,4}(?:(?:à|C\.?P\.?:?) )?")
_CREDIT = re.compile(r"(?i:author|copyright|et al|thanks|@)|[A-Z][a-z]*\.? [A-Z][a-z]")


def labelled_by_people(data: Path) -> dict[str, list[Sample]]:
    corpora = {}
    requests = [(f"{each} requests", f"massive/{each}.train", (PERSON,)) for each in _REQUESTS]
    for name, files, known in (*_SPAN_FILES, *requests):
        is_cased = name.split()[1] not in ("chats", "lower", "requests", "tweets")
        corpora[name] = [
            sentence
            for file in files.split()
            for text in read_spans(data / f"{file}.jsonl.gz", name[:2], known, is_cased)
            for sentence in text.sentences()
        ]
    web = read_labelled(data / "uner-ewt/en_ewt-ud-train.iob2.gz")
    tweets = [*sorted(data.glob("broad-twitter/*.conll")), data / "wnut17/wnut17train.conll"]
    french = read_massive(data / "massive-fr/fr-FR.jsonl.gz", "train")
    corpora["en web"] = _convert(split_off_tenth(web)[0], "en", _USUAL, True)
    corpora["en tweets"] = _convert((t for f in tweets for t in read_labelled(f)), "en", _USUAL)
    fiction = _convert(read_litbank(data / "litbank"), "en", _USUAL, True)
    corpora["en fiction"] = list(map(_without_modifiers, fiction))
    corpora["fr requests"] = _convert(french, "fr", (PERSON,))
    return {name: list(map(_doubt_addresses, samples)) for name, samples in corpora.items()}


def gazetteer(data: Path) -> Iterator[Sample]:
    """Yield the text whose names the tagger's lexicon counts."""
    for name in ("2022.de", "2022.es", "2022.nl", "2023.de", "2023.sv", "2023.zh"):
        file = data / f"multiconer/{name}.train.jsonl.gz"
        samples = list(read_spans(file, name[-2:], TYPES, False))
        # Half of those that it also trains on, so that it meets names that were not counted.
        yield from samples[:: 2 if name[-2:] in ("es", "nl") else 1]


def english_wikipedia(data: Path) -> Iterator[str]:
    """The held-out paragraphs and WikiText-2 stay unseen: they measure language loss."""
    for name in ("general_paragraphs", "biography_paragraphs"):
        yield from read_lines(data / f"wikipedia/{name}.txt.gz")[::2]


def ask_english_teacher(data: Path, work: Path) -> None:
    """No English news with labels may be shipped, so a model labels some."""
    work.mkdir(parents=True, exist_ok=True)
    model = teacher.transformer("dslim/bert-base-NER")
    news = teacher.paragraphs(data / "running-text/en.ntrex.txt.gz")
    teacher.label(news, len(news), model, work / "news.jsonl")
    wikipedia = teacher.informative(english_wikipedia(data))
    teacher.label(wikipedia, 10_000, model, work / "wikipedia.jsonl")


def labelled_by_teacher(data: Path, work: Path) -> dict[str, list[Sample]]:
    """English text with the teacher's labels, and translations of the news with the same."""
    news = teacher.read_labels(work / "news.jsonl", "en")
    corpora = {"en news": news, "en wikipedia": teacher.read_labels(work / "wikipedia.jsonl", "en")}
    for language in _PROJECTED:
        lines = read_lines(data / f"running-text/{language}.ntrex.txt.gz")
        projected = (_project(*pair, language) for pair in zip(news, lines, strict=False))
        corpora[f"{language} translated"] = [sample for sample in projected if sample]
    return {name: list(map(_doubt_addresses, samples)) for name, samples in corpora.items()}


def nameless(data: Path, given_names: set[str]) -> dict[str, list[Sample]]:
    """Text that names next to nobody. A usual given name in it is left out of the loss."""

    def sample(text: str) -> Sample:
        words = re.finditer(r"\b[A-Z][a-z]+\b(?: [A-Z][a-z]+)?", text)
        doubts = (Entity(*m.span(), UNKNOWN) for m in words if m[0].split()[0] in given_names)
        return Sample(text, tuple(doubts), "en", (PERSON, ADDRESS), is_cased=False)

    corpora = {}
    for name, file in (("en technical", "stackoverflow"), ("en reviews", "clothing_reviews")):
        rows = _rows(data / f"issues-reviews-logs/{file}.jsonl.gz")
        corpora[name] = [s for row in rows for s in sample(row["text"]).sentences()]
    corpora["en code"] = list(map(sample, _code()))
    return corpora


def _code() -> Iterator[str]:
    """Yield pairs of lines from libraries that we depend on, under the MIT and BSD licences."""
    for package in ("rich", "typer", "jinja2", "openpyxl", "markdown_it", "loky", "fsspec"):
        folder = Path(find_spec(package).origin).parent
        for file in sorted(folder.rglob("[a-z]*.py")):
            lines = [line.strip() for line in read_lines(file) if 8 < len(line.strip()) < 90]
            pairs = map("\n".join, zip(lines[::2], lines[1::2], strict=False))
            yield from (pair for pair in pairs if not _CREDIT.search(pair))


def _rows(file: Path) -> Iterator[dict]:
    return map(json.loads, filter(None, read_lines(file)))


def read_spans(file: Path, language: str, known: tuple[str, ...], is_cased: bool):
    for row in _rows(file):
        entities: list[Entity] = []
        for start, end, own in sorted(row["entities"]):
            label = _LABELS.get(own)
            last = entities[-1] if entities else Entity(0, 0, "")
            follows = _BETWEEN_PARTS.fullmatch(row["text"], min(last.end, start), start)
            # An address is one span, with its postcode and its town.
            if last.label == ADDRESS and label in (ADDRESS, PLACE, "postcode") and follows:
                entities[-1] = Entity(last.start, end, ADDRESS)
            elif label == "postcode" or (label == PLACE and row["text"][start].isdigit()):
                entities.append(Entity(start, end, NO_PERSON))
            elif label:
                entities.append(Entity(start, end, label))
        yield Sample(row["text"], tuple(entities), language, known, is_cased)


def _convert(
    texts: Iterable[Labelled], language: str, known: tuple[str, ...], is_cased: bool = False
) -> list[Sample]:
    def entities(text: Labelled) -> tuple[Entity, ...]:
        return tuple(Entity(s.start, s.end, _LABELS.get(s.kind, OTHER)) for s in text.spans)

    return [Sample(t.text, entities(t), language, known, is_cased) for t in texts if t.text.strip()]


def _doubt_addresses(sample: Sample) -> Sample:
    """A place beside a number may be an address that the corpus does not label as one."""
    near = (sample.text[max(0, a - 3) : b + 3] for a, b, kind in sample.entities if kind == PLACE)
    if any(re.search(r"\d", text) for text in near):
        return replace(sample, known=tuple(kind for kind in sample.known if kind != ADDRESS))
    return sample


def _without_modifiers(sample: Sample) -> Sample:
    """LitBank's names take in "poor old" and "Captain"."""

    def parts() -> Iterator[tuple[str, str]]:
        for text, label in sample.parts():
            modifiers = re.match(r"(?:[a-z]\S* )*", text)[0] if label == PERSON else ""
            title, space, rest = text[len(modifiers) :].partition(" ")
            yield modifiers, ""
            if label == PERSON and fold(title.rstrip(".")) in TITLES:
                yield from ((title + space, ""), (rest, label))
            else:
                yield title + space + rest, label

    return sample.with_parts(parts())


def _project(english: Sample, text: str, language: str) -> Sample | None:
    """Label a translation by the names that it spells alike. None if it respells a person's."""
    entities = []
    for name, label in english.parts():
        if label:
            found = list(re.finditer(rf"(?<!\w){re.escape(name)}s?(?!\w)", text))
            if not found and label in (PERSON, UNKNOWN):
                return None
            entities += [Entity(*match.span(), label) for match in found]
    tokens = tokenize(text)
    for form, start, end in zip(tokens.forms, tokens.starts, tokens.ends, strict=True):
        if form[0].isupper() and not any(a < end and start < b for a, b, _ in entities):
            entities.append(Entity(start, end, NO_PERSON))
    return Sample(text, tuple(sorted(set(entities))), language, _USUAL)
