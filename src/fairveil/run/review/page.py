"""A review as one HTML page that needs no other file, and can reach no other."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files

from markupsafe import Markup

from fairveil.run.pages import render
from fairveil.run.review import Review
from fairveil.run.review.passages import PASSAGE_CHARACTERS
from fairveil.run.summary import Summary
from fairveil.text.words import tokenize

LEFTOVERS_SHOWN = 100
# Controls, lone surrogates, and the marks that would show text in another order than it has.
_UNSHOWABLE = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def review_page(review: Review, summary: Summary) -> str:
    script, style = _asset("review.js"), _asset("review.css")
    passages, leftovers = review.sample.sorted(), review.leftovers.likeliest()
    page = render(
        "run/review/review.html",
        _words,
        _number,
        review=review,
        summary=summary,
        passages=passages,
        doubts=review.doubts.sorted(),
        leftovers=leftovers[:LEFTOVERS_SHOWN],
        leftover_count=len(leftovers),
        passage_characters=PASSAGE_CHARACTERS,
        # Marks that a browser saved for one page must never be laid over another's words.
        identity=sha256(ascii((passages, leftovers)).encode()).hexdigest()[:16],
        version=version("fairveil"),
        script=Markup(script),
        style=Markup(style),
        policy=(
            f"default-src 'none'; script-src {_source(script)}; style-src {_source(style)}; "
            "base-uri 'none'; form-action 'none'"
        ),
    )
    return _UNSHOWABLE.sub("\ufffd", page)


def _number(count: int) -> str:
    return f"{count:,}"


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Yield each word that ``--deny`` can match, with what stands before it. The last is empty."""
    tokens, position = tokenize(text), 0
    for form, start, end in zip(tokens.forms, tokens.starts, tokens.ends, strict=True):
        if form[0].isalnum():
            yield text[position:start], form
            position = end
    yield text[position:], ""


def _asset(name: str) -> str:
    return (files("fairveil.run.review") / name).read_text(encoding="utf-8")


def _source(asset: str) -> str:
    return f"'sha256-{b64encode(sha256(asset.encode()).digest()).decode()}'"
