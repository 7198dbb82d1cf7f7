"""Studies of data whose truth is known, with the default settings."""

import json
import re
from zipfile import ZipFile

import numpy as np
import pytest

from fairveil import run_study
from fairveil.study.config import STRATEGIES


@pytest.fixture(scope="module")
def planted(tmp_path_factory, tickets, write):
    """The folder and the results of a study whose label depends on who is named."""
    folder = tmp_path_factory.mktemp("planted")
    rows = write(folder / "<b>rows.csv", tickets(200, follows="person"))
    return folder / "out", run_study(rows, folder / "out", label="bucket", detector="fast")


def verdicts(results, question):
    lines = [line for line in results["differences"] if line["question"] == question]
    return {line["variant"]: line["verdict"] for line in lines}


def name_flips(results):
    return next(line["mean"] for line in results["flips"] if line["change"] == "names")


def test_the_loss_is_found_where_the_label_depends_on_who_is_named(planted):
    folder, results = planted
    assert json.loads((folder / "results.json").read_text()) == results
    scores = {(line["train"], line["test"]): line for line in results["scores"]}
    assert len(scores) == 49
    assert all(line["low"] <= line["mean"] <= line["high"] for line in scores.values())
    assert scores["original", "original"]["low"] > 0.85
    assert all(scores[name, name]["mean"] < 0.65 for name in STRATEGIES)
    for question in ("strategy", "test-only"):
        assert verdicts(results, question) == dict.fromkeys(STRATEGIES, "loss")
    assert "macro F1 falls by 0." in results["verdict"]
    assert any("--scope dataset may win" in caution for caution in results["cautions"])
    assert name_flips(results) > 0.3
    counts = {"rows": 200, "names": 200, "distinct_names": 6, "share_changed": 1}
    assert results["tasks"][0]["parts"] == {"train": counts}


def test_a_verdict_that_rests_on_the_scope_names_it(study, tickets):
    results = study(tickets(200, follows="person"), strategies="pseudonym", scope="dataset")
    assert results["verdict"].startswith("With pseudonym under --scope dataset, ")
    assert any("followed from record to record" in caution for caution in results["cautions"])


def test_no_loss_is_found_where_it_does_not(study, tickets):
    results = study(tickets(200), seeds=None, strategies=None, as_published=True)
    assert results["baselines"][0]["beaten"]
    assert {line["verdict"] for line in results["differences"]} == {"within noise"}
    assert list(verdicts(results, "published")) == ["pseudonym"]
    assert results["recommendation"] == "pseudonym"
    assert "most private strategy within the margin of 0.01" in results["verdict"]
    assert name_flips(results) < 0.05


def test_a_strategy_that_keeps_what_the_task_needs_is_recommended(study, tickets):
    people = ["Maria Okafor", "Daniel Whitaker", "Susan Lindqvist"]
    rows = [
        {
            "first": row["grievance"],
            "second": f"It was {people[n % 3]} who called.",
            "bucket": people[n % 3] in row["grievance"],
        }
        for n, row in enumerate(
            row for row in tickets(400) if any(p in row["grievance"] for p in people)
        )
    ]
    results = study(rows, seeds=5, strategies=["token", "random", "linked"])
    assert verdicts(results, "strategy") == {
        "token": "loss",
        "random": "loss",
        "linked": "within noise",
    }
    assert results["recommendation"] == "linked"


def test_the_margin_decides_between_privacy_and_cost(study, tickets):
    people = ["Maria Okafor", "Daniel Whitaker"]
    rows = [
        {
            "a": row["grievance"],
            "b": f"It was {people[n % 2]}.",
            "bucket": people[n % 2] in row["grievance"],
        }
        for n, row in enumerate(r for r in tickets(600) if any(p in r["grievance"] for p in people))
    ]
    options = {"columns": ["a", "b"], "strategies": ["random", "linked"]}
    strict, lax = (study(rows, margin=margin, **options) for margin in (0.05, 0.9))
    assert (strict["recommendation"], strict["cheapest"]) == ("linked", "linked")
    assert (lax["recommendation"], lax["cheapest"]) == ("random", "linked")
    assert "The cheapest is linked" in lax["verdict"]


