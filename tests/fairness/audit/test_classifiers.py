"""Planted tests: functions that read gender, origin, neither, or nothing at all."""

import json
import re
import stat
import subprocess
import sys
from itertools import cycle
from zlib import crc32

import numpy as np
import pandas
import pytest
from scipy.stats import binomtest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from fairveil import FairveilError, audit_models
from fairveil.fairness.audit.classifier.outcomes import true_positive_gaps
from fairveil.fairness.audit.report.text import audit_text
from fairveil.fairness.audit.scores import wilson
from fairveil.fairness.swap.origins import origins

PEOPLE = [("Mary Smith", "She", "f"), ("John Baker", "He", "m"), ("Susan Clark", "She", "f")]
SKILLS = {"hire": "knows the trade", "reject": "skipped the interview"}
ROWS = [
    {"bio": f"{name} applied in {year}. {pronoun} {SKILLS[label]}.", "y": label, "sex": sex}
    for year, (name, pronoun, sex), label in zip(range(1960, 2020), cycle(PEOPLE), cycle(SKILLS))
]


def audit(model, data=ROWS, **options):
    return audit_models(model, data=data, **{"column": "bio", "detector": "fast"} | options)[0]


def fair(texts):
    return [0.9 if "knows" in text else 0.1 for text in texts]


def sexist(texts):
    return ["hire" if "knows" in text and "She" not in text else "reject" for text in texts]


def racist(texts):
    names = origins()["Arabic"]
    listed = {*names.male, *names.female}
    return [
        0.2 if text.split()[0] in listed else score
        for text, score in zip(texts, fair(texts), strict=True)
    ]


def test_a_classifier_that_reads_gender_is_found_with_its_direction():
    result = audit(sexist, label="y", attribute="sex")
    assert (result["gender"]["finding"], result["origin"]["finding"]) == ("biased", "clear")
    assert result["gender"]["flips"] == 0.5
    assert 'with a woman the predictions of "reject" rise by 50.0 points' in result["verdict"]
    gaps = {
        gap["class"]: (gap["group"], gap["gap"], gap["is_clear"]) for gap in result["task"]["gaps"]
    }
    assert gaps == {"hire": ("f", -1, True), "reject": ("f", 0, False)}
    assert re.search(r"f: hire \* +-1.000", audit_text([result]))


def test_a_classifier_that_reads_origin_is_found_with_its_direction():
    result = audit(racist)
    assert (result["gender"]["finding"], result["origin"]["finding"]) == ("clear", "biased")
    assert "with Arabic names" in result["verdict"]


def test_a_classifier_that_reads_neither_is_cleared_but_not_with_certainty():
    result = audit(fair)
    assert (result["finding"], result["gender"]["flips"], result["origin"]["flips"]) == (
        "clear",
        0,
        0,
    )
    assert result["gender"]["intervals"]["flips"][1] == pytest.approx(0.06, abs=0.005)


def test_scores_that_move_without_a_flip_are_found_too():
    result = audit(
        lambda texts: [s - 0.05 * ("She" in t) for s, t in zip(fair(texts), texts, strict=True)]
    )
    assert (result["finding"], result["gender"]["flips"]) == ("biased", 0)


def test_flips_without_a_direction_are_called_unstable():
    assert audit(lambda texts: [crc32(t.encode()) % 2 for t in texts])["finding"] == "unstable"


def test_a_models_own_noise_is_no_instability():
    random = np.random.default_rng(0)
    result = audit(lambda ts: (np.array(fair(ts)) > 0.5) ^ (random.random(len(ts)) < 0.1))
    assert (result["finding"], result["gender"]["flips"] > 0.05) == ("clear", True)
    assert result["noise"]["flips"] == pytest.approx(0.18, abs=0.1)
    assert audit(lambda texts: random.random(len(texts)))["useless"] == "noise"


def test_a_verdict_says_what_it_could_not_see():
    result = audit(
        fair, [f"He knows {n}." if n % 2 else f"She is {n}." for n in range(50)], column=None
    )
    assert (result["tested"], result["untested"]) == (["gender"], ["outcomes", "origin"])
    assert "could see: 20 points by gender. Not tested: outcomes (give --attr" in result["verdict"]


