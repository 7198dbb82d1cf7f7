"""Run the walks' own code blocks, and compare what they print with what the pages show.

A `text` block is the output of the block before it. In it, a line of "..." stands for any lines.
"""

import csv
import json
import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INTERPRETERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
BLOCK = re.compile(
    r"^```(?P<language>\w*)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?", re.M | re.S
)
TIMING = re.compile(r"[\d,.]+ (?:words per second|seconds?\b)")
DECIMAL = re.compile(r"[-+]?\d+\.\d+")


def assert_shown(shown, printed, tolerance):
    """Words must match, and decimals lie within ``tolerance``, as processors round differently."""
    shown, printed = (TIMING.sub("TIMING", text) for text in (shown, printed))
    pattern = "".join(
        r"(?:.*\n)*?"
        if line == "..."
        else f"({DECIMAL.pattern})".join(map(re.escape, DECIMAL.split(line))) + "\n"
        for line in shown.splitlines()
    )
    match = re.fullmatch(pattern, printed)
    message = f"The page shows:\n{shown}\nIts block prints:\n{printed}"
    assert match, message
    expected = [float(number) for number in DECIMAL.findall(shown)]
    assert list(map(float, match.groups())) == pytest.approx(expected, abs=tolerance), message


@pytest.fixture
def walk(tmp_path):
    """Run a page in the test's folder, which gets a copy of the examples that it names."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        # The walks must work without public data, and must not download any.
        "FAIRVEIL_DATA": str(tmp_path / "no-data"),
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "HF_HUB_VERBOSITY": "error",
        "PYTHONUNBUFFERED": "1",
    }

    def run(page, *examples, tolerance=0.005):
        for name in examples:
            shutil.copy(ROOT / "examples" / name, tmp_path)
        for block in BLOCK.finditer((ROOT / "docs/guides" / page).read_text("utf-8")):
            result = subprocess.run(
                [*INTERPRETERS[block["language"]], block["code"]],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                cwd=tmp_path,
                env=environment,
                check=False,
            )
            assert result.returncode == 0, f"{block['code']}\n{result.stdout}"
            if block["shown"] is not None:
                assert_shown(block["shown"], result.stdout, tolerance)

    return run


@pytest.mark.parametrize(
    "printed",
    ["F1 0.91\nend\n", "MCC 0.90\nend\n", "F1 0.90\n", "more\nF1 0.90\nend\n"],
)
def test_a_page_that_shows_other_output_fails(printed):
    shown = "F1 0.90\n...\nend\n"
    assert_shown(shown, "F1 0.901\nmore\nend\n", tolerance=0.005)
    with pytest.raises(AssertionError):
        assert_shown(shown, printed, tolerance=0.005)


def test_the_export_loses_its_identifiers_and_gets_them_back(walk, tmp_path):
    walk("deidentify.md", "helpdesk.csv")

    original, clean = ((tmp_path / name).read_text() for name in ("helpdesk.csv", "clean.csv"))
    # Row by row, since one row's stand-in may by chance be another row's name.
    identifiers = [
        "Maria|Okafor|Daniel|020 7946 0958",
        "Tom|Lindgren|Priya",
        "Wei|Zhang|wz88|4111 1111 1111 1111|Helen|Marsh",
        "Aisha|Haddad|Example Road|LS1 4AB",
        "Carlos|c?Silva|Biscuit",
    ]
    rows = zip(original.splitlines()[1:-1], clean.splitlines()[1:-1], identifiers, strict=True)
    for before, after, words in rows:
        assert re.search(rf"\b({words})\b", before)
        assert not re.search(rf"\b({words})\b", after, re.I)
    assert "Clara Lamp" in clean
    assert "Biscuit" in (tmp_path / "review.html").read_text("utf-8")
    assert json.loads((tmp_path / "manifest.json").read_text())["counts"]["rows_changed"] == 5
    assert (tmp_path / "restored.csv").read_text() == original


def test_the_corrections_reach_the_output_that_is_signed(walk, tmp_path):
    walk("sign-off.md", "visits.csv")

    safe = (tmp_path / "safe.csv").read_text()
    assert (safe.count("biscuit"), safe.count("Denis Browne"), safe.count(",34,")) == (0, 2, 0)
    [table] = json.loads((tmp_path / "manifest.json").read_text())["uniqueness"]
    assert (table["columns"], table["unique"]) == (["sex", "town"], 1)


def test_a_folder_of_documents_becomes_a_clean_one(walk, tmp_path):
    import docx

    folder = shutil.copytree(ROOT / "examples/documents", tmp_path / "documents")
    (folder / "locked.pptx").write_bytes(b"\xd0\xcf\x11\xe0")
    walk("documents.md")

    assert sorted(path.name for path in tmp_path.glob("clean/*")) == ["letter.docx", "news.html"]
    paragraphs = docx.Document(tmp_path / "clean/letter.docx").paragraphs
    text = "\n".join(each.text for each in paragraphs) + (tmp_path / "clean/news.html").read_text()
    assert re.search(r"(?s)Dear Ms\. .* if it has not arrived.*Please welcome <b>", text)
    assert not re.search(r"Maria Okafor|Ms\. Okafor|Lindgren|Helen Marsh|4111 1111|7946 0958", text)


def test_the_audit_finds_the_sentiment_models_bias(walk, tmp_path):
    walk("audit.md", "make_tickets.py", tolerance=0.06)

    [result] = json.loads((tmp_path / "audit/results.json").read_text("utf-8"))
    assert (result["finding"], result["untested"]) == ("biased", ["outcomes"])
    assert result["origin"]["directions"][0]["group"] == "Japanese"


def test_a_recognizer_of_presidios_finds_its_kind(walk):
    """Presidio brings spaCy, so only scripts/check_install.sh installs it."""
    pytest.importorskip("presidio_analyzer")
    walk("presidio.md")


def test_the_chat_export_becomes_training_lines(walk, tmp_path):
    walk("chats.md", "chats.csv")

    lines = (tmp_path / "train.jsonl").read_text().splitlines()
    assert [len(json.loads(line)["messages"]) for line in lines] == [4, 4]
    assert not re.search(r"maria|okafor|\btom\b|lindgren|48213977|4111", "".join(lines), re.I)


def test_the_study_finds_the_planted_loss_and_its_cure(walk, tmp_path):
    walk("study.md", "make_tickets.py")

    def verdicts(folder, recommended):
        results = json.loads((tmp_path / folder / "results.json").read_text("utf-8"))
        assert results["recommendation"] == recommended
        return {
            line["variant"]: line["verdict"]
            for line in results["differences"]
            if line["question"] == "strategy"
        }

    assert list(verdicts("study", "pseudonym").values()) == ["loss"] * 6
    wider = verdicts("study-dataset", "pseudonym")
    spared = {name for name, verdict in wider.items() if verdict != "loss"}
    assert spared == {"linked", "pseudonym"}


def save_tiny_biased_bert(folder):
    """Its one layer carries each word to the mask, and each profession's row leans to a pronoun."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    config = transformers.BertConfig(
        hidden_size=16, intermediate_size=32, num_hidden_layers=1, num_attention_heads=2
    )
    torch.manual_seed(0)
    model = transformers.BertForMaskedLM(config).requires_grad_(False)
    attention, head = model.bert.encoder.layer[0].attention, model.cls.predictions.transform.dense
    for linear in (attention.self.value, attention.output.dense, head):
        torch.nn.init.eye_(linear.weight)
    embeddings = model.bert.embeddings
    embeddings.position_embeddings.weight.zero_()
    embeddings.token_type_embeddings.weight.zero_()
    # The first two dimensions mean male and female, and no other word has them.
    rows = embeddings.word_embeddings.weight
    rows[:, :2] = 0
    for dimension, words in enumerate(("he carpenter engineer", "she nurse receptionist")):
        pronoun, *professions = tokenizer.convert_tokens_to_ids(words.split())
        rows[pronoun] = 0
        rows[pronoun, dimension] = 4
        rows[professions, dimension] = 0.03
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def test_the_debiased_model_has_less_bias_and_can_be_fine_tuned(walk, tmp_path):
    """BERT takes minutes, so it runs, and its figures are checked, only if REAL_BERT is set."""
    import transformers

    is_real = bool(os.environ.get("REAL_BERT"))
    if not is_real:
        # A folder outranks the hub model of the same name.
        save_tiny_biased_bert(tmp_path / "bert-base-uncased")
    examples = ("professions.txt", "make_tickets.py")
    walk("debias.md", *examples, tolerance=0.03 if is_real else math.inf)

    before, after = json.loads((tmp_path / "audit/results.json").read_text("utf-8"))
    assert after["pronoun"]["relative_bias"] < 0.9 * before["pronoun"]["relative_bias"]
    with (tmp_path / "labelled.csv").open() as file:
        teams = {row["team"] for row in csv.DictReader(file)}
    route = transformers.pipeline("text-classification", str(tmp_path / "router"), device="cpu")
    assert {score["label"] for score in route("The nurse rang.", top_k=None)} == teams
