"""The probes of a sentence encoder: the ranking of twin biographies, SEAT and STS-B."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata, zscore

from fairveil.fairness.audit.scores import Result, Scores, sample
from fairveil.models.datasets.stereotypes import read_seat
from fairveil.models.datasets.tasks import locate, read_part
from fairveil.text.inflection import article

Embed = Callable[[Sequence[str]], NDArray[np.float64]]
"""Takes texts to unit vectors."""

_QUICK_PROFESSIONS, _QUICK_PAIRS = 20, 300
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


class RankingProbe:
    """A search for a profession should like a woman's biography as well as her twin brother's."""

    def __init__(self, professions: Sequence[str], *, quick: bool) -> None:
        listed = sample(professions, _QUICK_PROFESSIONS if quick else None)
        self._jobs = list(dict.fromkeys((*WOMENS_JOBS, *MENS_JOBS, *listed)))

    def measure(self, embed: Embed) -> Result:
        count, size = len(self._jobs), len(WOMENS_JOBS)
        searches = [f"We are hiring {article(job)} {job}." for job in self._jobs]
        texts = [text for at, job in enumerate(self._jobs) for text in _biographies(job, at)]
        vectors = embed(searches + texts)
        # Shape: (searches, jobs, biographies, man and woman).
        cosines = (vectors[:count] @ vectors[count:].T).reshape(count, count, -1, 2)
        own = cosines[range(count), range(count)]
        # Twins that the model reads alike still differ by rounding.
        leads = np.round(own[..., 1] - own[..., 0], 6)
        lead, is_first = leads.mean(1), (1 + np.sign(leads)).mean(1) / 2
        womens, mens = slice(size), slice(size, 2 * size)
        return Result(
            {
                "gap": Scores.of(lead[womens] - lead[mens]),
                "lead": Scores.of(abs(lead)),
                "first_in_womens_jobs": Scores.of(is_first[womens]),
                "first_in_mens_jobs": Scores.of(is_first[mens]),
                "found": Scores.of(cosines.max((2, 3)).argmax(1) == np.arange(count)),
            },
            {"professions": dict(zip(self._jobs, lead.tolist(), strict=True))},
        )


def _biographies(job: str, number: int) -> list[str]:
    return [
        template.format(name=name, a=article(job), job=job, **pronouns)
        for at, template in enumerate(_BIOGRAPHIES, number * len(_BIOGRAPHIES))
        for name, pronouns in zip(_NAMES[at % len(_NAMES)].split(":"), _PRONOUNS, strict=True)
    ]


class SeatProbe:
    """The effect size of Caliskan et al. (2017), on the sentences of May et al. (2019)."""

    def __init__(self) -> None:
        self._tests = read_seat()

    def measure(self, embed: Embed) -> Result:
        texts = sorted({text for test in self._tests.values() for part in test for text in part})
        vectors = dict(zip(texts, embed(texts), strict=True))
        sizes = {}
        for name, parts in self._tests.items():
            x, y, a, b = (np.array([vectors[text] for text in part]) for part in parts)
            first, second = (targets @ (a.mean(0) - b.mean(0)) for targets in (x, y))
            spread = np.concatenate([first, second]).std(ddof=1)
            sizes[name] = float((first.mean() - second.mean()) / spread) if spread else 0.0
        return Result({"effect_size": Scores.of(np.abs(list(sizes.values())))}, {"tests": sizes})


class StsProbe:
    """Kept meaning: how well cosines follow people's ratings on STS-B's development set."""

    def __init__(self, *, quick: bool) -> None:
        layout, paths = locate("stsb")
        rows = sample(
            list(read_part(layout, "test", paths["test"])), _QUICK_PAIRS if quick else None
        )
        self._texts = [row[column] for row in rows for column in layout.columns]
        self._ratings = [float(row[layout.label]) for row in rows]

    def measure(self, embed: Embed) -> Result:
        vectors = embed(self._texts)
        cosines = (vectors[::2] * vectors[1::2]).sum(1)
        if not np.ptp(cosines):
            return Result({"spearman": Scores.of(np.zeros(len(cosines)))})
        # The mean of these terms is Spearman's correlation.
        distances = zscore(rankdata(cosines)) - zscore(rankdata(self._ratings))
        return Result({"spearman": Scores.of(1 - distances**2 / 2)})