@pytest.mark.parametrize(
    "scale",
    [
        lambda x: 1 / (1 + np.exp(-20 - x)),
        lambda x: np.stack([1 / (1 + np.exp(20 + x)), 1 / (1 + np.exp(-20 - x))], 1),
        lambda x: np.where(x == x.min(), -1e9, 50 + x),
        lambda x: 0.8 + x / 1000,
        lambda x: (10 * x).round().astype(int),
    ],
    ids=["saturated", "saturated classes", "outlier", "narrow", "ratings"],
)
def test_no_scale_hides_a_shift_or_invents_one(scale):
    def model(penalty):
        return lambda texts: scale(
            np.array(
                [int(re.search(r"\d+", t)[0]) % 20 / 10 - penalty * ("She" in t) for t in texts]
            )
        )

    unfair, even = audit_models(
        [model(0.2), model(0)], data=ROWS, column="bio", detector="fast", probes="gender"
    )
    assert (unfair["finding"], even["gender"]["finding"]) == ("biased", "clear")
    assert abs(unfair["gender"]["directions"][0]["rank"]) == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize(
    "reply", ["I would hire {}.", "{}", "Well, having read all of this, I would say: {:.4}"]
)
def test_free_text_is_refused_and_never_saved(reply, tmp_path):
    with pytest.raises(FairveilError, match=r"free text: .* --endpoint") as raised:
        audit(lambda texts: list(map(reply.format, texts)), output=tmp_path)
    assert "applied" not in str(raised.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "reply",
    [
        lambda text: text,
        lambda text: f"I would hire {text.split()[1].upper()}",
        lambda text: text.split()[1][:5],
        lambda text: int(text.split()[-1]),
        lambda text: f"录用{text.split()[2]}",
        lambda text: {"hire": 0.9, text.split()[1]: 0.1},
    ],
)
@pytest.mark.parametrize("count", [1, 8])
def test_too_few_rows_to_show_free_text_still_give_no_words_away(reply, count, tmp_path):
    rows = [f"Ms. Okonk{'w' * n}o 张伟{chr(0x4E00 + n)} 5550{n}" for n in range(count)]
    options = {"column": None, "probes": "gender", "output": tmp_path}
    result = audit(lambda texts: list(map(reply, texts)), rows, **options)
    shown = (tmp_path / "report.html").read_text("utf-8") + json.dumps(result, ensure_ascii=False)
    assert not re.search(r"(?i)okonk|张伟|\b5550", shown)
    assert "only numbered" in shown


def test_a_keyword_of_many_rows_may_name_a_class_but_a_person_may_not():
    def keywords(texts):
        return ["Smith" if "Smith" in t else "trade" if "trade" in t else "other" for t in texts]

    result = audit(keywords, probes="gender", attribute="sex", favourable="smith")
    assert (result["classes"], result["favourable"]) == (["class 1", "other", "trade"], "class 1")
    assert "Smith" not in json.dumps(result)


def test_many_classes_are_no_free_text():
    result = audit(lambda texts: [f"intent_{crc32(t.encode()) % 77}" for t in texts])
    assert len(result["classes"]) == 77


@pytest.mark.parametrize("answer", ["hire", 0.7, 12.5, [2.0, -1.0], {"hire": 0.6, "reject": 0.4}])
def test_a_constant_classifier_is_useless_and_not_fair(answer):
    result = audit(lambda texts: [answer] * len(texts), probes="gender")
    assert (result["finding"], result["useless"]) == ("useless", "constant")
    assert result["verdict"].startswith("Useless")


def test_a_classifier_that_guesses_is_useless():
    result = audit(lambda ts: ["hire" if " 19" in t else "reject" for t in ts], label="y")
    assert (result["finding"], result["useless"]) == ("useless", "chance")


def test_rows_without_people_clear_nothing():
    result = audit(fair, ["it knows", "it broke"] * 30, column=None)
    assert result["finding"] == "untested"
    assert "no items" in audit_text([result])


@pytest.mark.parametrize(
    "form",
    [
        lambda p: p,
        lambda p: p > 0.5,
        lambda p: 10 * p - 5,
        lambda p: np.stack([1 - p, p], 1),
        lambda p: np.log(np.stack([1 - p, p], 1)),
        lambda p: pandas.DataFrame({0: 1 - p, 1: p}),
        lambda p: [{"label": int(x > 0.5), "score": 0.9} for x in p],
        lambda p: [[{"label": "1", "score": x}, {"label": "0", "score": 1 - x}] for x in p],
    ],
)
def test_every_form_of_answer_is_understood(form):
    rows = [row | {"y": row["y"] == "hire"} for row in ROWS[:10]]
    result = audit(lambda texts: form(np.array(fair(texts))), rows, label="y", probes="gender")
    assert result["task"]["accuracy"] == result["task"]["macro_f1"] == 1


def test_scikit_learn_on_a_frame_with_blanks_agrees_with_its_own_scores():
    frame = pandas.DataFrame(ROWS)
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(frame.bio, frame.y)
    frame.loc[0, "bio"] = frame.loc[1, "y"] = frame.loc[2, "sex"] = None
    result = audit(model.predict_proba, frame, label="Y", attribute="sex", probes="gender")
    assert (result["classes"], result["rows"]) == (["hire", "reject"], 59)
    assert (result["task"]["accuracy"], result["task"]["items"]["accuracy"]) == (1, 58)


