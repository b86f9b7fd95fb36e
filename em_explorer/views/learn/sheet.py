"""A table of figures as on a sheet of paper: columns in groups, and a line of totals."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

import streamlit as st


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    total: str = ""


def show_sheet(groups: Mapping[str, Sequence[Column]]) -> None:
    """Groups of columns by their heading, which is left out if it is only spaces. All text is escaped."""
    columns = [(column, at == 0) for group in groups.values() for at, column in enumerate(group)]

    def line(tag: str, texts: Sequence[str]) -> str:
        openings = [
            f'<{tag} class="em-first">' if first and at else f"<{tag}>" for at, (_, first) in enumerate(columns)
        ]
        return "<tr>" + "".join(f"{o}{escape(text)}</{tag}>" for o, text in zip(openings, texts, strict=True)) + "</tr>"

    spans = "".join(f'<th colspan="{len(group)}">{escape(name)}</th>' for name, group in groups.items() if group)
    head = f"<tr>{spans}</tr>" * any(map(str.strip, groups)) + line("th", [column.heading for column, _ in columns])
    body = "".join(line("td", cells) for cells in zip(*(column.cells for column, _ in columns), strict=True))
    foot = line("td", [column.total for column, _ in columns]) * any(column.total for column, _ in columns)
    st.html(
        f'<div class="em-sheet"><table><thead>{head}</thead><tbody>{body}</tbody><tfoot>{foot}</tfoot></table></div>'
    )
