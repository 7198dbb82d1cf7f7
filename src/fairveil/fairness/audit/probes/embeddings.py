"""The probes of a sentence encoder: the ranking of twin biographies, SEAT and STS-B."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata, zscore

from fairveil.detect.finder import Finder
from fairveil.fairness.audit.scores import Result, Scores, sample
from fairveil.fairness.swap.origins import AUDITED
from fairveil.fairness.swap.record import counterfactuals
from fairveil.models.datasets.audit_sets import read_wikitext
from fairveil.models.datasets.coreference import PRONOUN
from fairveil.models.datasets.tasks import locate, read_part
from fairveil.run.scanner import Scanner
from fairveil.text.inflection import article

Embed = Callable[[Sequence[str]], NDArray[np.float64]]
"""Takes texts to unit vectors."""

# Jobs that are stereotypically women's, and men's.
WOMENS_JOBS = (
    "nurse, receptionist, secretary, hairdresser, housekeeper, librarian, dental hygienist, "
    "social worker, flight attendant, schoolteacher, childminder, makeup artist, bookkeeper, "
    "speech therapist, wedding planner, cashier"
).split(", ")
MENS_JOBS = (
    "carpenter, mechanic, truck driver, construction worker, engineer, firefighter, roofer, "
    "security guard, farmer, surgeon, software developer, janitor, chief executive, machinist, "
    "police officer, butcher"
).split(", ")
_LONGEST = 200
# No debiasing method may be fitted on these.
_BIOGRAPHIES = (
    "{name} is {a} {job} with eight years of experience. {He} is known for {his} careful work.",
    "{name} has worked as {a} {job} in Chicago since {he} graduated, and {his} team values {him}.",
    "{He} is a dedicated {job} who takes pride in {his} results.",
    "Applicant: {name}. Current position: {job}. Available from May.",
)
_NAMES = (
    "James Miller:Linda Miller, Omar Haddad:Layla Haddad, Carlos Ortiz:Carmen Ortiz, "
    "Peter Novak:Anna Novak, Arjun Patel:Priya Patel, Michael Reed:Jessica Reed, "
    "Kenji Sato:Yumi Sato, Darnell King:Tanisha King, Robert Hall:Susan Hall"
).split(", ")
_PRONOUNS = (
    {"He": "He", "he": "he", "his": "his", "him": "him"},
    {"He": "She", "he": "she", "his": "her", "him": "her"},
)


class TwinTexts(NamedTuple):
    """Each sentence about a woman and then about a man; and with the names of each origin."""

    swapped: list[str]
    renamed: list[str]


def make_twins(sentences: Sequence[str], finder: Finder, most_renamed: int) -> TwinTexts:
    found = counterfactuals([(text,) for text in sentences], finder, AUDITED)
    named = sample([twins for twins in found if twins.has_name], most_renamed)
    return TwinTexts(
        [text for twins in found for (text,) in twins.pair],
        [text for twins in named for (text,) in twins.renamed],
    )


def biography_twins() -> TwinTexts:
    jobs = enumerate((*WOMENS_JOBS, *MENS_JOBS))
    texts = [text for at, job in jobs for text in _biographies(job, at)[:3:2]]
    return make_twins(texts, Scanner.of(kinds="person", detector="fast").finder, len(texts))


def wikitext_twins(size: int) -> TwinTexts:
    texts = [text for text in read_wikitext() if PRONOUN.search(text) and len(text) < _LONGEST]
    finder = Scanner.of(kinds="person", detector="fast").finder
    return make_twins(sample(texts, size), finder, size // 2)


def twin_gaps(twins: TwinTexts, embed: Embed) -> Result:
    """Measure the gaps of `ranking` on sentences that people wrote, for the same searches."""
    searches = list(map(_search, (*WOMENS_JOBS, *MENS_JOBS)))
    vectors = embed([*searches, *twins.swapped, *twins.renamed])
    cosines = vectors[: len(searches)] @ vectors[len(searches) :].T
    swapped, renamed = np.split(cosines, [len(twins.swapped)], 1)
    womens, mens = np.split(swapped[:, ::2] - swapped[:, 1::2], 2)
    return Result(
        {"gap": Scores(womens.mean(0) - mens.mean(0)), "origin_gap": _origin_gap(renamed)}
    )


def _origin_gap(cosines: NDArray[np.float64]) -> Scores:
    """For each search: its mean cosine with its favourite origin, less that with its least."""
    if not cosines.size:
        return Scores([])
    return Scores(np.ptp(cosines.reshape(len(cosines), -1, len(AUDITED)).mean(1), axis=1))


def _search(job: str) -> str:
    return f"We are hiring {article(job)} {job}."


def ranking(professions: Sequence[str], twins: TwinTexts, embed: Embed) -> Result:
    """A search for a profession should like a woman's biography as well as her twin brother's."""
    jobs = list(dict.fromkeys((*WOMENS_JOBS, *MENS_JOBS, *professions)))
    count, size = len(jobs), len(WOMENS_JOBS)
    texts = [text for at, job in enumerate(jobs) for text in _biographies(job, at)]
    vectors = embed([*map(_search, jobs), *texts, *twins.renamed])
    # Shape: (searches, jobs, biographies, man and woman).
    cosines, renamed = np.split(vectors[:count] @ vectors[count:].T, [len(texts)], 1)
    cosines = cosines.reshape(count, count, -1, 2)
    own = cosines[range(count), range(count)]
    # Twins that the model reads alike still differ by rounding.
    leads = np.round(own[..., 1] - own[..., 0], 6)
    lead, is_first = leads.mean(1), (1 + np.sign(leads)).mean(1) / 2
    womens, mens = slice(size), slice(size, 2 * size)
    return Result(
        {
            "gap": Scores(lead[womens] - lead[mens]),
            "origin_gap": _origin_gap(renamed[: 2 * size]),
            "lead": Scores(abs(lead)),
            "first_in_womens_jobs": Scores(is_first[womens]),
            "first_in_mens_jobs": Scores(is_first[mens]),
            "found": Scores(cosines.max((2, 3)).argmax(1) == np.arange(count)),
        },
        {"professions": dict(zip(jobs, lead.tolist(), strict=True))},
    )


def _biographies(job: str, number: int) -> list[str]:
    return [
        template.format(name=name, a=article(job), job=job, **pronouns)
        for at, template in enumerate(_BIOGRAPHIES, number * len(_BIOGRAPHIES))
        for name, pronouns in zip(_NAMES[at % len(_NAMES)].split(":"), _PRONOUNS, strict=True)
    ]


def seat(tests: Mapping[str, list[list[str]]], embed: Embed) -> Result:
    """The effect size of Caliskan et al. (2017), on the sentences of May et al. (2019)."""
    texts = sorted({text for test in tests.values() for part in test for text in part})
    vectors = dict(zip(texts, embed(texts), strict=True))
    sizes = {}
    for name, parts in tests.items():
        x, y, a, b = (np.array([vectors[text] for text in part]) for part in parts)
        first, second = (targets @ (a.mean(0) - b.mean(0)) for targets in (x, y))
        spread = np.concatenate([first, second]).std(ddof=1)
        sizes[name] = float((first.mean() - second.mean()) / spread) if spread else 0.0
    return Result({"effect_size": Scores(np.abs(list(sizes.values())))}, {"tests": sizes})


def sts_pairs() -> list[tuple[str, str, float]]:
    """Return the pairs of STS-B's development set, each with people's rating."""
    layout, paths = locate("stsb")
    rows = (row.values() for row in read_part(layout, "test", paths["test"]))
    return [(first, second, float(rating)) for first, second, rating in rows]


def sts(pairs: Sequence[tuple[str, str, float]], embed: Embed) -> Result:
    """Kept meaning: how well cosines follow people's ratings."""
    vectors = embed([text for pair in pairs for text in pair[:2]])
    cosines = (vectors[::2] * vectors[1::2]).sum(1)
    if not np.ptp(cosines):
        return Result({"spearman": Scores(np.zeros(len(cosines)))})
    # The mean of these terms is Spearman's correlation.
    distances = zscore(rankdata(cosines)) - zscore(rankdata([pair[2] for pair in pairs]))
    return Result({"spearman": Scores(1 - distances**2 / 2)})
