"""Tell the models what announces a text: its heading, or the question before it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from fairveil.io.columns.label_words import label_words, meanings_of, terms_of
from fairveil.io.columns.places import place_of, telling_keys
from fairveil.text import spans
from fairveil.text.document import Segment
from fairveil.text.spans import ADDRESS, BIRTH_DATE, EMAIL, PHONE, SECRET, USERNAME

_LONGEST_CELL, _LONGEST_LEAD = 80, 120
_LATEST_QUESTION = 3
# What the models are told of a value whose label is known: all of it, and a short part.
_CALLED = {
    spans.ACCOUNT: ("account number", "last digits of the account"),
    spans.IBAN: ("IBAN", "last digits of the account"),
    spans.CARD: ("card number", "last digits of the card"),
    spans.NATIONAL_ID: ("national ID number", "last digits of the SSN"),
    ADDRESS: ("address", "postcode"),
    BIRTH_DATE: ("date of birth",),
    EMAIL: ("email address",),
    PHONE: ("phone number",),
    SECRET: ("password",),
    USERNAME: ("username",),
}


def leads_of(record: Sequence[Segment]) -> Iterator[str]:
    """Yield for each segment the question or the heading that the models read before it."""
    for number, segment in enumerate(record):
        label, earlier = segment.label, record[max(0, number - _LATEST_QUESTION) : number]
        series = place_of(segment.column).series
        said = [each.text for each in earlier if place_of(each.column).series == series]
        if segment.role or label.is_whole:
            yield ""
        elif said and said[-1].rstrip().endswith(("?", "？")):
            question = said[-1][-_LONGEST_LEAD:].rstrip()
            # "How much shall I move to your account?" names an identifier, and asks for none.
            is_amount = not label.kinds and any("measure" in term for term in terms_of(question))
            yield "amount: " if is_amount else question + "\n"
        elif names := [_CALLED[kind][-label.is_partial] for kind in label.kinds if kind in _CALLED]:
            yield f"What is your {' and '.join(names)}?\n" if label.is_question else f"{names[0]}: "
        elif label.kind == spans.PERSON:
            yield "What is your name?\n" if label.is_question else ""
        else:
            yield _heading(segment.column) if len(segment.text) <= _LONGEST_CELL else ""


@lru_cache(maxsize=4096)
def _heading(column: str) -> str:
    [heading] = telling_keys(place_of(column).path.split("."))[-1:] or [""]
    words = label_words(heading)
    is_telling = words and not any(
        {"prose", "pair_value", "name"} & meanings_of(word) for word in words
    )
    return f"{heading[-_LONGEST_LEAD:]}: " if is_telling else ""
