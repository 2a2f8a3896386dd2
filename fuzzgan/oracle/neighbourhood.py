"""Whether a point lies near any of many others. The answer is exact, and most pairs are skipped."""

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.core.compute import in_batches

BLOCK = 1024
SKETCH_SIZE = 62
QUERIES_AT_ONCE = 250
# Room for float32 rounding, as a share of a squared length.
SLACK = 1e-4


def nearest_in(points: Tensor, references: Tensor) -> Tensor:
    """From each point to the closest of `references`, all pairs at once."""
    squares = torch.addmm(references.square().sum(1), points, references.T, alpha=-2).amin(1)
    return (squares + points.square().sum(1)).clamp_min(0).sqrt()


def main_directions(points: Tensor) -> Tensor:
    """Orthonormal columns, near the principal components. Worse ones would only skip less."""
    centred = points - points.mean(0)
    basis: Tensor = centred[:SKETCH_SIZE].T
    for _ in range(2):
        basis = torch.linalg.qr(centred.T @ (centred @ basis)).Q
    return basis


class Neighbourhood:
    """All that is closer than `radius` to a point that was added.

    A sketch is a point's projection on a few directions. No two are further apart than their
    points, so where sketches are far apart, the points need not be compared.
    """

    def __init__(self, radius: float) -> None:
        self.radius = radius
        self._blocks: list[tuple[Tensor, Tensor]] = []
        self._latest = self._basis = torch.empty(0)

    def _sketches(self, points: Tensor, stored: bool) -> Tensor:
        """The product of a stored one and another is a lower bound on their squared distance."""
        sketches = points @ self._basis
        squares = (sketches.square().sum(1) - SLACK * points.square().sum(1))[:, None]
        if stored:
            return torch.cat([-2 * sketches, F.pad(squares, (0, 1), value=1)], 1)
        return torch.cat([sketches, F.pad(squares, (1, 0), value=1)], 1)

    def add(self, points: Tensor) -> None:
        waiting = torch.cat([self._latest, points]) if len(self._latest) else points
        *full, self._latest = waiting.split(BLOCK)
        for block in full:
            if not self._blocks:
                self._basis = main_directions(block)
            self._blocks.append((block, self._sketches(block, stored=True)))

    def holds(self, points: Tensor) -> Tensor:
        return in_batches(self._holds, points, size=QUERIES_AT_ONCE)

    def _holds(self, points: Tensor) -> Tensor:
        inside = torch.zeros(len(points), dtype=torch.bool)
        if len(self._latest):
            inside = nearest_in(points, self._latest) < self.radius
        rows = (~inside).nonzero()[:, 0]
        sketches = self._sketches(points[rows], stored=False) if self._blocks else points
        for block, stored in self._blocks:
            if not len(rows):
                break
            bounds = stored @ sketches.T
            suspects = (bounds.amin(1) < self.radius**2).nonzero()[:, 0]
            if len(suspects):
                asked = rows[bounds[suspects].amin(0) < self.radius**2]
                inside[asked] = nearest_in(points[asked], block[suspects]) < self.radius
                rows, sketches = rows[left := ~inside[rows]], sketches[left]
        return inside
