"""Write what a release stores into tests/released/VERSION, for test_stored.py to open ever after.

Run it once, as a release is made: python tests/released/store.py 0.3.0
"""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import fairveil

HERE = Path(__file__).resolve().parent
KEY = "the key of the stored files"
FAST = {"key": KEY, "detector": "fast"}
NAMES = {
    "en": ["Maria Okafor", "Whitlock", "Daniel", "J. R. McAllister-Obi", "VOSS, Tom"],
    "fr": ["Hélène Lefèvre", "Jean-Luc Ferrand"],
    "de": ["Jürgen Brandt", "Anke von Müller"],
    "es": ["Lucía Fernández Ortega", "José María Aznar"],
    "it": ["Giulia De Santis", "Marco Bianchi"],
    "nl": ["Joost van der Meulen", "Femke de Vries"],
    "pt": ["João da Silva", "Inês Carvalho"],
    "ru": ["Вера Петровна Смирнова", "Ивану Кузнецову"],
    "zh": ["王小明", "欧阳娜"],
}
VALUES = {
    "email": ["maria.okafor@bank.fr", "info42@posteo.net"],
    "phone": ["+44 7911 284736", "(415) 628-3907", "+49 30 901820"],
    "iban": ["GB82 WEST 1234 5698 7654 32"],
    "card": ["4111 1111 1111 1111", "**** 4821"],
    "national_id": ["536-90-4399", "12345678Z"],
    "address": ["221 Baker Street, London NW1 6XE", "12 rue des Lilas, 75011 Paris"],
    "birth_date": ["14 March 1987", "1975-08-21", "08/01/1977"],
    "account": ["44712345", "CL-0098-A"],
    "secret": ["Fennel!7731"],
    "username": ["mokafor", "blue_heron77"],
    "ip": ["84.112.9.201", "2a02:8108:1c0::7"],
    "url": ["https://bank.fr/people/4711?tab=a"],
    "handle": ["@mokafor"],
    "date": ["3 March 2021", "2021-06-07"],
    "place": ["Leeds", "Lake Geneva"],
    "organisation": ["Harwood Bank"],
}
TRAINING = {"professions": "jobs.txt", "corpus": "corpus.txt", "audit": False, "steps": 4}
TRAINING |= {"batch_size": 4, "learning_rate": 0.01, "max_length": 16, "checkpoint_every": 2}
STUDY = """format_version = 2
seeds = 2
detector = "fast"
strategies = ["token"]
augment = "gender"
margin = 0.05
tasks = [{ train = "rows.csv", label = "topic" }]
"""


class WholeText:
    """Takes each text for one value, so that no model decides what is replaced."""

    def __init__(self, kind):
        self.kinds = (kind,)

    def find(self, texts):
        return [[fairveil.Span(0, len(text), self.kinds[0])] for text in texts]


def stand_ins(kind, locale, values):
    options = {"kinds": kind, "locale": locale, "scope": "dataset", "threshold": 1 - 1e-12}
    return fairveil.deidentify(values, recognizers=[WholeText(kind)], **FAST, **options)


def stop_at(done):
    def stop(progress):
        if progress.done >= done:
            raise KeyboardInterrupt

    return stop


def write_json(name, value):
    Path(name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", "utf-8")


def store_stand_ins():
    asked = [("person", locale, names) for locale, names in NAMES.items()]
    asked += [(kind, "en", values) for kind, values in VALUES.items()]
    found = {f"{k} {at}": dict(zip(v, stand_ins(k, at, v), strict=True)) for k, at, v in asked}
    write_json("stand_ins.json", found)


def store_vaults(runs):
    """Keep each output, its vault, and what the release itself restored."""
    for folder in ("safe", "vaults", "restored"):
        Path(folder).mkdir()
    for source, options in runs:
        safe, vault = Path("safe", source.name), Path("vaults", f"{source.name}.vault")
        fairveil.Deidentifier(**FAST, **options).file(source, safe, vault=vault)
        fairveil.restore_file(safe, Path("restored", source.name), vault=vault, key=KEY)


def store_run():
    job = fairveil.Deidentifier(**FAST)
    Path("long.jsonl").write_text('{"text": "Ask Maria Okafor about the router."}\n' * 150)
    job.file("long.jsonl", "whole.jsonl", manifest="manifest.json")
    Path("whole.jsonl").unlink()
    with suppress(KeyboardInterrupt):
        job.file("long.jsonl", "out.jsonl", on_progress=stop_at(1))


def store_conversations():
    turns = {}
    for strategy in ("pseudonym", "linked"):
        chat = fairveil.Deidentifier(**FAST, strategy=strategy).conversation()
        texts = ["I am Maria Okafor, born on 14 March 1987.", "Mail tom.voss@bank.fr for Tom Voss."]
        turns[strategy] = {text: chat.deidentify(text) for text in texts}
        Path(f"{strategy}.conversation").write_bytes(chat.save())
    write_json("conversations.json", turns)


def store_models():
    """The tiny model and its corpus are those of tests/fairness/debias/v1."""
    tiny = HERE.parent / "fairness/debias/v1"
    shutil.copytree(tiny / "model", "model")
    for name in ("jobs.txt", "corpus.txt"):
        shutil.copy(tiny / name, name)
    for method in ("geep", "sppa"):
        with suppress(KeyboardInterrupt):
            fairveil.debias_model(
                "model", method, method=method, on_progress=stop_at(3), **TRAINING
            )
    fairveil.debias_model("model", "debiased", method="geep", **TRAINING)
    options = {"probes": ["pronoun"], "professions": "jobs.txt"}
    write_json("audit.json", fairveil.audit_models(["model", "debiased"], **options))
    begin_experiment()


def begin_experiment():
    """Run GEEP's experiment up to its first training, and return the notices."""
    notices = []

    def hear(notice):
        notices.append(notice)
        if notice.startswith("Debiasing"):
            raise KeyboardInterrupt

    options = {"model": "model", "professions": "jobs.txt", "reduced": True}
    with suppress(KeyboardInterrupt):
        fairveil.run_geep("corpus.txt", "experiment", on_notice=hear, **options)
    return notices


def store_study():
    Path("study").mkdir()
    shutil.copy(HERE.parent / "study/v1/rows.csv", "study")
    Path("study/study.toml").write_text(STUDY)
    fairveil.run_study("study/study.toml", "study/out")
    Path("study/out/report.html").unlink()


if __name__ == "__main__":
    (HERE / sys.argv[1]).mkdir()
    os.chdir(HERE / sys.argv[1])
    cases = HERE.parent / "cases/files"
    store_vaults(
        [
            *((path, {}) for path in sorted((HERE / "inputs").iterdir())),
            *((cases / name, {}) for name in ("meeting.vtt", "form.csv", "html_table.eml")),
            (cases / "chat_rows.csv", {"group": "conversation_id", "strategy": "mask"}),
        ]
    )
    store_stand_ins()
    store_run()
    store_conversations()
    store_models()
    store_study()
