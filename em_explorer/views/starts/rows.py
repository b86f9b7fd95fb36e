"""Hundreds of runs on large data use a random sample of its rows, unless the visitor asks for all."""

from dataclasses import replace

import numpy as np
import streamlit as st

from em_core.data import Contents, Dataset, Truth, sampled_rows
from em_explorer.views.starts.state import Desk

SAMPLE_ROWS = 5_000


def is_large(dataset: Dataset) -> bool:
    return len(dataset.data) > 2 * SAMPLE_ROWS


def sample_rows(dataset: Dataset) -> np.ndarray:
    return sampled_rows(len(dataset.data), SAMPLE_ROWS)


def sampled(dataset: Dataset) -> Dataset:
    """The data itself unless it is large. The sample is the same each time."""
    if not is_large(dataset):
        return dataset
    rows = sample_rows(dataset)
    values = dataset.contents.values.iloc[rows].reset_index(drop=True)
    contents = Contents(values, values, file_digest=f"{dataset.contents.digest} sampled")
    groups: Truth | None = dataset.groups and replace(dataset.groups, labels=dataset.groups.labels[rows])
    pins = {at: dataset.pins[row] for at, row in enumerate(rows.tolist()) if row in dataset.pins}
    return replace(dataset, contents=contents, groups=groups, complete=None, pins=pins)


def rows_control(desk: Desk) -> Dataset:
    """The data for a batch of runs, with a word and a switch where that may be a sample."""
    dataset = desk.dataset
    if not is_large(dataset):
        return dataset
    st.toggle(f"Use all {len(dataset.data):,} rows", **desk.planned("all_rows", desk.plan.all_rows))
    if desk.plan.all_rows:
        return dataset
    st.caption(f"These runs use a random {SAMPLE_ROWS:,} rows, and L is that of those rows.")
    return sampled(dataset)
