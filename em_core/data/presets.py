"""Generated data sets that show something, and the starts that go with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd

from em_core.data.dataset import Dataset, NamedStart, Truth
from em_core.data.generators import (
    AXES,
    Component,
    crossing_lines,
    gaussian_groups,
    groups_by_age,
    hide_cells,
    two_moons,
)
from em_core.errors import InputError
from em_core.family_names import family_from

DEFAULT_PRESET = "three_clusters"
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Preset:
    """Without Gaussian `components`, the rows come from `draw(seed)`. `hidden` is a share of the cells.

    `families`, as they are described, and `covariates` are those that it opens with.
    """

    name: str
    about: str
    components: tuple[Component, ...] = ()
    starts: dict[str, NamedStart] = field(default_factory=dict)
    hidden: float = 0.0
    strays: int = 0  # how many of the components are outliers, and no group
    draw: Callable[[int], tuple[pd.DataFrame, Truth]] = two_moons
    families: dict[str, Any] = field(default_factory=dict)
    covariates: tuple[str, ...] = ()


def _unit_start(means: Sequence[Sequence[float]]) -> NamedStart:
    """Equal weights and unit variances around `means`."""
    k, d = np.shape(means)
    start = {
        "weights": np.full(k, 1 / k),
        "means": np.array(means, dtype=float),
        "covariances": np.tile(np.eye(d), (k, 1, 1)),
    }
    return NamedStart(start, AXES[:d])


def _lines_start(*lines: tuple[float, float]) -> NamedStart:
    """From each line's intercept and slope."""
    start = {"weights": [0.5, 0.5], "coefficients": {"y": np.array(lines)}, "deviations": {"y": [1.0, 1.0]}}
    return NamedStart(start, AXES[:2], _Y_ON_X)


_Y_ON_X = {"y": {"family": "regression", "on": ["x"]}}
_BLOB_MEANS = ((0.0, 0.0), (0.5, 3.5), (3.5, 5.5), (3.5, 9.0))

PRESETS = {
    "three_clusters": Preset(
        "Three clusters",
        "Three Gaussian groups of unequal size and shape.",
        (
            Component(400, (0.5, 0.5), (1.0, sqrt(3))),
            Component(600, (5.5, 2.5), (sqrt(2), sqrt(2))),
            Component(1000, (1.0, 7.0), (sqrt(6), sqrt(2))),
        ),
        {
            "A poor start": _unit_start([(-4, -2), (-2, -3), (-4, 1)]),
            "Textbook start": _unit_start([(0, -1), (6, 0), (0, 9)]),
        },
    ),
    "two_bumps": Preset(
        "Two bumps",
        "One dimension: a small group beside a large one.",
        (Component(200, (2.0,), (1.0,)), Component(600, (-1.0,), (0.8,))),
        {"A poor start": _unit_start([(-3,), (0,)])},
    ),
    "four_blobs": Preset(
        "Four blobs",
        "Round, equal and well apart: the case that k-means gets right too.",
        tuple(Component(175, mean, (0.5, 0.5)) for mean in _BLOB_MEANS),
    ),
    # The map (x, y) -> (2x, 0.56y - 1.92x) turns a spread of 0.5 into 1, with correlation -0.96.
    "stretched_blobs": Preset(
        "Stretched blobs",
        "The four blobs under a linear map: ellipses fit them, and circles do not.",
        tuple(Component(175, (2 * x, round(0.56 * y - 1.92 * x, 2)), (1.0, 1.0), -0.96) for x, y in _BLOB_MEANS),
    ),
    "outliers": Preset(
        "Outliers",
        "Three groups and a few stray points, which drag Gaussian ellipses away. Student's t tails hold.",
        (
            Component(200, (0.0, 0.0), (1.0, 1.0), 0.5),
            Component(200, (4.0, 0.0), (1.0, 1.0), -0.5),
            Component(200, (2.0, 4.0), (1.3, 0.7)),
            Component(24, (2.5, 2.0), (9.0, 7.0)),
        ),
        {"On the groups": _unit_start([(0, 0), (4, 0), (2, 4)])},
        strays=1,
    ),
    "two_moons": Preset("Two moons", "Two curved groups that no pair of Gaussians fits: 100 points with noise 0.04."),
    "hidden_cells": Preset(
        "Hidden cells",
        "Three slanted groups with a share of their cells hidden, so that EM's guesses can be checked.",
        (
            Component(150, (0.0, 0.0), (1.0, 1.0), 0.8),
            Component(150, (4.0, 5.0), (1.0, 1.2), -0.7),
            Component(100, (8.0, 10.0), (1.2, 1.0), 0.6),
        ),
        hidden=0.25,
    ),
    "crossing_lines": Preset(
        "Crossing lines",
        "A mixture of regressions: y rises with x in one group, and falls in the other.",
        starts={"Tilted apart": _lines_start((4, 0.25), (6, -0.15)), "Above and below": _lines_start((7, 0), (3, 0))},
        draw=crossing_lines,
        families=_Y_ON_X,
    ),
    "groups_by_age": Preset(
        "Groups by age",
        "Three groups in x and y, whose weights depend on a covariate: age.",
        draw=groups_by_age,
        covariates=("age",),
    ),
}


def preset(
    key: str = DEFAULT_PRESET, seed: int = 0, components: Sequence[Component] | None = None, hidden: float | None = None
) -> Dataset:
    """Draw a preset of `PRESETS`, with its own components and share of hidden cells, or with edited ones."""
    if key not in PRESETS:
        raise InputError(f"There is no such preset. The presets are {', '.join(PRESETS)}.")
    if type(seed) is not int or not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be a whole number from 0 to {MAX_SEED:,}.")
    chosen = PRESETS[key]
    recipe: dict[str, Any] = {"preset": key, "seed": seed}
    if components is None or tuple(components) == chosen.components:
        frame, truth = gaussian_groups(chosen.components, seed) if chosen.components else chosen.draw(seed)
        name, starts = chosen.name, chosen.starts
    else:
        frame, truth = gaussian_groups(components, seed)
        name, starts = f"{chosen.name}, edited", {}
        recipe["components"] = [[int(c.size), list(c.mean), list(c.spread), c.correlation] for c in components]
    k = max(int(truth.labels.max()) + 1 - chosen.strays, 1)
    if hidden not in (None, chosen.hidden):
        recipe["hidden"] = hidden
    share = recipe.get("hidden", chosen.hidden)
    complete, frame = (frame, hide_cells(frame, share, seed)) if share and frame.shape[1] > 1 else (None, frame)
    drawn = Dataset.from_frame(name, frame, k=k, groups=truth, offered_starts=starts, recipe=recipe, complete=complete)
    families = {column: family_from(family) for column, family in chosen.families.items() if column in frame}
    return drawn.choose(families=families, covariates=chosen.covariates)
