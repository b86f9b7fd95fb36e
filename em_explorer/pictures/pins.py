"""Rows whose component is known: their marks on a picture, and the clicks that pin more."""

from collections.abc import Callable
from typing import Any

import numpy as np

import em_core as em
from em_core.data import Dataset
from em_explorer.pictures.drawn import DrawnRows

OnPins = Callable[[dict[int, int]], None]
"""Takes all the pins, as `Dataset.pins` holds them."""


def pin_entries(result: em.Result, drawn: DrawnRows, on_pins: OnPins | None) -> dict[str, Any]:
    """Each known row's place among the drawn ones, with its component."""
    known = result.schema.known
    labels = result.encoded(drawn.data).get(known.column, np.zeros(0)) if known else np.zeros(0)
    places = np.flatnonzero(~np.isnan(labels))
    return {"pins": np.column_stack([places, labels[places]]).astype(int).tolist(), "pinnable": on_pins is not None}


def hear_pins(event: dict[str, Any], dataset: Dataset, on_pins: OnPins | None) -> None:
    """Pinning a row to the component that it has already sets it free."""
    match event.get("pin"):
        case [int(row), int(component)] if on_pins:
            others = {other: label for other, label in dataset.pins.items() if other != row}
            on_pins(others if dataset.pins.get(row) == component else others | {row: component})
        case "none" if on_pins:
            on_pins({})
