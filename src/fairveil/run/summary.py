"""What a job over a file reports when it ends."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fairveil.detect.language import VOUCHED
from fairveil.run.folders import RENAMED
from fairveil.run.steps import CLASHES, LANGUAGE, REMOVED_BLOCKS
from fairveil.run.tally import Tally
from fairveil.run.unscanned import label_notices
from fairveil.text.spans import PERSON

# About one short English text in a hundred is taken for another language.
_LEAST_SHARE = 0.03


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """Counts alone: it holds no text from the data.

    ``kinds`` counts what was found, and ``names`` is its entry for people. ``distinct_names``
    ignores case and accents, and is an estimate above 200,000. ``clashes`` counts stand-ins redrawn
    under dataset scope. ``languages`` has each one's share of the texts, from a sample. With one
    worker, ``seconds`` leaves out loading the models.
    """

    files: int
    rows: int
    rows_with_identifiers: int
    rows_changed: int
    kinds: dict[str, int]
    names: int
    distinct_names: int
    clashes: int
    words: int
    languages: dict[str, float]
    seconds: float
    name_columns: tuple[str, ...]
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class SwapSummary:
    """``swapped_words`` counts pronouns, nouns and titles, and ``words`` all that were read."""

    rows: int
    rows_changed: int
    swapped_words: int
    swapped_names: int
    words: int
    seconds: float
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class CorpusSummary:
    """Twins are not counted. ``professions`` has each one's sentences, from most to none."""

    rows: int
    sentences: int
    sentences_changed: int
    professions: dict[str, int]
    notices: tuple[str, ...]


def summarise(tally: Tally, seconds: float, *notices: str) -> Summary:
    if tally.rows and not tally.words:
        notices += ("No text was scanned: check the choice of columns.",)
    return Summary(
        files=tally.files,
        rows=tally.rows,
        rows_with_identifiers=tally.rows_found,
        rows_changed=tally.rows_changed,
        kinds=dict(sorted(tally.kinds.items())),
        names=tally.kinds[PERSON],
        distinct_names=len(tally.distinct_names),
        clashes=tally.counts[CLASHES],
        words=tally.words,
        languages=languages_of(tally),
        seconds=seconds,
        name_columns=tuple(tally.name_columns),
        notices=(*notices_of(tally), *notices),
    )


def notices_of(tally: Tally) -> list[str]:
    """Say what was left out, dropped or copied unscanned."""
    notices = [
        notice if tally.files < 2 else f"In {files:,} of the {tally.files:,} files: {notice}"
        for notice, files in tally.notices.items()
    ]
    notices += [f"{what}: {count:,}." for what, count in tally.totals.items()]
    if removed := tally.counts[REMOVED_BLOCKS]:
        notices.append(f"Encoded blocks that could not be scanned, and were removed: {removed:,}.")
    if renamed := tally.counts[RENAMED]:
        notices.append(f"Files renamed, because their paths held an identifier: {renamed:,}.")
    if others := [code for code in languages_of(tally) if code not in VOUCHED]:
        notices.append(
            f"Some text seems to be in a language that fairveil was not trained on "
            f"({', '.join(others)}): more names may be missed there, so review it."
        )
    return notices + label_notices(tally.suspects)


def languages_of(tally: Tally) -> dict[str, float]:
    """Return the share of each language that is more than noise, from most to least."""
    counts = {
        name.removeprefix(LANGUAGE): count
        for name, count in tally.counts.most_common()
        if name.startswith(LANGUAGE)
    }
    shares = {code: count / sum(counts.values()) for code, count in counts.items()}
    return {code: round(share, 2) for code, share in shares.items() if share >= _LEAST_SHARE}


def locale_notices(tally: Tally, settings: Mapping[str, Any]) -> list[str]:
    """Suggest ``--locale auto`` if names were made up for text in another language than theirs."""
    locale, strategy = settings["locale"], settings["strategy"]
    others = [code for code in languages_of(tally) if code in VOUCHED and code != locale]
    entries = [strategy] if isinstance(strategy, str) else strategy
    by_kind = dict(entry.rpartition("=")[::2] for entry in entries)
    makes_names = by_kind.get(PERSON, by_kind.get("")) in ("pseudonym", "random")
    if locale == "auto" or not (others and makes_names and tally.kinds[PERSON]):
        return []
    return [
        f"The stand-ins are for the locale {locale}, but some text is in {', '.join(others)}: "
        "--locale auto follows each record's language."
    ]
