"""What a model declares is enough for the pages."""

import numpy as np
import pandas as pd

import em_core as em
from em_core.data import Dataset
from em_explorer.pictures import Panel, parameters_panel, run_layout
from em_explorer.widgets.typed_start import MOST_FIELDS, _fields
from tests.engine.test_contract import every_model
from tests.pages.test_player_data import unpacked


def panels_of(layout):
    return [layout] if isinstance(layout, Panel) else [panel for part in layout.parts for panel in panels_of(part)]


@every_model
def test_any_run_is_drawn_tabulated_and_typed_back(model, data, options):
    data = pd.DataFrame(data).rename(columns=str)
    result = em.run(model, data, "random_points", max_iter=1, **options)
    start = result.trace.params[0]

    table = unpacked(parameters_panel(result)[0])
    assert len(set(table["labels"])) == len(table["labels"])
    for _, array in start.items():
        assert np.isin(np.ravel(array)[-1], table["values"]["values"][0])

    fields = _fields(result)
    assert len(fields) == min(sum(array.ndim > 0 for _, array in start.items()), MOST_FIELDS)
    for field in fields:
        scale = 1 - start.noise if field.parameter.name == "weights" and model.noise else 1
        np.testing.assert_allclose(scale * field.parse(field.text), start.of(field.parameter), rtol=1e-4)

    if model.independent_rows:
        panels = panels_of(run_layout(result, Dataset.from_frame("any", data)))
        assert {panel.last for panel in panels} == {result.n_iter}