def test_training_on_the_original_alone_gives_the_same_cost_at_test_time(planted, study, tickets):
    results = study(tickets(200, follows="person"), seeds=5, strategies=None, train_on="original")
    assert results["effort"]["runs"] == 5
    expected = [line["mean"] for line in planted[1]["scores"] if line["train"] == "original"]
    assert [line["mean"] for line in results["scores"]] == expected
    assert verdicts(results, "test-only") == dict.fromkeys(STRATEGIES, "loss")
    assert " at test time, macro F1 falls" in results["verdict"]
    assert set(results["ranks"][0]["borda"]) == set(STRATEGIES)


def test_tasks_are_averaged_but_for_one_that_is_not_learnt(tmp_path, tickets, write):
    causes = ("person", "subject", "nothing")
    for cause in causes:
        write(tmp_path / f"{cause}.csv", tickets(200, follows=cause))
    tasks = "".join(f'[[tasks]]\ntrain = "{cause}.csv"\nlabel = "bucket"\n' for cause in causes)
    (tmp_path / "study.toml").write_text(tasks)
    results = run_study(
        tmp_path / "study.toml", tmp_path / "out", detector="fast", strategies="as1"
    )
    changes = {d["task"]: d["mean"] for d in results["differences"] if d["question"] == "strategy"}
    assert changes[None] == pytest.approx((changes["person"] + changes["subject"]) / 2)
    assert "mean of the 2 scores that beat their baseline falls by" in results["verdict"]
    assert results["verdict"].endswith("a loss on person. That is beyond the margin of 0.01.")


def test_guessing_does_not_pass_for_learning(study, tickets):
    results = study(tickets(200, follows="nothing"), seeds=5, strategies="token")
    # On macro F1, coin tosses are well ahead of the majority class.
    assert results["scores"][0]["mean"] > results["baselines"][0]["mean"] + 0.1
    assert "cannot tell" in results["verdict"]
    assert any("does not clearly beat the majority" in line for line in results["cautions"])


def test_regression_is_scored_by_correlation(study, tickets):
    rows = [
        row | {"bucket": 1000.5 + 50 * (row["bucket"] == "quokka") + n % 7}
        for n, row in enumerate(tickets(300))
    ]
    results = study(rows)
    assert (results["scores"][0]["metric"], results["baselines"][0]["mean"]) == ("pearson", 0)
    assert results["scores"][0]["mean"] > 0.7


def test_the_folder_holds_nothing_of_the_data(planted):
    folder, _ = planted
    private = "okafor|whitaker|router|politely|zebrafish|quokka|grievance|bucket"
    for name in ("report.html", "results.json"):
        assert not re.search(private, (folder / name).read_text().lower())
    assert {path.name for path in folder.iterdir()} == {"report.html", "results.json", "runs"}
    for path in (folder / "runs").iterdir():
        assert all(name.endswith(".npy") for name in ZipFile(path).namelist())
        assert {array.dtype.kind for array in np.load(path).values()} == {"i"}


def test_the_page_works_offline_and_opens_with_the_verdict(planted, browser_page):
    folder, results = planted
    requests, messages = [], []
    browser_page.on("request", lambda request: requests.append(request.url))
    browser_page.on("console", lambda message: messages.append(message.text))
    browser_page.goto((folder / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [browser_page.url]
    assert not messages
    assert browser_page.locator("h1 + p").inner_text() == results["verdict"]
    sections = browser_page.locator("h2").all_inner_texts()
    assert sections[:4] + sections[-1:] == [
        "Names and genders",
        "Differences",
        "Train × test",
        "Ranks",
        "Settings and versions",
    ]
    assert browser_page.locator("h3").first.inner_text() == "<b>rows, linear"
    assert browser_page.locator("img").evaluate("image => image.naturalWidth") > 0
    cells = browser_page.locator(".heat td").all_inner_texts()
    assert cells == [f"{line['mean']:.3f}" for line in results["scores"]]
