"""Putting a still Plotly figure on a page. What moves goes through the player."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st


def show_figure(figure: go.Figure, key: str, height: int, **options: Any) -> Any:
    figure.update_layout(height=height, margin={"l": 0, "r": 0, "t": 8, "b": 0}, dragmode=False)
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)
