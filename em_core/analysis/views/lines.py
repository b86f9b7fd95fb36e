"""A regression as lines in a plane: its column against one term, with any others at their means."""

from typing import Any

import numpy as np

from em_core.families.params import Params
from em_core.families.regression import Regression
from em_core.kernels.layout import Floats
from em_core.models.fitted import Fitted


class Lines:
    """The term across is the first that is a number, if one is."""

    def __init__(self, fitted: Fitted, regression: Regression) -> None:
        self.column, self._fitted, self._design = regression.column, fitted, regression.design
        terms = self._design.terms
        self.term = next((each.name for each in self._design.inputs if not each.levels), terms[0])
        self.others = tuple(term for term in terms if term != self.term)
        self._at = terms.index(self.term)

    def points(self, data: Any) -> Floats:
        """(n, 2), with NaN for a row that the regression says nothing about."""
        design, columns = self._design, self._fitted.encoded(data)
        terms = design.standardised(columns.__getitem__, len(columns[self.column]))
        across = terms[self._at] * design.spreads[self._at] + design.centres[self._at]
        return np.column_stack([np.where(np.isnan(terms).any(axis=0), np.nan, across), columns[self.column]])

    def through(self, params: Params, across: Floats) -> Floats:
        """(..., K, places, 2): the points of each line at these places across."""
        heights = params.coefficients[self.column] @ self._rows(across).T
        return np.stack(np.broadcast_arrays(across, heights), axis=-1)

    def moved(self, params: Params, points: Floats) -> Floats:
        """Coefficients whose lines pass through two points each, (K, 2, 2). One that would be upright stays."""
        coefficients = params.coefficients[self.column].copy()
        for own, (across, heights) in zip(coefficients, points.mT, strict=True):
            if across[0] != across[1]:
                own[1 + self._at] = (heights[1] - heights[0]) / (across[1] - across[0])
                own[0] += heights[0] - self._rows(across)[0] @ own
        return coefficients

    def _rows(self, across: Floats) -> Floats:
        rows = np.tile([1.0, *self._design.centres], (len(across), 1))
        rows[:, 1 + self._at] = across
        return rows


def lines_of(fitted: Fitted) -> list[Lines]:
    """One for each regressed column."""
    regressions = [family for family in fitted.schema.univariate if isinstance(family, Regression)]
    return [Lines(fitted, regression) for regression in regressions]
