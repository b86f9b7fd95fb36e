"""Tables on the page."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from em_core.segments import Scores
from em_core.wording import percent
from em_explorer.pictures.tables import MOST_COLUMNS, Row, cell, labels, table, text
from em_explorer.text import number


def show_table(name: str, heads: Sequence[str], rows: Iterable[Row]) -> None:
    st.html(table(name, heads, rows))


def show_rows(name: str, written: pd.DataFrame, scores: Scores, rows: np.ndarray) -> None:
    """Some rows of the table as it was written, each after its segment and its next likeliest one."""
    named, shown = labels(scores.segmentation), written.iloc[rows, :MOST_COLUMNS].astype("str").fillna("")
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
