"""The review page in a real browser, from the run that writes it to the run that it corrects."""

import json
import math
import re
from hashlib import sha256

import pytest
from scipy.stats import binomtest

import fairveil

KEY = "a key for the page tests"
HOSTILE = (
    "</script></textarea></style><x-evil onclick=alert(1)>\"'><img src=x onerror=alert(1)>"
    "<svg/onload=alert(1)>{{ 7*7 }} <!-- \u202e"
)
NOTE = "😀 Maria Okafor told the gazebo to quote blue-chair, as Peter Lamp did."


@pytest.fixture
def review(browser_page, tmp_path):
    """De-identify rows, and open their review. Any complaint of the browser fails the test."""
    complaints = []
    browser_page.on("console", lambda message: complaints.append(message.text))
    browser_page.on("pageerror", lambda error: complaints.append(str(error)))
    browser_page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))

    def run(rows, *, review_minutes=15, **options):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        job = fairveil.Deidentifier(detector="fast", key=KEY, strategy="token", **options)
        page = tmp_path / "review.html"
        job.file(
            tmp_path / "in.jsonl",
            tmp_path / "out.jsonl",
            review=page,
            review_minutes=review_minutes,
        )
        browser_page.goto(page.as_uri())
        return browser_page

    yield run
    assert complaints == []


def word(page, passage, text):
    return page.locator("article").nth(passage).locator(".passage").get_by_text(text, exact=True)


def saved(page, button, path):
    with page.expect_download() as download:
        page.locator(button).click()
    download.value.save_as(path)
    return path


def test_marks_outlive_a_reload_and_mend_the_whole_input(review, tmp_path):
    rows = [{"text": NOTE, "desk": f"Window {row % 3}"} for row in range(400)]
    page = review(rows)
    assert (tmp_path / "out.jsonl").read_text("utf-8").count("gazebo") == 400
    assert "Lamp" not in (tmp_path / "out.jsonl").read_text("utf-8")
    assert page.locator("article").count() < 400
    word(page, 0, "gazebo").click()
    word(page, 0, "blue-chair").click()
    page.locator("article select").nth(1).select_option("secret")
    page.locator(".found", has_text="Lamp").first.click()
    page.locator("select[name=desk]").select_option("drop")
    page.reload()
    assert "lacks 4 corrections" in page.locator("#pending").inner_text()
    corrections = saved(page, "#download", tmp_path / "corrections.json")

    page = review(rows, corrections=corrections)
    mended = {
        tuple(json.loads(line).values())
        for line in (tmp_path / "out.jsonl").read_bytes().splitlines()
    }
    assert mended == {("😀 ENTNAME told the ENTNAME to quote ENTSECRET, as Peter Lamp did.", "")}
    assert "misses 2, false alarms 1, columns 1" in page.locator("#sign").inner_text()
    assert page.locator("#rate").inner_text() == "Not measured."

    result = fairveil.evaluate_detector(corrections, detector="fast")
    assert [miss.word for miss in result.misses] == ["gazebo"]
    assert (result.name_words, result.false_alarms) == (3, 2)
    assert [miss.word for miss in result.kinds["secret"].misses] == ["blue", "chair"]

    # The next file holds the earlier corrections, less those that the reader now reverses.
    page.locator(".found", has_text="gazebo").first.click()
    second = json.loads(saved(page, "#download", tmp_path / "second.json").read_text("utf-8"))
    assert second["misses"] == {"blue-chair": "secret"}
    assert second["false_alarms"] == ["Peter Lamp", "gazebo"]
    assert second["columns"] == {"desk": "drop"}


def test_a_review_needs_no_mouse(review, tmp_path):
    page = review([{"text": "the old gazebo hid Maria Okafor\nand left at once."}] * 2)
    page.locator(".passage").first.focus()
    for key in ["Home", "ArrowRight", "Space", "ArrowRight", "Enter", "Home", "ArrowDown"]:
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.textContent") == "and"
    for key in "nn":
        page.keyboard.press(key)
    assert "1 of the 2 rows read. Every row was read" in page.locator("#interval").inner_text()
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    download.value.save_as(tmp_path / "c.json")
    assert json.loads((tmp_path / "c.json").read_bytes())["misses"] == {"old gazebo": "person"}


