"""The coefficients with the least ``|A @ coefficients.T - targets|² + alpha |coefficients|²``.

The normal equations are quick but square the condition number, so their answer is refined against
the rows themselves. Where that does not settle, the singular values decide.
"""

import math
from dataclasses import dataclass

import numpy as np

from workbench import _native as native
from workbench import linalg
from workbench._native import ffi, lib
from workbench.ir import FLOAT32, FLOAT64, DType
from workbench.models._design import Design, cholesky, diagonal_of, doubles, handle
from workbench.models._linear.roots import square_root
from workbench.tensors import Tensor, concatenate, eye, maximum, ones, pad, zeros

# A squared pivot below this share of its column's sum of squares is mostly rounding.
_LEAST_PIVOT = {FLOAT32: 1e-5, FLOAT64: 1e-11}

# Each refinement gains as many digits as the first solution had, so a small one is the last needed.
_SETTLED = {FLOAT32: 1e-4, FLOAT64: 1e-8}
_REFINEMENTS = 5


@dataclass(frozen=True)
class LeastSquares:
    """A problem. Its solution has a row for each column of `targets`."""

    design: Design
    targets: Tensor
    alpha: float
    magnitudes: Tensor
    """Each column's length before centring, which its rounding errors are in proportion to."""
    is_centered: bool

    @property
    def _noise(self) -> float:
        """The share of a column's magnitude that cannot be told from rounding."""
        matrix = self.design.matrix
        return max(float(np.finfo(matrix.dtype).eps), 1e-14 * math.sqrt(matrix.shape[1]))

    def solve(self) -> Tensor:
        """If several fit equally well, the smallest."""
        for precision in dict.fromkeys([self.design.matrix.dtype, FLOAT64]):
            factor = self._factor(precision)
            if factor is not None and (solution := self._refine(factor)) is not None:
                return solution
        return self._solve_wide() if self.design.is_wide else self._solve_tall()

    def _factor(self, precision: DType) -> Tensor | None:
        """That of the Gram matrix on the shorter side, unless it is too near singular."""
        design = self.design
        gram = design.gram(precision, of_rows=design.is_wide)
        diagonal = diagonal_of(gram)
        if design.is_wide and self.is_centered:
            # Centred rows add up to zero. The targets do too, so any curvature that way will do.
            null = ones(len(gram)) if design.row_scales is None else design.row_scales
            gram += (null * (diagonal.mean() / (null @ null)))[:, None] * null
        diagonal += self.alpha
        floors = diagonal * _LEAST_PIVOT[precision]
        if not design.is_wide:
            floors = maximum(floors, (self.magnitudes * self._noise) ** 2)
        return cholesky(gram, floors)

    def _refine(self, factor: Tensor) -> Tensor | None:
        """For a wide design, the unknowns are how much of each row the coefficients are made of."""
        design, residuals = self.design, self.targets
        unknowns = zeros((residuals.shape[1], len(factor)))
        settings = self.alpha, _SETTLED[design.matrix.dtype], not design.is_wide
        is_small = ffi.new("bool *")
        for _ in range(1 + _REFINEMENTS):
            pulls = doubles(residuals.T) if design.is_wide else design.combine(residuals)
            refinement = *map(handle, (factor, unknowns, pulls)), *settings
            native.call(lib.wb_cholesky_refine, [refinement], is_small)
            solution = design.combine(unknowns.T) if design.is_wide else unknowns
            if is_small[0]:
                return solution
            residuals = self.targets - design.project(solution)
        return None

    def _shrunk(self, values: Tensor, right: Tensor, along: Tensor) -> Tensor:
        """The solution from singular values, their right vectors, and the targets on the left."""
        return (along.T * (values / (values * values + self.alpha))) @ right

    def _solve_wide(self) -> Tensor:
        left, values, right = linalg.svd(self.design.dense())
        is_real = values > self._noise * linalg.norm(right * self.magnitudes, axis=1)
        is_real &= values > values[0] * 1e-15 * math.sqrt(right.shape[1])
        return self._shrunk(values[is_real], right[is_real], left.T[is_real] @ self.targets)

    def _solve_tall(self) -> Tensor:
        """The rank is judged on columns of one magnitude, so that their units do not matter."""
        columns = len(self.magnitudes)
        root = square_root(self.design, self.targets)
        varies = (root[:, :columns] != 0).any(axis=0)
        units = self.magnitudes + (self.magnitudes == 0)
        left, values, right = linalg.svd(root[:, :columns] / units)
        if (rank := int((values > self._noise).sum())) == 0:
            return zeros((self.targets.shape[1], columns))
        reduced = values[:rank, None] * right[:rank] * units
        along = left[:, :rank].T @ root[:, columns:]
        if rank < columns and (smallest := self._solve_smallest(reduced, along)) is not None:
            return smallest * varies
        if self.alpha == 0:
            return self._shrunk(values[:rank], right[:rank], along) / units * varies
        units = (units * units + self.alpha).sqrt()
        stacked = concatenate([reduced, eye(columns) * math.sqrt(self.alpha)]) / units
        return linalg.lstsq(stacked, pad(along, [(0, columns), (0, 0)])).T / units * varies

    def _solve_smallest(self, reduced: Tensor, along: Tensor) -> Tensor | None:
        """In the columns' own units, unless those are so far apart that the fit would suffer."""
        left, values, right = linalg.svd(reduced)
        if values[-1] <= values[0] * 1e-10:
            return None
        solution = self._shrunk(values, right, left.T @ along)
        blur = self._noise * linalg.norm(solution * self.magnitudes)
        return solution if blur <= 1e-3 * linalg.norm(along) else None
