"""A review as one HTML page that needs no other file, and can reach no other."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from hashlib import sha256
from importlib.resources import files
from typing import Any

import msgspec
import regex
from markupsafe import Markup

from fairveil.detect.profile import ColumnDecision
from fairveil.kinds import KINDS
from fairveil.run.corrections import FORMAT_VERSION, Corrections
from fairveil.run.pages import render
from fairveil.run.review import DOUBTS, Review
from fairveil.run.review.passages import PASSAGE_CHARACTERS
from fairveil.run.runs import Run

_TITLES = {"text": "Scanned as text", "keep": "Kept", "drop": "Emptied"}
# Controls, lone surrogates, and the marks that would show text in another order than it has.
_UNSHOWABLE = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# What one click marks: a word, an e-mail address or a number, or one character of Chinese.
_WORD = regex.compile(r"(?V1)(\p{Han}|\+?[\w--\p{Han}]+(?:(?:[-.@+]|['’](?!s\b))[\w--\p{Han}]+)*)")


def review_page(
    review: Review, run: Run, manifest: Mapping[str, Any], earlier: Corrections | None
) -> str:
    """``manifest`` fills the page to sign. ``earlier`` corrections are saved with the new ones."""
    script, style = _asset("review.js"), _asset("review.css")
    passages, leftovers = review.to_read(), review.leftovers.likeliest()
    summary = run.summary()
    columns = list(map(_treatment, run.column_kinds(with_undecided=True)))
    # Marks that a browser saved for one page must never be laid over another's words.
    content = passages, leftovers, review.doubts.sorted(), manifest["output"], columns
    page = render(
        "run/review/review.html",
        _words,
        _number,
        review=review,
        passages=passages,
        leftovers=leftovers,
        shown=DOUBTS,
        columns=columns,
        manifest=manifest,
        notices=summary.notices,
        uniqueness=summary.uniqueness,
        passage_characters=PASSAGE_CHARACTERS,
        data={
            "identity": sha256(ascii(content).encode()).hexdigest()[:16],
            "population": review.counts["passages"],
            "rows": review.counts["rows"],
            "kinds": list(dict.fromkeys([*KINDS, *manifest["settings"]["kinds"], "other"])),
            "earlier": msgspec.to_builtins(earlier or Corrections(FORMAT_VERSION)),
        },
        script=Markup(script),
        style=Markup(style),
        policy=(
            f"default-src 'none'; script-src {_source(script)}; style-src {_source(style)}; "
            "base-uri 'none'; form-action 'none'"
        ),
    )
    return _UNSHOWABLE.sub("\ufffd", page)


def _treatment(decision: ColumnDecision) -> tuple[str, str, str]:
    """Return a column, its value of ``--column-kind``, and its heading on the page to sign."""
    column, kind, action, _ = decision
    if action == "scan" and not kind:
        return column, "text", "Numbers or blanks, kept unless they look like an identifier"
    value = {"scan": "text", "replace": kind}.get(action, action)
    return column, value, _TITLES.get(value, f"Replaced as {kind}")


def _number(count: int) -> str:
    return f"{count:,}"


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Yield each word with what stands before it. The last word is empty."""
    parts = [*_WORD.split(text), ""]
    return zip(parts[::2], parts[1::2], strict=True)


def _asset(name: str) -> str:
    return (files("fairveil.run.review") / name).read_text(encoding="utf-8")


def _source(asset: str) -> str:
    return f"'sha256-{b64encode(sha256(asset.encode()).digest()).decode()}'"
