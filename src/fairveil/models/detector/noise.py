"""Rough up examples the way exports and hurried writers do."""

from collections.abc import Callable
from math import nan
from random import Random

from fairveil.models.detector.examples import Example, LabelledToken


def roughen(example: Example, random: Random) -> Example:
    """Return the example with its punctuation, line breaks and casing varied."""
    draw = random.random()
    if draw < 0.06:
        example = _without_punctuation(example)
    elif draw < 0.14:
        example = [token for token in example if token.form != ","]
    elif draw < 0.20 and len(example) > 6:
        at = random.randrange(1, len(example))
        unknown = (nan,) * len(example[0].targets)
        filler = LabelledToken(random.choice(("\n", "\n", "\n", "&nbsp;", "=20")), unknown, True)
        example = [*example[:at], filler, *example[at:]]
    elif draw < 0.30:
        example = [token for token in example if token.form != "\n"]
    elif draw < 0.38 and example:
        at = random.randrange(len(example))
        example = [*example[:at], _mistyped(example[at], random), *example[at + 1 :]]
    example = _recase(example, random, is_stripped=draw < 0.04)
    return _glue(example, random) if random.random() < 0.12 else example


def _mistyped(token: LabelledToken, random: Random) -> LabelledToken:
    """Drop, double or swap a letter, so that an unknown word is not a name for that alone."""
    form = token.form
    if len(form) < 4 or not form.isalpha() or token.is_name:
        return token
    at = random.randrange(1, len(form) - 1)
    one, other = form[at], form[at + 1]
    typed = random.choice((other, one + one + other, other + one))
    return token._replace(form=form[:at] + typed + form[at + 2 :])


def _glue(example: Example, random: Random) -> Example:
    """Run two words together where no change of case shows the seam, as lost line ends do."""
    at = random.randrange(len(example) + 1)
    if len(pair := example[at : at + 2]) < 2:
        return example
    form = pair[0].form + pair[1].form
    if not form.isalpha() or not (form.isupper() or form[1:].islower()):
        return example
    names = [token for token in pair if token.is_name]
    return [*example[:at], LabelledToken(form, (*names, pair[0])[0].targets), *example[at + 2 :]]


def _without_punctuation(example: Example) -> Example:
    """Keep words, numbers and full stops, so that "Obama's" becomes "Obamas"."""
    kept: Example = []
    follows_apostrophe = False
    for token in example:
        if follows_apostrophe and kept and token.form in ("s", "t", "ll", "re", "ve", "m"):
            kept[-1] = kept[-1]._replace(form=kept[-1].form + token.form)
        elif token.form[0].isalnum() or token.form == ".":
            kept.append(token._replace(is_joined=token.form == "."))
        follows_apostrophe = token.form in "'’"
    return kept


def _recase(example: Example, random: Random, *, is_stripped: bool) -> Example:
    def changed(change: Callable[[str], str]) -> Example:
        return [
            LabelledToken(change(form), targets, is_joined) for form, targets, is_joined in example
        ]

    draw = random.random()
    if draw < 0.19 or is_stripped:
        return changed(str.lower)
    if draw < 0.30:
        return changed(str.upper)
    if draw < 0.33:
        return changed(lambda form: form[0].upper() + form[1:])
    if draw < 0.35:
        return example[:1] + changed(str.lower)[1:]
    if draw < 0.39:
        # Only what was capitalised changes, or capitals alone would give the names away.
        change = random.choice((str.upper, str.upper, str.lower))
        return changed(lambda form: change(form) if form.istitle() else form)
    return example
