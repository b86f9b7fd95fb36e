"""What the components emit, column by column, in terms that every family has. `params` may be those of a trace."""

from typing import NamedTuple

import numpy as np

from em_core.families.params import Params
from em_core.kernels.layout import Floats
from em_core.models.fitted import Fitted

PLACES = 240
MARGIN = 0.16
NEAR_A_MEAN = np.linspace(-3, 3, 13)  # in standard deviations


class Measure(NamedTuple):
    """Each component's mean in a column, or its probability of one `level`, (..., K)."""

    column: str
    level: object
    values: Floats

    @property
    def lengths(self) -> Floats:
        """From 0 to 1, so that the bars of columns in different units can stand together."""
        if self.level is not None:
            return self.values
        low = min(self.values.min(), 0)
        return (self.values - low) / (self.values.max() - low or 1)


def measures(fitted: Fitted, params: Params | None = None) -> list[Measure]:
    """Of the columns that are not measurements. Of two levels only the second is listed, as the first is the rest."""
    found = []
    for column in (name for name in fitted.columns if name not in fitted.gaussian_columns):
        means = fitted.moments(column, params)[0]
        if levels := fitted.levels.get(column):
            found += [Measure(column, level, means[..., j]) for j, level in enumerate(levels)][len(levels) == 2 :]
        else:
            found.append(Measure(column, None, means))
    return found


def curve_places(fitted: Fitted, column: str) -> Floats:
    """Encoded values at which to draw a column's densities. Extra ones near each mean catch a narrow component."""
    family, (low, high) = fitted.schema.families[column], fitted.schema.bounds[column]
    if family.is_measurement and family.log_base(column, np.array([low])) is None:  # it takes any value
        low, high = low - MARGIN * (high - low), high + MARGIN * (high - low)
    means, variances = fitted.moments(column)
    near = (means[:, None] + np.sqrt(variances)[:, None] * NEAR_A_MEAN).ravel()
    places = np.append(np.linspace(low, high, PLACES), near[(near > low) & (near < high)])
    return np.unique(places.round() if family.discrete else places)


def column_densities(fitted: Fitted, column: str, places: Floats) -> Floats:
    """(K, places): each component's density or probability, whatever the other columns hold."""
    family = fitted.schema.families[column]
    cells = dict.fromkeys(fitted.schema.needed, np.full(len(places), np.nan)) | {column: family.decode(column, places)}
    logs = fitted.component_log_densities(cells).T[: fitted.model.k]
    # A transformed measurement is drawn on the scale of its parameters, so without its Jacobian.
    base = family.log_base(column, places) if family.is_measurement else None
    return np.exp(logs if base is None else logs - base)
