"""Fit the rows of a few forms. Each is fitted by itself, so no row depends on the list."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from fairveil.fairness.debias.balance.frames import FrameEncoder, Frames, Sentence
from fairveil.fairness.debias.balance.runner import FrameRunner, Output
from fairveil.fairness.debias.balance.solver import Solver
from fairveil.fairness.debias.forms import Form

# The other person has a say in these frames, which the row should not try to overrule.
_AMBIGUOUS_WEIGHT = 0.5
# Hidden states show a change at every token, where the blanks show it at one or two.
_CONTEXT_WEIGHT = 10.0
# The square root has no slope at zero.
_LEAST_DRIFT = 1e-8


@dataclass(frozen=True, slots=True, kw_only=True)
class Steps:
    """``passes`` steps, each on ``holding`` frames. The rest is as in `Solver.step`.

    ``limit`` is a share of a typical row's length.
    """

    passes: int
    holding: int
    ridge: float
    limit: float
    memory: float


class RowFitter:
    """Compares trial rows with how the model reads ``forms`` in their original pieces."""

    def __init__(
        self, runner: FrameRunner, encoder: FrameEncoder, forms: Sequence[Form], frames: Frames
    ) -> None:
        self._runner = runner
        self._encoder = encoder
        self._forms = forms
        self._frames = frames
        self._turn = 0
        self._pronouns = torch.tensor(encoder.pronoun_pairs(), device=runner.device)
        self._originals = runner.read(
            [encoder.fill(frame, f.text, f.pieces) for f in forms for frame in frames.holding]
        )

    def imitate(self, rows: Tensor, steps: Steps) -> Tensor:
        """Move single rows to act as the forms' several pieces do."""
        solver = Solver(rows)
        for _ in range(steps.passes):
            self._observe_drift(solver, steps.holding)
            self._step(solver, steps)
        return solver.rows

    def balance(self, rows: Tensor, steps: Steps) -> Tensor:
        """Even out the pronouns, using each of their frames once."""
        solver = Solver(rows)
        for number in range(steps.passes):
            referring, ambiguous = (
                frames[number :: steps.passes]
                for frames in (self._frames.referring, self._frames.ambiguous)
            )
            weights = [1.0] * len(referring) + [_AMBIGUOUS_WEIGHT] * len(ambiguous)
            self._observe_odds(solver, referring + ambiguous, weights)
            # Before the first step there is no change to hold back.
            if number:
                self._observe_drift(solver, steps.holding)
            self._step(solver, steps)
        return solver.rows

    def _observe_odds(self, solver: Solver, frames: list[str], weights: list[float]) -> None:
        sentences = self._fill(frames)
        solver.observe(
            *self._runner.differentiate(
                sentences,
                solver.rows.repeat_interleave(len(frames), 0),
                lambda at, output: weights[at % len(frames)] * _log_odds(sentences[at], output),
            )
        )

    def _observe_drift(self, solver: Solver, count: int) -> None:
        holding = self._frames.holding
        chosen = [(self._turn + number) % len(holding) for number in range(count)]
        self._turn += count
        originals = [
            self._originals[form * len(holding) + frame]
            for form in range(len(self._forms))
            for frame in chosen
        ]
        solver.observe(
            *self._runner.differentiate(
                self._fill([holding[frame] for frame in chosen]),
                solver.rows.repeat_interleave(count, 0),
                lambda at, output: _drift(originals[at], output, self._pronouns),
            )
        )

    def _fill(self, frames: list[str]) -> list[Sentence]:
        """One piece holds the place of the trial row."""
        fill = self._encoder.fill
        return [fill(frame, form.text, form.pieces[:1]) for form in self._forms for frame in frames]

    def _step(self, solver: Solver, steps: Steps) -> None:
        limit = steps.limit * self._runner.row_length
        solver.step(ridge=steps.ridge, limit=limit, memory=steps.memory)


def _log_odds(sentence: Sentence, output: Output) -> Tensor:
    """Return the log-odds of he over she, scaled down where the model expects neither."""
    pair = output.log_probabilities[0, list(sentence.pronouns)]
    return (pair[0] - pair[1]) * pair.detach().exp().sum().sqrt()


def _drift(original: Output, output: Output, pronouns: Tensor) -> Tensor:
    """Return the root of how far an output is from the original's, the pronouns' gender aside.

    ``pronouns`` has shape (pairs, 2). Each pair's total counts, which holds the pronoun mass.
    """
    before, after = (_without_gender(o.log_probabilities, pronouns) for o in (original, output))
    divergence = (before.exp() * (before - after)).sum(1).mean()
    distance = (1 - torch.cosine_similarity(original.context, output.context)).mean()
    return (divergence + _CONTEXT_WEIGHT * distance).clamp(min=_LEAST_DRIFT).sqrt()


def _without_gender(log_probabilities: Tensor, pronouns: Tensor) -> Tensor:
    halves = log_probabilities[:, pronouns].logsumexp(-1) - math.log(2)
    return log_probabilities.index_copy(1, pronouns.flatten(), halves.repeat_interleave(2, 1))
