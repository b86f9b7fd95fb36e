"""Small tables as HTML, which takes segments' colours and is copied into a spreadsheet whole."""

import html
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import streamlit as st

import em_core as em
from em_core.segments import Scores
from em_core.wording import percent
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.text import number

LONGEST_CELL = 80
MOST_COLUMNS = 40


def segment_colours(segmentation: em.Segmentation) -> list[str]:
    """For each label. Unless components are joined, these are their colours on the other pages."""
    return [colour(position) for position in range(len(segmentation.names))] + [NEUTRAL] * segmentation.model.noise


def text(value: object) -> str:
    whole = str(value)
    return html.escape(whole if len(whole) <= LONGEST_CELL else f"{whole[: LONGEST_CELL - 1]}…")


def swatch(shade: str) -> str:
    return f'<span class="em-swatch" style="background:{shade}"></span>'


def labels(segmentation: em.Segmentation) -> list[str]:
    """Each label's colour and name."""
    named = zip(segment_colours(segmentation), segmentation.label_names, strict=True)
    return [swatch(shade) + text(name) for shade, name in named]


def cell(markup: str, shade: str = NEUTRAL, strength: float = 0.0) -> str:
    tint = f' style="background:{shade}{round(110 * min(strength, 1)):02X}"' if strength > 0.04 else ""
    return f"<td{tint}>{markup}</td>"


def show_table(name: str, heads: Sequence[str], rows: Iterable[tuple[str, Iterable[str]]]) -> None:
    """Everything is markup already. A row is its heading and its `cell`s."""
    top = "".join(f"<th>{head}</th>" for head in heads)
    body = "".join(f'<tr><th scope="row">{heading}</th>{"".join(cells)}</tr>' for heading, cells in rows)
    table = f"<table><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>"
    st.html(f'<div class="em-table" data-table="{name}" tabindex="0">{table}</div>')


def show_rows(name: str, table: pd.DataFrame, scores: Scores, rows: np.ndarray) -> None:
    """Some rows of the table as it was written, each after its segment and its next likeliest one."""
    named, shown = labels(scores.segmentation), table.iloc[rows, :MOST_COLUMNS].astype("str").fillna("")
    has_rival, notes = len(named) > 1, scores.notes[rows]

    def placing(row: int) -> list[str]:
        if not scores.placed[row]:
            return [""] * (2 + has_rival)
        own, chances = scores.labels[row], scores.probabilities[row]
        rivals = [label for label in np.argsort(-chances)[:2] if label != own][:1]
        placings = [
            f"{named[label]} · {percent(chances[label])}" * int(chances[label] >= 5e-4) for label in (own, *rivals)
        ]
        return [*placings, number(scores.log_densities[row], 2)]

    heads = ["Row", scores.segmentation.noun.capitalize(), *["Next likeliest"] * has_rival, "Log-density"]
    if pd.notna(notes).any():
        shown.insert(0, "Note", pd.Series(notes).astype("str").fillna("").to_numpy(), allow_duplicates=True)
    lines = zip(rows, shown.itertuples(index=False, name=None), strict=True)
    cells = ((f"{row + 1:,}", map(cell, [*placing(row), *map(text, own)])) for row, own in lines)
    show_table(name, [*heads, *map(text, shown.columns)], cells)
