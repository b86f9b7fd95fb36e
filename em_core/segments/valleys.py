"""Whether values on a line thin out between two humps."""

from collections.abc import Callable

import numpy as np

from em_core.kernels.layout import Floats

BINS = (6, 12, 24, 48)
DEEPEST = 0.6  # of the lower peak: what two equal Gaussians three standard deviations apart leave between them
CLEAR = 1.6  # standard errors, beyond the √(2 ln bins) that a search over places finds (Dümbgen and Spokoiny, 2001)


def valley_in(values: Floats, scale: Callable[[Floats], Floats] = np.asarray) -> float | None:
    """The middle of a window that holds clearly fewer values than one as wide on each side of it, if there is one."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 3:
        return None
    # Each value is spread over its recording step, or rounding would draw a comb.
    steps = np.diff(distinct)
    halves = np.minimum(np.append(steps[0], steps), np.append(steps, steps[-1])) / 2
    places = scale(np.column_stack([distinct - halves, distinct + halves]).ravel())
    totals = np.append(0, np.cumsum(counts)).repeat(2)[1:-1]
    low, high = np.interp([0.005 * totals[-1], 0.995 * totals[-1]], totals, places)
    for bins in (bins for bins in BINS if 2 * bins <= len(distinct) or bins == BINS[0]):
        edges = np.linspace(low, high, 3 * bins + 1)
        below = np.interp(edges, places, totals)
        windows = below[3:] - below[:-3]
        peaks = np.minimum(np.maximum.accumulate(windows), np.maximum.accumulate(windows[::-1])[::-1])
        clear = CLEAR + np.sqrt(2 * np.log(bins))
        evidence = (windows < DEEPEST * peaks) * (peaks - windows) / np.sqrt(peaks + windows + 1e-300)
        if evidence.max() > clear:
            return float(edges[[evidence.argmax(), evidence.argmax() + 3]].mean())
    return None
