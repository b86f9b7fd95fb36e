"""Segments or states as one HTML file to send, which opens offline and prints."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader

import em_core as em
from em_core.progress import Progress, reporting
from em_core.wording import percent
from em_core.writing import Memo, segment_memo, state_memo
from em_explorer.pictures import tables
from em_explorer.pictures.document import Document
from em_explorer.pictures.page import BROWSER, packed_plotly
from em_explorer.pictures.profiles import trait_figure
from em_explorer.pictures.segments import about_the_picture, segments_figure
from em_explorer.pictures.states import states_figure

MOST_TRAITS, SEGMENTS_A_TABLE, MOST_NOTES = 5, 4, 12
_TEMPLATES = Environment(loader=FileSystemLoader(BROWSER), autoescape=True)


def report(
    found: em.FoundSegments | em.Result,
    table: Any,
    name: str = "",
    notes: Sequence[str] | None = None,
    progress: Progress | None = None,
    sequences: Any = None,
    order: Any = None,
    seed: int | None = None,
) -> Document:
    """The report on what `em.find_segments` found in `table`, or on a hidden Markov model that was fitted to it.

    `name` is the table's. `notes` say how it was read, and by default are those of `em.read_table`. For a chain,
    `sequences` and `order` are as for `score`, and its `seed` may be given for the methods.
    """
    with reporting(progress) as report:
        if isinstance(found, em.FoundSegments):
            memo = segment_memo(found, table, report)
            parts = _of_segments(found)
        elif isinstance(found, em.Result) and not found.model.independent_rows:
            memo = state_memo(found, table, report, sequences, order, seed)
            parts = _of_states(memo)
        else:
            raise em.InputError("A report needs the result of `em.find_segments`, or a fitted hidden Markov model.")
    profiles, segmentation = memo.profiles, memo.scores.segmentation
    traits, k = min(len(tables.telling_measures(profiles)), MOST_TRAITS), len(segmentation.names)
    blocks = range(0, k, SEGMENTS_A_TABLE + (k == SEGMENTS_A_TABLE + 1))
    page = _TEMPLATES.get_template("report.html").render(
        memo=memo,
        noun=segmentation.noun,
        title=f"{segmentation.noun.capitalize()}s" + f" of {name}" * bool(name),
        labels=tables.labels(segmentation),
        traits=[_packed(trait_figure(profiles, position, traits)) for position in range(k) if k > 1],
        trait_height=26 + 21 * traits,
        profile_tables=[tables.profile_table(profiles, slice(first, first + blocks.step)) for first in blocks],
        about_profiles=tables.about_profiles(profiles),
        notes=list(getattr(table, "attrs", {}).get("findings", ()) if notes is None else notes)[:MOST_NOTES],
        plotly=packed_plotly(),
        **parts,
    )
    return Document(page)


def _of_segments(found: em.FoundSegments) -> dict[str, str]:
    return {
        "picture": _packed(segments_figure(found)),
        "about_the_picture": about_the_picture(found),
        "columns": tables.columns_table(found),
        "about_columns": tables.about_columns(found),
    }


def _of_states(memo: Memo) -> dict[str, str]:
    states = memo.scores.segmentation
    names, (figure, caption) = tables.labels(states), states_figure(memo.scores, memo.profiles)
    chances = [[tables.cell(percent(one), strength=one) for one in line] for line in states.params.transitions]
    families = [(tables.text(name), [tables.cell(states.schema.families[name].title)]) for name in states.columns]
    return {
        "picture": _packed(figure),
        "about_the_picture": caption,
        "transitions": tables.table("transitions", ["", *names], zip(names, chances, strict=True)),
        "columns": tables.table("columns", ["Column", "Modelled as"], families),
    }


def _packed(figure: go.Figure) -> str:
    look = {"margin": {"l": 0, "r": 4, "t": 0, "b": 0}, "font": {"family": "system-ui, sans-serif", "size": 12}}
    axes = {"automargin": True, "gridcolor": "#E8EAED", "linecolor": "#B5B9C0", "ticklabelstandoff": 4}
    figure.layout.template = {"layout": look | {"xaxis": axes, "yaxis": axes, "minreducedheight": 10}}
    return figure.to_json()
