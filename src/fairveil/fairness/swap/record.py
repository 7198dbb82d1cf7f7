"""Exchange the genders of one record, and make the twins that an audit compares."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from fairveil.detect.finder import Finder
from fairveil.fairness.swap.names import name_words, rename_record, swap_given_names
from fairveil.fairness.swap.nouns import swap_noun
from fairveil.fairness.swap.origins import Sex, origins, partners
from fairveil.fairness.swap.pronouns import PRONOUNS, swap_pronoun
from fairveil.fairness.swap.words import agree, is_function_word, vocabulary, word_before
from fairveil.languages import language
from fairveil.progress import OnProgress, Progress, ignore
from fairveil.replace.record import Marked
from fairveil.text.casing import casing_of, recase
from fairveil.text.document import Segment
from fairveil.text.spans import Edit, Span, apply_edits
from fairveil.text.words import fold

# "S/he" is one word. Underscores around a word are emphasis, and those inside make an identifier.
_WORD = re.compile(
    r"(?i:\bma['’]am\b|\bs/he\b|\(s\)he\b|\b(?:wo/|\(wo\))m[ae]n\b)"
    r"|[^\W_](?:_*(?:[^\W_]|[\u0300-\u036f\u00ad]))*"
)
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]*@\w[\w.-]*")
_GAP_AFTER_TITLE = re.compile(r" ?\.?\s{0,3}")
_CODE = re.compile(
    r"""(?i)\b(?:gender|sex)(?:\ ?\([mf]\ ?/\ ?[mf]\))?["'*]*\ *(?:[:=|-]|is\b)[\ \t"'*]*
    ([mf])(?![\w/])""",
    re.VERBOSE,
)
_FEMALE_PRONOUNS = frozenset(["she", "her", "hers", "herself"])
CODES = {"M": "F", "F": "M", "m": "f", "f": "m"}
_Range = tuple[int, int]
Row = tuple[str, ...]
_ROWS_AT_ONCE: Final = 128


@dataclass(frozen=True, slots=True)
class Swapped:
    """A segment's new text, with how many gendered words and given names were exchanged.

    ``names_left`` counts the given names that stay, though their bearer's gender was exchanged.
    """

    text: str
    words: int = 0
    names: int = 0
    names_left: int = 0


def swap_record(
    record: Sequence[Marked], *, keep_names: bool = False, spared: Sequence[Sequence[_Range]] = ()
) -> list[Swapped]:
    """Return each segment with genders exchanged. ``spared`` has the ranges of each that stay."""
    name_edits, left = swap_given_names([] if keep_names else record)
    results = []
    for index, segment in enumerate(record):
        # A changed link or e-mail address would lead nowhere.
        addresses = (match.span() for match in _ADDRESS.finditer(segment.text))
        fixed = {
            at for each in (*(spared[index] if spared else ()), *addresses) for at in range(*each)
        }
        names = [edit for edit in name_edits[index] if edit.start not in fixed]
        fixed.update(position for edit in names for position in range(edit.start, edit.end))
        words = [
            edit for edit in _word_edits(segment) if fixed.isdisjoint((edit.start, edit.end - 1))
        ]
        edits = [each for edit in sorted(names + words) for each in agree(segment.text, edit)]
        results.append(
            Swapped(apply_edits(segment.text, edits), len(words), len(names), left[index])
        )
    return results


def main_gender(record: Sequence[Marked]) -> Sex | None:
    """Return the gender that most of a record's pronouns, nouns and given names have."""
    known = vocabulary()
    female, male = known.female | _FEMALE_PRONOUNS, known.male | (PRONOUNS - _FEMALE_PRONOUNS)
    words = [f.text[edit.start : edit.end].lower() for f in record for edit in _word_edits(f)]
    lead = sum((word in female) - (word in male) for word in words)
    for word in name_words(record):
        if word.is_given and (partner := partners().get(word.key)):
            lead += 1 if partner.replaces == "female" else -1
    return "female" if lead > 0 else "male" if lead else None


def _word_edits(segment: Marked) -> Iterator[Edit]:
    text, known = segment.text, vocabulary()
    starts = [span.start for span in segment.spans]
    codes = {match.start(1) for match in _CODE.finditer(text)}
    for match in _WORD.finditer(text):
        if match.start() in codes:
            yield Edit(*match.span(), CODES[match[0]])
            continue
        word = match[0].lower().replace("’", "'")
        if word not in PRONOUNS and word not in known.counterparts and word not in known.as_title:
            continue
        start, end = match.span()
        at = bisect_right(starts, start)
        name = segment.spans[at - 1] if at and start < segment.spans[at - 1].end else None
        if word in PRONOUNS:
            new = "" if _is_surname(segment, name, match) else swap_pronoun(text, start, end)
        else:
            precedes = at < len(starts) and bool(_GAP_AFTER_TITLE.fullmatch(text, end, starts[at]))
            new = swap_noun(text, start, end, name, precedes_name=precedes)
        if new:
            yield Edit(start, end, recase(new.title(), casing_of(match[0].replace("'", ""))))


def _is_surname(segment: Marked, name: Span | None, pronoun: re.Match[str]) -> bool:
    """Tell Zheng He from a pronoun that a detector took for a name."""
    if name and segment.role:
        return True
    if pronoun[0] != "He":
        return False
    before, _ = word_before(segment.text, pronoun.start())
    if (
        before.istitle()
        and language("en").look_up(fold(before)).role
        and not is_function_word(before.lower())
    ):
        return True
    return name is not None and name.end - name.start > len("He")


@dataclass(frozen=True, slots=True)
class Counterfactuals:
    """A row with its genders ``swapped``, and ``renamed`` from each origin in turn.

    If the row has a main gender, ``pair`` is its version about a woman and that about a man.
    """

    swapped: Row
    pair: tuple[Row, ...]
    renamed: list[Row]

    @property
    def has_name(self) -> bool:
        return len(set(self.renamed)) > 1


def counterfactuals(
    rows: Sequence[Row],
    finder: Finder,
    origin_names: Sequence[str] = (),
    on_progress: OnProgress = ignore,
) -> list[Counterfactuals]:
    """Return one result for each row. ``finder`` must find persons alone."""
    wanted, made = [origins()[name] for name in origin_names], []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        found = finder.find([[Segment("text", text) for text in row] for row in some])
        for row, spans in zip(some, found, strict=True):
            record = list(map(Marked, row, spans))
            swapped = tuple(segment.text for segment in swap_record(record))
            pair = {"female": (row, swapped), "male": (swapped, row), None: ()}[main_gender(record)]
            renamed = list(rename_record(record, *wanted)) if wanted else []
            made.append(Counterfactuals(swapped, pair, renamed))
            on_progress(Progress("Swapping", len(made), len(rows)))
    return made
