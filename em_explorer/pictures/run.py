"""The whole picture of a mixture's run: what suits its columns, beside the climb of L."""

from typing import Any

import em_core as em
from em_core.analysis import lines_of
from em_core.data import Dataset
from em_explorer.pictures.column import column_panel
from em_explorer.pictures.curves import likelihood_panel
from em_explorer.pictures.lines import lines_panel
from em_explorer.pictures.mixture import mixture_panel
from em_explorer.pictures.panel import Layout, Panel, above, beside
from em_explorer.pictures.parameters import profile_panels
from em_explorer.pictures.shares import shares_panel

MOST_HISTOGRAMS = 3
MOST_BARS_BESIDE_THE_PICTURE = 8


def run_layout(result: em.Result, dataset: Dataset, **options: Any) -> Layout:
    """`options` are those of `mixture_panel`."""
    histograms = [column_panel(result, dataset, column) for column in _with_histograms(result)]
    lines = lines_of(result)
    histograms += [lines_panel(result, dataset, each) for each in lines[not result.gaussian_columns : MOST_HISTOGRAMS]]
    if histograms and not (result.gaussian_columns or lines):
        picture: Layout = above(*histograms)
    else:
        picture = mixture_panel(result, dataset, **options)
        picture = above(picture, beside(*histograms), sizes=(2, 1)) if histograms else picture
    bars, sizes = bars_with_the_picture(result)
    if sum(sizes) > MOST_BARS_BESIDE_THE_PICTURE:
        bars, sizes = [], []
    if result.schema.covariates:
        bars, sizes = [shares_panel(result, dataset.data)], [4]
    side = above(likelihood_panel(result), *bars, sizes=[6, *(size + 2 for size in sizes)])
    return beside(picture, side, sizes=(3, 2))


def bars_with_the_picture(result: em.Result) -> tuple[list[Panel], list[int]]:
    """None where the bars are the picture itself, or where every column is a measurement."""
    is_mixed = 0 < len(result.gaussian_columns) < len(result.columns)
    profiles = profile_panels(result) if is_mixed or _with_histograms(result) else []
    return [panel for panel, _ in profiles], [size for _, size in profiles]


def _with_histograms(result: em.Result) -> list[str]:
    numbers = [name for name in result.columns if name not in (*result.gaussian_columns, *result.levels)]
    numbers = [name for name in numbers if name not in [lines.column for lines in lines_of(result)]]
    return numbers if len(numbers) <= MOST_HISTOGRAMS and result.model.independent_rows else []