def test_markup_stays_text_and_the_warning_comes_first(review, tmp_path):
    earlier = {"format_version": 1, "misses": {HOSTILE: "other"}, "false_alarms": [HOSTILE * 2]}
    (tmp_path / "c.json").write_text(json.dumps(earlier))
    # The decoders show real tags as their text, so these are escaped once more.
    escaped = HOSTILE.replace("<", "&lt;").replace("1", "2")
    page = review(
        [{HOSTILE: f"Maria Okafor wrote {escaped}", "<img>": "two words"}],
        corrections=tmp_path / "c.json",
    )
    assert page.locator("body").inner_text().startswith("This page holds personal data.")
    assert page.locator("img, svg, x-evil, [onclick], [onerror], [src]").count() == 0
    assert page.locator("script").count() == 1
    for place in ("article dt", "article dd"):
        assert "<x-evil onclick=alert(" in page.locator(place).first.text_content()
    assert "<img>" in page.locator("#columns").text_content()
    assert "\u202e" not in page.locator("body").inner_text()
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    again = json.loads(saved(page, "#download", tmp_path / "again.json").read_text("utf-8"))
    assert again["misses"] == earlier["misses"]


def test_the_rate_comes_from_the_random_rows_read_with_an_exact_interval(review):
    page = review([{"text": "Ask Maria Okafor about the gazebo today."}] * 500)
    assert page.locator("#rate").inner_text() == "Not measured."
    for passage in range(1, 8):
        page.locator("input.read").nth(passage).check()
    assert "passed over" in page.locator("#skipped").inner_text()
    # Two misses in one row make one leak, and a row with a miss has been read.
    word(page, 0, "gazebo").click()
    word(page, 0, "Ask").click()
    page.locator("input.otherwise").nth(3).check()
    for box in page.locator("#doubtful input").all():
        box.check()
    assert page.locator("#skipped").inner_text() == ""
    assert page.locator("#rate").inner_text() == "25.0% of rows leak."
    expected = "Misses in 2 of the 8 rows read. 95% interval: 3.1% to 65.1%."
    assert page.locator("#interval").inner_text() == expected
    assert "up to 326 of 500 rows" in page.locator("#reach").inner_text()
    for leaks, read in [(0, 2), (0, 200), (7, 200), (199, 200), (200, 200)]:
        low, high = binomtest(leaks, read).proportion_ci(method="exact")
        ends = f"{math.floor(1000 * low) / 10}% to {math.ceil(1000 * high - 1e-6) / 10}%"
        assert ends in page.evaluate(f"describe({leaks}, {read}).interval")
    page.reload()
    assert page.locator("#interval").inner_text() == expected


def test_the_page_to_sign_has_the_record_on_one_sheet_and_no_data(review, tmp_path):
    rows = [{"age": 30 + row % 7, "sex": "FM"[row % 2], "text": NOTE} for row in range(20)]
    page = review(rows, deny=["Lindgren"])
    word(page, 0, "gazebo").click()
    record = saved(page, "#save-page", tmp_path / "sign-off.html").read_text("utf-8")
    page.emulate_media(media="print")
    for text in (record, page.locator("body").inner_text()):
        assert not re.search("(?i)okafor|gazebo|chair|lindgren", text)
        assert "100.0% of rows leak" in text
        assert "On age, sex: 40.0% of rows are unique" in text
        assert re.search("like an identifier:(</b> <bdi>| )age", text)
        assert "Signature" in text
        for name in ("in.jsonl", "out.jsonl"):
            assert sha256((tmp_path / name).read_bytes()).hexdigest() in text
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1


@pytest.mark.parametrize("minutes", [15, 45])
def test_the_page_takes_the_time_asked_for(review, minutes):
    page = review(
        [{"text": "We think that Maria Okafor will come. " * 50}] * 40, review_minutes=minutes
    )
    assert 130 * minutes < len(page.locator("body").inner_text().split()) < 230 * minutes
    page.locator("input.read").first.check()
    assert page.locator("#rate").inner_text() == "0.0% of passages leak."
    assert "up to 40 of 40 rows may leak" in page.locator("#reach").inner_text()


def test_an_empty_run_gives_a_page_that_claims_nothing(review):
    page = review([])
    assert page.locator("#rate").inner_text() == "Not measured."
    assert "nothing to sample" in page.locator("#sample").inner_text()
