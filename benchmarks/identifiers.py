"""How many identifiers other than names are covered whole, and how many other words are spared.

python benchmarks/identifiers.py DATA                        # what no model or rule has seen
python benchmarks/identifiers.py DATA --tuning --mistakes    # the sets to mend against

Any of the default kinds may cover an identifier, as a reader of the output would not mind which.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from peers import privacy_filter

from fairveil.run.scanner import Scanner

# Each file's labels for what the default kinds should remove. Words under its other labels, such as
# names, towns and dates, count neither way. Training read nothing from these corpora.
UNSEEN = {
    "openrisk/train": """PHONE SSN EMAIL DATE_DOB DOB ADDRESS MRN CREDIT_CARD ACCOUNT LICENSE VIN
        PASSPORT IBAN MAC""",
    "openrisk/lookalikes": "",
    "star-bank/train": "PIN ACCOUNT DOB SECURITY_ANSWER",
    "confide-ru/test": "ID EMAIL PHONE",
    "pl-pii-bench/dev": """PESEL NIP DOWOD PASSPORT DRIVING_LICENSE IBAN PAYMENT_CARD EMAIL PHONE
        POSTAL DOB""",
}
# Training read the other parts of these.
TUNING = {
    "presidio-synth/dev": """STREET_ADDRESS ZIP_CODE CREDIT_CARD PHONE_NUMBER EMAIL_ADDRESS
        IBAN_CODE US_SSN US_DRIVER_LICENSE""",
    "meddocan/dev": """CALLE CORREO_ELECTRONICO NUMERO_TELEFONO NUMERO_FAX ID_SUJETO_ASISTENCIA
        ID_ASEGURAMIENTO ID_CONTACTO_ASISTENCIAL ID_TITULACION_PERSONAL_SANITARIO""",
    "eds-pseudo/dev": "ADRESSE ADDRESSE ZIP TEL MAIL DATE_NAISSANCE SECU IPP NDA",
    "sgd/dev": "ADDRESS PHONE",
    "multidogo/dev": "ADDRESS ZIP PHONE CARD SSN ACCOUNT USERNAME PASSWORD",
    "tau-bench-chats/dev": "USER_ID CARD_LAST4 ZIP DOB EMAIL ADDRESS PAYMENT_ID",
    "capid/dev": "CODE",
    "crosswoz/dev": "PHONE ADDRESS",
}


def read_rows(path: Path, most_words: float) -> list[dict]:
    """Return rows from all over the file, of about ``most_words`` together."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    for row in rows:
        row.setdefault("entities", [list(span.values()) for span in row.get("spans", ())])
    words = sum(len(re.findall(r"[一-鿿]|[^\s一-鿿]+", row["text"])) for row in rows)
    return rows[:: 1 + int(words / most_words)]


def judge(rows: list[dict], labels: list[str], find: Callable) -> Iterator[tuple[str, str]]:
    """Yield "whole" or "leaked" for each identifier, and "spared" or "lost" for each other word."""
    for row, spans in zip(rows, find([row["text"] for row in rows]), strict=True):
        text = row["text"]
        covered = {at for span in spans for at in range(span.start, span.end)}
        labelled = {at for start, end, _ in row["entities"] for at in range(start, end)}
        left = "".join(["#" if at in covered else letter for at, letter in enumerate(text)])
        for start, end, label in row["entities"]:
            if label in labels:
                is_whole = all(at in covered for at in range(start, end) if text[at].isalnum())
                yield ("whole", "") if is_whole else ("leaked", _show(text, left, start, end))
        for word in re.finditer(r"\w+", text):
            if labelled.isdisjoint(range(*word.span())):
                is_spared = covered.isdisjoint(range(*word.span()))
                yield ("spared", "") if is_spared else ("lost", _show(text, left, *word.span()))


def _show(text: str, left: str, start: int, end: int) -> str:
    before, after = left[max(0, start - 40) : start], left[end : end + 25]
    return repr(f"{before}⟦{text[start:end]} → {left[start:end]}⟧{after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="read the development sets")
    parser.add_argument("--mistakes", action="store_true", help="list them too")
    parser.add_argument("--detector", default="balanced", help="or the peer, privacy-filter")
    parser.add_argument("--words", type=float, default=1e9, help="sample so many of each set")
    arguments = parser.parse_args()
    is_peer = arguments.detector == "privacy-filter"
    find = (
        privacy_filter()
        if is_peer
        else Scanner.of(detector=arguments.detector).finder.find_in_texts
    )
    print("| Set | Identifiers | Covered whole | Other words spared |\n|---|---|---|---|")
    for name, labels in (TUNING if arguments.tuning else UNSEEN).items():
        rows = read_rows(arguments.data / f"{name}.jsonl.gz", arguments.words)
        verdicts = list(judge(rows, labels.split(), find))
        n = Counter(verdict for verdict, _ in verdicts)
        total, spared = n["whole"] + n["leaked"], n["spared"] / (n["spared"] + n["lost"])
        whole = f"{n['whole'] / total:.3f}" if total else ""
        print(f"| {name} | {total:,} | {whole} | {spared:.3f} |", flush=True)
        for verdict, context in verdicts if arguments.mistakes else ():
            if context:
                print(verdict, context)


if __name__ == "__main__":
    main()
