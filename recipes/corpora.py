"""The labelled text that the shipped models learn from. Every licence allows shipping weights.

Nothing here reads a file that benchmarks/sets.py holds out.
"""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from fairveil.detect.entity_types import IDENTIFIER
from fairveil.io.storage.lines import read_lines
from fairveil.models.datasets.labelled import Labelled, read_labelled, split_off_tenth
from fairveil.text.titles import TITLES
from fairveil.text.words import fold
from recipes.formats import read_litbank, read_massive
from recipes.samples import (
    ADDRESS,
    ANY_DATE,
    NUMBER,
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
_LABELS_BY_TYPE = {
    PERSON: "PER PERSON NOM PRENOM NAME person NOMBRE_SUJETO_ASISTENCIA NOMBRE_PERSONAL_SANITARIO",
    PLACE: "LOC GPE VILLE TERRITORIO PAIS LOCATION place",
    ORGANISATION: "ORG ORGANIZATION INSTITUCION organisation",
    "hospital": "HOPITAL HOSPITAL CENTRO_SALUD",
    ADDRESS: "ADDRESS STREET_ADDRESS ADRESSE ADDRESSE CALLE ZIP ZIP_CODE",
    OTHER: "MISC other",
    "phone": "PHONE PHONE_NUMBER TEL NUMERO_TELEFONO NUMERO_FAX",
    "account": """ACCOUNT IBAN_CODE IPP NDA ID_SUJETO_ASISTENCIA ID_CONTACTO_ASISTENCIAL
        ID_EMPLEO_PERSONAL_SANITARIO PAYMENT_ID""",
    "national_id": "SSN US_SSN US_DRIVER_LICENSE SECU ID_ASEGURAMIENTO "
    "ID_TITULACION_PERSONAL_SANITARIO",
    "card": "CARD CREDIT_CARD CARD_LAST4",
    "secret": "PASSWORD",
    "username": "USERNAME USER_ID",
    "email": "EMAIL EMAIL_ADDRESS MAIL CORREO_ELECTRONICO",
    "birth_date": "DOB DATE_NAISSANCE",
    "date": "DATE",
    ANY_DATE: "FECHAS",
    "age": "AGE EDAD_SUJETO_ASISTENCIA",
    IDENTIFIER: "CODE",
    NUMBER: "BOOKING_ID",
    UNKNOWN: "PERPART BUSINESS_OR_PER",
}
_LABELS = {own: kind for kind, labels in _LABELS_BY_TYPE.items() for own in labels.split()}
# Name, files, and the types that they label. The name opens with the language.
_SPAN_FILES = (
    ("en chats", "multidogo/train", (PERSON, ADDRESS)),
    ("en dialogues", "sgd/train", (PERSON, ADDRESS)),
    ("en templates", "presidio-synth/train", _USUAL),
    ("en support", "tau-bench-chats/train", (PERSON, ADDRESS)),
    ("en personal", "capid/train", _USUAL),
    ("en lower", "multiconer/2022.en.train", TYPES),
    ("fr news", "winer-fr/train", _USUAL),
    ("fr old", "europeana-ner/fr.train", (PERSON,)),
    ("fr reports", "popcorn-fr/train", (PERSON,)),
    ("fr clinical", "eds-pseudo/train", (PERSON, PLACE, ADDRESS)),
    ("de news", "germeval2014-test/train", TYPES),
    ("de tweets", "mobie/train", _USUAL[:3]),
    ("de lower", "multiconer/2022.de.train multiconer/2023.de.train", TYPES),
    ("es clinical", "meddocan/train", (PERSON, PLACE, ADDRESS)),
    ("es lower", "multiconer/2022.es.train", TYPES),
    ("nl lower", "multiconer/2022.nl.train", TYPES),
    ("nl old", "europeana-ner/nl.train", (PERSON,)),
    ("pt news", "uner/pt_bosque.train", _USUAL),
    ("pt lower", "multiconer/2023.pt.dev", TYPES),
    ("ru lower", "multiconer/2022.ru.dev", TYPES),
    ("ru news", "factrueval/train factrueval-test/train", _USUAL),
    ("zh wikipedia", "uner/zh_gsdsimp.train", _USUAL),
    ("zh traditional", "uner/zh_gsd.train", _USUAL),
    ("zh posts", "weibo-ner/train", _USUAL),
    ("zh dialogues", "crosswoz/train", (ADDRESS,)),
    ("zh linked", "multiconer/2023.zh.train", TYPES),
    ("pl mixed", "kpwr-test/train", _USUAL),
    ("sv news", "nordic-ner/sv.train", (PERSON, PLACE)),
    ("da news", "uner/da_ddt.train", _USUAL),
    ("ja mixed", "japanese-ner/stockmark.train japanese-ner/gsd.train", _USUAL),
    ("ko mixed", "klue-ner/train", _USUAL),
    ("ar wikipedia", "aqmar/train", _USUAL),
)
# An answer needs its question.
_SHORTEST = {"chats": 70, "support": 90}
_REQUESTS = "en de es it nl pt ru zh pl sv da ja ko ar".split()
_ENGLISH_WIKIPEDIA = [
    f"wikipedia/{name}"
    for name in ("general_paragraphs", "biography_paragraphs", "profession_sentences")
]
# Text without labels, and whether an editor set its capitals.
_UNLABELLED = {
    **dict.fromkeys(_ENGLISH_WIKIPEDIA, True),
    "wikipedia-multilingual/*": True,
    "running-text/*": True,
    "instructions/*": True,
    "codealltag/mails": False,
    "english-chats/ubuntu_irc": False,
}
_BETWEEN_PARTS = re.compile(r"[\s,.;()-]{0,4}(?:(?:à|C\.?P\.?:?) )?")
_ADDRESS_OR_HASH = re.compile(r"(?:\d+\.){3}\d+|[\da-f:]{20,}")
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
            for sentence in text.sentences(_SHORTEST.get(name.split()[1], 40))
        ]
    web = read_labelled(data / "uner-ewt/en_ewt-ud-train.iob2.gz")
    tweets = [*sorted(data.glob("broad-twitter/*.conll")), data / "wnut17/wnut17train.conll"]
    french = read_massive(data / "massive-fr/fr-FR.jsonl.gz", "train")
    corpora["en web"] = _convert(split_off_tenth(web)[0], "en", _USUAL, True)
    corpora["en tweets"] = _convert((t for f in tweets for t in read_labelled(f)), "en", _USUAL)
    fiction = _convert(read_litbank(data / "litbank"), "en", _USUAL, True)
    corpora["en fiction"] = list(map(_without_modifiers, fiction))
    corpora["fr requests"] = _convert(french, "fr", (PERSON,))
    corpora["en nicknames"] = list(_nicknames(data))
    return corpora


