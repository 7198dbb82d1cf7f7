"""Fit the rows of a few forms. Each is fitted by itself, so no row depends on the list."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from fairveil.fairness.debias.balance.frames import (
    EncodedFrame,
    FrameOutput,
    FrameRunner,
    Frames,
)
from fairveil.fairness.debias.vocabulary import Form

# The other person has a say in these frames, which the row should not try to overrule.
_AMBIGUOUS_WEIGHT = 0.5
# Hidden states show a change at every token, where the blanks show it at one or two.
_CONTEXT_WEIGHT = 10.0
# The square root has no slope at zero.
_LEAST_DRIFT = 1e-8
_NEIGHBOURS = 10
_NEIGHBOURS_SHARE = 0.4
# A mean of rows is shorter than any of them, so it is stretched to nearly the usual distance.
_RADIUS_SHARE = 0.9


class Solver:
    """Moves each of ``rows`` so that its measures come near zero, by ridge Gauss–Newton steps.

    Each pass sees only a few frames. Keeping the earlier ones as linear equations lets the last
    step answer to all of them, where a fresh solve would overshoot on the latest few.
    """

    def __init__(self, rows: Tensor) -> None:
        self.rows = rows
        count, width = rows.shape
        self._slopes = rows.new_empty(count, 0, width)
        self._residuals = rows.new_empty(count, 0)

    def observe(self, values: Tensor, gradients: Tensor) -> None:
        """Take as many measures of each present row, row by row, and their gradients."""
        count, width = self.rows.shape
        self._residuals = torch.cat([self._residuals, values.view(count, -1)], 1)
        self._slopes = torch.cat([self._slopes, gradients.view(count, -1, width)], 1)

    def step(self, *, ridge: float, limit: float, memory: float) -> None:
        """Step by at most ``limit``, then scale all equations by ``memory``.

        ``ridge`` is a share of the mean diagonal, which makes it free of the model's scale.
        """
        gram = self._slopes @ self._slopes.mT
        diagonal = gram.diagonal(dim1=1, dim2=2)
        diagonal += ridge * diagonal.mean(1, keepdim=True) + torch.finfo(gram.dtype).eps
        weights = torch.linalg.solve(gram, self._residuals)
        change = -(weights[:, None] @ self._slopes)[:, 0].renorm(2, 0, limit)
        self.rows = self.rows + change
        self._residuals = memory * (self._residuals + (self._slopes @ change[..., None])[..., 0])
        self._slopes = memory * self._slopes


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

    def __init__(self, runner: FrameRunner, forms: Sequence[Form], frames: Frames) -> None:
        self._runner = runner
        self._encoder = runner.encoder
        self._forms = forms
        self._frames = frames
        self._turn = 0
        self._pronouns = torch.tensor(self._encoder.pronoun_pairs(), device=runner.table.device)
        self._originals = self._read(frames.holding)

    def first_guess(self) -> Tensor:
        """Blend each form's pieces with the words that the model puts beside it.

        The pieces alone mislead: those of "plumber" say nothing of pipes.
        """
        table, frames = self._runner.table, self._frames.resembling
        predictions = torch.cat([output.log_probabilities for output in self._read(frames)]).exp()
        weights, words = (
            predictions.view(len(self._forms), len(frames), -1).mean(1).topk(_NEIGHBOURS)
        )
        neighbours = (normalize(weights, p=1)[..., None] * table[words]).sum(1)
        pieces = torch.stack([table[list(form.pieces)].mean(0) for form in self._forms])
        centre = table.mean(0)
        directions = normalize(pieces - centre), normalize(neighbours - centre)
        radius: Tensor = (table - centre).norm(dim=1).median()
        return centre + _RADIUS_SHARE * radius * normalize(
            torch.lerp(*directions, _NEIGHBOURS_SHARE)
        )

    def fit(self, rows: Tensor, steps: Steps, *, balances: bool) -> Tensor:
        """Move single rows to act as the forms' pieces do.

        If it ``balances``, also even out the pronouns, using each of their frames once.
        """
        solver, limit = Solver(rows), steps.limit * self._runner.row_length
        for number in range(steps.passes):
            if balances:
                self._observe_odds(solver, slice(number, None, steps.passes))
            # Before the first step of balancing there is no change to hold back.
            if number or not balances:
                self._observe_drift(solver, steps.holding)
            solver.step(ridge=steps.ridge, limit=limit, memory=steps.memory)
        return solver.rows

    def _observe_odds(self, solver: Solver, chosen: slice) -> None:
        referring, ambiguous = self._frames.referring[chosen], self._frames.ambiguous[chosen]
        frames = referring + ambiguous
        weights = [1.0] * len(referring) + [_AMBIGUOUS_WEIGHT] * len(ambiguous)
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

    def _fill(self, frames: list[str]) -> list[EncodedFrame]:
        """One piece holds the place of the trial row."""
        fill = self._encoder.fill
        return [fill(frame, form.text, form.pieces[:1]) for form in self._forms for frame in frames]

    def _read(self, frames: list[str]) -> list[FrameOutput]:
        """Read each form, in its original pieces, in each frame."""
        fill = self._encoder.fill
        return self._runner.read([fill(at, f.text, f.pieces) for f in self._forms for at in frames])


def _log_odds(sentence: EncodedFrame, output: FrameOutput) -> Tensor:
    """Return the log-odds of he over she, scaled down where the model expects neither."""
    pair = output.log_probabilities[0, list(sentence.pronouns)]
    return (pair[0] - pair[1]) * pair.detach().exp().sum().sqrt()


def _drift(original: FrameOutput, output: FrameOutput, pronouns: Tensor) -> Tensor:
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
