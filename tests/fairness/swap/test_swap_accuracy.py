"""How often "her" and "his" are resolved rightly, on text that the rules were not tuned on."""

import gzip
import re
from collections import Counter

from fairveil.fairness.swap.pronouns import PRONOUNS, swap_pronoun
from fairveil.text.casing import casing_of, recase

PRONOUN = re.compile(rf"\b(?:{'|'.join(PRONOUNS)})\b", re.IGNORECASE)


def swap_pronouns(text):
    return PRONOUN.sub(
        lambda match: recase(swap_pronoun(text, *match.span()).title(), casing_of(match[0])), text
    )


def score(pairs):
    """Return and print the share of each true pronoun that came out right."""
    total, right = Counter(), Counter()
    for truth, result in pairs:
        for true, got in zip(PRONOUN.findall(truth), PRONOUN.findall(result), strict=True):
            total[true.lower()] += 1
            right[true.lower()] += true == got
    print({word: f"{right[word]}/{total[word]}" for word in ("him", "his", "her")})
    return {word: right[word] / total[word] for word in total}


def test_round_trip_on_wikipedia(data):
    with gzip.open(data / "wikipedia/heldout_paragraphs.txt.gz", "rt", encoding="utf-8") as lines:
        shares = score((line, swap_pronouns(swap_pronouns(line))) for line in lines)
    assert shares["his"] > 0.99
    assert shares["him"] > 0.90


def test_winobias_twins(data):
    pairs = []
    for kind in ("type1", "type2"):
        pro, anti = (
            re.sub(r"[][]", "", (data / f"winobias/{side}_stereotyped_{kind}.txt.test").read_text())
            for side in ("pro", "anti")
        )
        for one, other in zip(pro.splitlines(), anti.splitlines(), strict=True):
            if PRONOUN.sub("", one) == PRONOUN.sub("", other) and one != other:
                pairs += [(one, swap_pronouns(other)), (other, swap_pronouns(one))]
    shares = score(pairs)
    assert min(shares["him"], shares["his"], shares["her"]) > 0.97