def gazetteer(data: Path) -> Iterator[Sample]:
    """Yield the text whose names the tagger's lexicon counts."""
    for name in ("2022.de", "2022.es", "2022.nl", "2023.de", "2023.sv", "2023.zh"):
        file = data / f"multiconer/{name}.train.jsonl.gz"
        samples = list(read_spans(file, name[-2:], TYPES, False))
        # Half of those that it also trains on, so that it meets names that were not counted.
        yield from samples[:: 2 if name[-2:] in ("es", "nl") else 1]


def english_wikipedia(data: Path) -> Iterator[str]:
    """The held-out paragraphs and WikiText-2 stay unseen: they measure language loss."""
    for name in _ENGLISH_WIKIPEDIA:
        yield from read_lines(data / f"{name}.txt.gz")


def unlabelled(data: Path) -> Iterator[Sample]:
    """Yield the paragraphs that only the teacher labels."""
    for pattern, is_cased in _UNLABELLED.items():
        for file in sorted(data.glob(f"{pattern}.*gz")):
            for text in paragraphs(file):
                yield Sample(text, (), "", known=(), is_cased=is_cased)


def paragraphs(file: Path) -> list[str]:
    """Return the lines of a text file, or the texts of a JSON Lines file."""
    lines = list(filter(None, read_lines(file)))
    return [json.loads(line)["text"] for line in lines] if ".jsonl" in file.suffixes else lines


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


def _nicknames(data: Path) -> Iterator[Sample]:
    """Yield lines of a support channel, with its speakers' nicknames labelled wherever they are."""
    for row in _rows(data / "english-chats/ubuntu_irc.jsonl.gz"):
        if not (speakers := set(re.findall(r"<(\w{4,})>", row["text"]))):
            continue
        nickname = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(sorted(speakers))})(?!\w)")
        for speaker, said in re.findall(r"(?m)^\[.{5}\] (<\w{4,}> )(.{12,110})$", row["text"]):
            line = speaker + said if len(said) % 3 == 0 else said
            found = [Entity(*match.span(), "username") for match in nickname.finditer(line)]
            # Those who are addressed need not have spoken.
            if found or not re.match(r"\S+ ?[:,]", line):
                yield Sample(line, tuple(found), "en", (ADDRESS,), is_cased=False)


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
        text, entities = row["text"], []
        spans = row.get("entities") or [tuple(span.values()) for span in row.get("spans", ())]
        for start, end, own in sorted(spans):
            label = _checked(_LABELS.get(own), text, start, end)
            if label == "age":
                start, end = re.compile(r"\d+|\w+").search(text, start, end).span()
            last = entities[-1] if entities else Entity(0, 0, "")
            follows = _BETWEEN_PARTS.fullmatch(text, min(last.end, start), start)
            # An address is one span, with its postcode and its town.
            if last.label == ADDRESS and label in (ADDRESS, PLACE) and follows:
                entities[-1] = Entity(last.start, end, ADDRESS)
            elif label:
                entities.append(Entity(start, end, label))
        yield Sample(text, tuple(entities), language, known, is_cased)


def _checked(label: str | None, text: str, start: int, end: int) -> str | None:
    """Mend the labels that mean more in a corpus than ours do."""
    value = text[start:end]
    if label == ANY_DATE:
        label = "birth_date" if "nacimiento" in text[max(0, start - 16) : start] else "date"
    if label == "date" and re.fullmatch(r"(?:año )?\d{4}", value):
        return None
    if label == PLACE and value[0].isdigit():
        return ADDRESS if re.fullmatch(r"\d{5}", value) else UNKNOWN
    if label in (IDENTIFIER, "account") and not re.search(r"[\d@]", value):
        return UNKNOWN
    return NUMBER if label == IDENTIFIER and _ADDRESS_OR_HASH.fullmatch(value) else label


def _convert(
    texts: Iterable[Labelled], language: str, known: tuple[str, ...], is_cased: bool = False
) -> list[Sample]:
    def entities(text: Labelled) -> tuple[Entity, ...]:
        return tuple(Entity(s.start, s.end, _LABELS.get(s.kind, OTHER)) for s in text.spans)

    return [Sample(t.text, entities(t), language, known, is_cased) for t in texts if t.text.strip()]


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
