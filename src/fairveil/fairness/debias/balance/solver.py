"""Ridge Gauss–Newton for many rows at once, with a memory of earlier passes."""

import torch
from torch import Tensor


class Solver:
    """Moves each of ``rows`` so that its measures come near zero.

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