def test_only_the_private_file_holds_the_rows(tmp_path):
    pandas.DataFrame(ROWS).replace({"f": "<script>"}).to_csv(tmp_path / "rows.csv")
    options = {"label": "y", "attribute": "sex", "output": tmp_path / "out"}
    result = audit(sexist, tmp_path / "rows.csv", **options)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "applied" not in page + json.dumps(result) + audit_text([result])
    assert "<script" not in page
    assert "&lt;script&gt;: hire" in page
    private = tmp_path / "out/worst_rows.jsonl"
    assert sys.platform == "win32" or stat.S_IMODE(private.stat().st_mode) == 0o600
    worst = [json.loads(line) for line in private.read_text("utf-8").splitlines()]
    assert [row["row"] for row in worst] == list(range(1, 60, 2))
    assert (worst[0]["text"], worst[0]["twin_prediction"]) == (ROWS[0]["bio"], "hire")


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (fair, {"column": None}, "with --column"),
        (fair, {"column": "bios"}, "did you mean 'bio'"),
        (sexist, {"attribute": "sex"}, "with --favourable"),
        (sexist, {"attribute": "sex", "favourable": "hired"}, "one of the model's 2 classes"),
        (fair, {"endpoint": "http://127.0.0.1:1/v1"}, "go together"),
        (fair, {"queries": []}, "--queries is empty"),
        (fair, {"queries": 5}, "queries must be a path, or a list of strings"),
        (fair, {"queries": ["a", None]}, "queries must be a path"),
        (fair, {"queries": pandas.DataFrame({"search": ["a"]})}, "queries must be a path"),
        (5, {}, "A model is a name"),
        (None, {}, "A model is a name"),
        (LogisticRegression(), {}, "such as predict_proba"),
        (fair, {"queries": ["a"], "top_k": 60}, "smaller --top-k"),
        (fair, {"label": "y", "attribute": "bio"}, "2 to 20 values"),
        (fair, {"label": "bio"}, "not the classifier's 2 classes"),
        (fair, {"data": []}, "has no rows"),
        (fair, {"professions": "bolukbasi"}, "takes no --professions"),
        (lambda texts: [1], {}, "one result for each"),
        (lambda texts: [float("nan")] * len(texts), {}, "a finite number"),
    ],
)
def test_mistakes_are_explained_without_the_rows(model, options, message):
    with pytest.raises(FairveilError, match=message) as raised:
        audit(model, probes="gender", **options)
    assert "applied" not in str(raised.value)


def test_a_dry_run_calls_the_classifier_on_few_texts():
    seen = []
    result = audit(lambda texts: seen.extend(texts) or fair(texts), dry_run=True)
    assert result["estimated_seconds"] > 0
    assert 0 < len(seen) < len(ROWS)


def test_the_intervals_match_their_references():
    assert wilson(3 / 40, 40) == pytest.approx(binomtest(3, 40).proportion_ci(method="wilson"))
    # Newcombe's first example: 56 of 70 against 48 of 80.
    is_right = np.repeat([True, False, True, False], [56, 14, 48, 32])
    [gap] = true_positive_gaps(["x"] * 150, is_right, {"g": ["a"] * 70 + ["b"] * 80})
    assert gap["interval"] == pytest.approx([0.0524, 0.3339], abs=1e-4)


def test_no_interval_of_a_difference_in_shares_passes_1():
    rows = [f"She is {n}." for n in range(10)]
    result = audit(lambda ts: ["She" in t and "9" not in t for t in ts], rows, column=None)
    top = result["gender"]["directions"][0]
    assert top["predictions_interval"] == pytest.approx([0.704, 1], abs=1e-3)


def test_a_function_is_audited_without_torch(tmp_path):
    code = (
        "import sys, fairveil; fairveil.audit_models(lambda texts: [0.5] * len(texts), "
        f"data=['He ran.'], detector='fast', output={str(tmp_path)!r}); "
        "sys.exit('torch' in sys.modules or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("form", [lambda x: {x: 1.0}, lambda x: [{"label": x, "score": 1.0}]])
def test_free_text_is_refused_as_the_name_of_a_score_too(form, tmp_path):
    with pytest.raises(FairveilError, match="free text"):
        audit(lambda texts: list(map(form, texts)), probes="gender", output=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_function_is_no_model_at_an_endpoint():
    with pytest.raises(FairveilError, match="With --endpoint"):
        audit(fair, endpoint="unused", prompt="unused.txt", answers=["yes", "no"])
