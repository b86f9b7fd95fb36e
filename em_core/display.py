"""How an answer shows itself in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd

from em_core.wording import number

MOST_ROWS, MOST_COLUMNS = 40, 20


def notebook_html(sentence: object, table: pd.DataFrame, notes: Iterable[object] = ()) -> str:
    """A sentence, a table and what else the reader must know. The classes keep a "$" from starting a formula."""
    cells = table.to_html(max_rows=MOST_ROWS, max_cols=MOST_COLUMNS, na_rep="", float_format=number, border=0)
    items = "".join(f"<li>{escape(str(note))}</li>" for note in notes)
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(str(sentence))}</p>{cells}<ul>{items}</ul></div>'
