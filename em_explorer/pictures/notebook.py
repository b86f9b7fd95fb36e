"""The player and the app's figures, for results made in Python."""

from contextlib import suppress
from typing import Any

import pandas as pd
import plotly.graph_objects as go

import em_core as em
from em_core.data import Dataset, Series
from em_core.segments import Profiles
from em_explorer.pictures import criteria, profiles
from em_explorer.pictures.chain_run import chain_layout
from em_explorer.pictures.document import Document
from em_explorer.pictures.page import player_page
from em_explorer.pictures.plane import plane_of
from em_explorer.pictures.run import run_layout
from em_explorer.pictures.segments import segments_figure
from em_explorer.pictures.steps import window_from
from em_explorer.pictures.thumbnails import Pictures
from em_explorer.text import plotly_text

Answer = em.Result | em.Choice | em.FoundSegments


def play(result: Answer, data: Any = None, weights: Any = None, sequences: Any = None) -> Document:
    """The app's player, which shows itself in a notebook. `.save(path)` writes it as one HTML file.

    `data`, `weights` and `sequences` are those of the fit; found segments have their own. The player holds the points
    that it draws. A search keeps only its last steps, so its best start is run again.
    """
    if isinstance(result, em.FoundSegments):
        data, weights = result.data, result.weights
        result = em.run(result.model, data, result.start, weights=weights)
    result = _best(result)
    if not isinstance(result, em.Result):
        raise em.InputError("This needs the answer of `em.run`, `em.fit`, `em.select` or `em.find_segments`.")
    dataset = _dataset(result, data, weights, sequences)
    if result.optima and not result.schema.known:
        with suppress(em.InputError):  # such as other rows than those fitted, which can still be drawn
            result = em.run(result.model, data, result.optima[0].start, weights=weights, sequences=sequences)
    if result.model.independent_rows:
        return player_page(run_layout(result, dataset))
    series = Series(dataset, within=None if sequences is None else dataset.values.columns[-1])
    return player_page(chain_layout(result, series, result.columns[0], window_from(0, len(dataset.values))))


def fit_figure(result: em.Fitted | em.Choice, data: Any = None, weights: Any = None) -> go.Figure:
    """The rows under the components. Found segments need no `data`."""
    if isinstance(result, em.FoundSegments):
        return _plain(segments_figure(result))
    fitted = _best(result)
    pictures = Pictures(fitted, dataset := _dataset(fitted, data, weights))
    figure = pictures.of(fitted).update_layout(title=plotly_text(pictures.caption), title_font_size=14)
    titles = plane_of(fitted, dataset).titles if fitted.gaussian_columns else []
    for update, title in zip((figure.update_xaxes, figure.update_yaxes), titles, strict=False):
        update(title=plotly_text(title), showticklabels=True, showgrid=True, fixedrange=False)
    return _plain(figure)


def criteria_figure(choice: em.Choice | em.FoundSegments, criterion: str | None = None) -> go.Figure:
    """What K was chosen by, or else "BIC", "AIC" or "ICL", against K."""
    if criterion not in (None, *criteria.CRITERIA):
        raise em.InputError(f"The criterion must be one of {', '.join(criteria.CRITERIA)}.")
    if isinstance(choice, em.FoundSegments):
        return criteria_figure(choice.choice, criterion) if criterion else _plain(criteria.score_figure(choice))
    return _plain(criteria.criteria_figure(choice.table, criterion or "BIC"))


def profile_figure(result: em.Fitted | em.Choice | Profiles) -> go.Figure:
    """How far each segment lies from the whole, in the columns that differ most."""
    return _plain(profiles.profile_figure(result if isinstance(result, Profiles) else em.profile(_best(result))))


def _best(result: Any) -> Any:
    return result.best if isinstance(result, em.Choice) else result


def _dataset(fitted: em.Fitted, data: Any, weights: Any, sequences: Any = None) -> Dataset:
    """The columns that the model uses, and after them the weights or the sequence ids."""
    if data is None:
        raise em.InputError("Give the data too: a result does not keep the rows that it was fitted to.")
    frame = pd.DataFrame({name: pd.Series(cells).array for name, cells in fitted.schema.find(data).items()})
    columns, extra = tuple(frame.columns), "weight" if sequences is None else "sequence"
    if (cells := weights if sequences is None else sequences) is None:
        return Dataset.from_frame("", frame)
    if len(cells) != len(frame):
        raise em.InputError(f"There must be one {extra} for each of the {len(frame):,} rows.")
    while extra in columns:
        extra += "′"
    frame[extra] = pd.Series(cells).array
    return Dataset.from_frame("", frame, columns, weight_column=extra if sequences is None else None)


def _plain(figure: go.Figure) -> go.Figure:
    """In the app, Streamlit's theme does this."""
    return figure.update_layout(template="plotly_white", margin={"t": 48, "r": 24})
