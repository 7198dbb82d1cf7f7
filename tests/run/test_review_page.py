import math
from collections import Counter

import pytest
from scipy.stats import binomtest

import fairveil
from fairveil.io.storage.lines import read_lines
from fairveil.keys import Key
from fairveil.run.review import Review
from fairveil.run.review.page import review_page
from fairveil.run.summary import Tally
from fairveil.text.document import Segment
from fairveil.text.spans import Edit, Span

HOSTILE = (
    "</script></textarea></style><x-evil onclick=alert(1)>\"'><img src=x onerror=alert(1)>"
    "<svg/onload=alert(1)>{{ 7*7 }} &lt;b&gt; <!-- \u202e \0 \ud800"
)


@pytest.fixture
def show(browser_page, tmp_path):
    """Open the review of rows in which the first word was replaced. Any complaint fails."""
    complaints = []
    browser_page.on("console", lambda message: complaints.append(message.text))
    browser_page.on("pageerror", lambda error: complaints.append(str(error)))
    browser_page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))

    def open_page(texts, *, column="text", file="", stand_in="Imogen", kind="person"):
        review = Review(Key(b"a key for the page tests"))
        for row, text in enumerate(texts):
            end = text.index(" ")
            spans, edits = [Span(0, end, kind, 0.5)], [Edit(0, end, stand_in)]
            review.add([Segment(column, text)], [spans], [edits], row=row, file=file)
        path = tmp_path / "review.html"
        path.write_text(
            review_page(review, Tally(rows=len(texts), kinds=Counter([kind])).summary(1)),
            encoding="utf-8",
        )
        browser_page.goto(path.as_uri())
        return browser_page

    yield open_page
    assert complaints == []


def word(page, passage, text):
    return page.locator("article").nth(passage).locator(".after").get_by_text(text, exact=True)


def test_hostile_text_stays_text_and_the_warning_comes_first(show):
    page = show(
        [f"Okafor {HOSTILE} okafor"], column=HOSTILE, file=HOSTILE, stand_in=HOSTILE, kind=HOSTILE
    )
    assert page.locator("body").inner_text().startswith("This page holds personal data.")
    assert page.locator("img, svg, x-evil, b, [onclick], [onerror], [src]").count() == 0
    assert page.locator("script").count() == 1
    for place in ("article h3", "article h4", ".facts"):
        assert HOSTILE[:100] in page.locator(place).first.text_content()
    for place in (".before", ".after ins", "#doubts .quote"):
        assert "<x-evil onclick=alert(1)>" in page.locator(place).first.text_content()
    assert not {"\u202e", "\0"} & set(page.content())
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_the_rate_is_over_the_rows_read_with_an_exact_interval(show):
    page = show(["Okafor met Nakamura today."] * 500)
    assert page.locator("#rate").inner_text() == "Not measured yet"
    for passage in range(1, 8):
        page.locator("article input").nth(passage).check()
    assert page.locator("#skipped").is_visible()
    # Two misses in one row make one leak, and a row with a miss has been read.
    for passage, text in [(0, "Nakamura"), (0, "today"), (3, "Nakamura")]:
        word(page, passage, text).click()
    assert page.locator("#skipped").is_hidden()
    assert page.locator("#rate").inner_text() == "25.0% of rows leak"
    expected = "Misses in 2 of the 8 rows read. 95% interval: 3.1% to 65.1%."
    assert page.locator("#interval").inner_text() == expected
    assert "up to 326 of 500 rows" in page.locator("#reach").inner_text()

    for leaks, read in [(0, 2), (0, 200), (7, 200), (199, 200), (200, 200)]:
        low, high = binomtest(leaks, read).proportion_ci(method="exact")
        ends = f"{math.floor(1000 * low) / 10}% to {math.ceil(1000 * high - 1e-6) / 10}%"
        assert ends in page.evaluate(f"describe({leaks}, {read}).interval")

    page.reload()
    assert page.locator("#interval").inner_text() == expected
    word(page, 3, "Nakamura").click()
    assert page.locator("#rate").inner_text() == "12.5% of rows leak"


def test_misses_marked_by_keyboard_make_a_deny_list_that_mends_them(show, tmp_path):
    text = "Okafor saw zoé blorp, then wix.quux\nand Mr blorp and okafor."
    page = show([text])
    page.locator(".after").focus()
    for key in ["Home", *["ArrowRight"] * 2, "Space", "ArrowRight", "Enter", *["ArrowRight"] * 2]:
        page.keyboard.press(key)
    for key in ["Space", "ArrowRight", "Space", "ArrowDown"]:
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.textContent") == "okafor"
    page.locator("#leftovers input").check()
    assert "Every row was read" in page.locator("#interval").inner_text()
    with page.expect_download() as download:
        page.locator("#download").click()
    download.value.save_as(tmp_path / "deny.txt")
    assert (tmp_path / "deny.txt").read_text("utf-8") == "zoé blorp\nwix.quux\nokafor\n"

    deny = read_lines(tmp_path / "deny.txt")
    mended = fairveil.deidentify(text, detector="fast", strategy="token", deny=deny)
    assert not any(name in mended.lower() for name in ("zoé", "blorp", "quux", "okafor"))

    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert "100.0% of rows leak" in printed
    assert "Signature" in printed
    assert "okafor" not in printed.lower()
    assert page.locator("#deny").is_hidden()


def test_a_huge_row_is_sampled_in_parts_and_the_page_says_so(show):
    page = show(["Okafor " + "antidisestablishmentarianism" * 50_000, "Okafor wrote."])
    assert page.locator("article").count() == 200
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator("article input").first.check()
    assert page.locator("#rate").inner_text() == "0.0% of passages leak"
    assert "up to 2 of 2 rows may leak" in page.locator("#reach").inner_text()


def test_an_empty_run_gives_a_page_that_claims_nothing(show):
    page = show([])
    assert page.locator("#rate").inner_text() == "Not measured yet"
    assert "nothing to sample" in page.locator("#sample").inner_text()
