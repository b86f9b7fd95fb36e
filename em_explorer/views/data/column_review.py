"""The table in which columns are reviewed and chosen."""

import pandas as pd
import streamlit as st

import em_core as em
from em_core.data import ColumnReview, Dataset, read_as_labels, review_columns
from em_core.errors import InputError
from em_core.family_names import family_class
from em_explorer.pictures.palette import NEUTRAL
from em_explorer.text import markdown_text
from em_explorer.widgets.editor import edit_dataset
from em_explorer.widgets.families import family_settings
from em_explorer.widgets.terms import TERMS
from em_explorer.workspace.dataset import current_dataset, set_dataset
from em_explorer.workspace.work import compute

_WEIGHTS = "Row weights"
_ROW_HEIGHT = 32
_MOST_ROWS_SHOWN = 12
_ROLE_HELP = f"Double-click to change. {TERMS['family'].meaning} Row weights say how many times each row occurs."


def column_review() -> None:
    dataset = current_dataset()
    as_labels = read_as_labels(dataset)
    inputs = (dataset.contents.digest, dataset.logged, dataset.restore_codes, dataset.weight_column, as_labels)
    reviews = compute("review", inputs, lambda progress: review_columns(dataset, progress), "Reviewing the columns")
    if reviews is None:
        return
    config = st.column_config
    longest = max(len(column.name) for column in reviews)
    roles = dict.fromkeys([*em.family_titles().values(), *(_title(dataset, column) for column in reviews), _WEIGHTS])
    columns = {
        "Use": config.CheckboxColumn(width=62),
        "Column": config.TextColumn(width=min(70 + 6 * longest, 200)),
        "Kind": config.TextColumn(width=100, help="A guess, which decides only whether the column starts ticked."),
        "Histogram": config.BarChartColumn(width=110, y_min=0, y_max=1, color=NEUTRAL),
        "Values": config.TextColumn(width=175),
        "Gaps": config.NumberColumn(width=60, format="localized"),
        "Model as": config.SelectboxColumn(width=150, options=list(roles), help=_ROLE_HELP),
        "Notes": config.TextColumn(width=450),
    }
    table = pd.DataFrame([_row(dataset, column) for column in reviews])
    with st.container(key="data-review"):
        edit_dataset(
            "column-review",
            table,
            lambda edited: _chosen(dataset, reviews, edited),
            column_config=columns,
            disabled=[name for name in table if name not in ("Use", "Model as")],
            placeholder="",
            row_height=_ROW_HEIGHT,
            height=_ROW_HEIGHT * min(len(table), _MOST_ROWS_SHOWN) + 37,
        )
    for column in reviews:
        if column.codes and column.name in current_dataset().columns:
            _restore_switch(column)
    with st.container(width=430):
        for name in current_dataset().families:
            family_settings("review-family", name, current_dataset())


def _title(dataset: Dataset, column: ColumnReview) -> str:
    return family_class(dataset.families.get(column.name, column.family)).title


def _row(dataset: Dataset, column: ColumnReview) -> dict[str, object]:
    is_weights = column.name == dataset.weight_column
    role = _WEIGHTS if is_weights else _title(dataset, column)
    return {
        "Use": is_weights or column.name in dataset.columns,
        "Column": column.name,
        "Kind": column.kind,
        "Histogram": [count / (max(column.histogram) or 1) for count in column.histogram],
        "Values": column.summary,
        "Gaps": column.gaps,
        "Model as": None if dataset.values[column.name].dtype.kind == "M" else role,
        "Notes": " ".join(column.notes),
    }


def _chosen(dataset: Dataset, reviews: list[ColumnReview], table: pd.DataFrame) -> Dataset:
    roles = {
        column.name: role for column, role, used in zip(reviews, table["Model as"], table["Use"], strict=True) if used
    }
    weights = [name for name, role in roles.items() if role == _WEIGHTS]
    if len(weights) > 1:
        raise InputError(f"Only one column can hold the rows' weights, not both “{weights[0]}” and “{weights[1]}”.")
    names, families = {title: name for name, title in em.family_titles().items()}, dict(dataset.families)
    for column in reviews:
        if (role := roles.get(column.name)) in names and role != _title(dataset, column):
            families[column.name] = names[role]
            if names[role] == column.family:
                del families[column.name]
    in_order = [name for name in (*dataset.columns, *roles) if name in roles]
    return dataset.choose(in_order, families=families, weight_column=weights[0] if weights else None)


def _restore_switch(column: ColumnReview) -> None:
    def switch() -> None:
        dataset = current_dataset()
        set_dataset(dataset.choose(restore_codes=set(dataset.restore_codes) ^ {column.name}))

    key = f"restore-{column.name}"
    st.session_state[key] = column.name in current_dataset().restore_codes
    label = f"In “{column.name}”, {column.listed_codes} is a real value, not a code for “missing”"
    st.checkbox(markdown_text(label), key=key, on_change=switch)
