"""What the pages build from a model that is given inputs, covariates or pins."""

from urllib.parse import parse_qsl

import numpy as np
import pytest

import em_core as em
from em_core.analysis import best_start, lines_of
from em_core.data import Dataset, preset
from em_core.lessons.bound import Landscape
from em_explorer.pictures import parameters_panel, run_layout
from em_explorer.pictures.panel import panels_of
from em_explorer.workspace.links import Link, read_link, write_link
from em_explorer.workspace.settings import Settings
from tests.made_up import conditional_table, with_gaps

TABLE = Dataset.from_frame("Given", with_gaps(conditional_table()[0], 0.05))
LINES = {"y": em.Regression(on=("region", "x"))}
CASES = {
    "lines": (preset("crossing_lines", hidden=0.1), ["lines", "curve"]),
    "pinned lines": (preset("crossing_lines").choose(pins={3: 1}), ["lines", "curve"]),
    "covariates": (preset("groups_by_age"), ["scatter", "curve", "shares"]),
    "pins": (preset("two_bumps").choose(pins={0: 0, 7: 1}), ["density", "curve"]),
    "all": (
        TABLE.choose(families=LINES | {"known": em.Known(("a", "b"))}, covariates=["region", "age"]),
        ["density", "lines", "curve", "shares"],
    ),
}


@pytest.mark.parametrize(("dataset", "kinds"), CASES.values(), ids=CASES)
def test_a_run_is_drawn_searched_and_carried_by_a_link(dataset, kinds):
    result = Settings().run(dataset)
    assert [panel.kind for panel in panels_of(run_layout(result, dataset))] == kinds
    assert parameters_panel(result)[0].last == result.n_iter
    assert Landscape(result, dataset.data, None).problem.n_parameters == result.n_parameters
    assert best_start(result.model, dataset.data).fit.log_likelihood >= result.log_likelihood - 1e-3
    if dataset.recipe:
        link = read_link(dict(parse_qsl(write_link(Link(dataset, Settings())))))
        assert link.settings.run(link.dataset).log_likelihood == result.log_likelihood


def test_a_dragged_line_passes_through_its_handles_with_the_other_inputs_at_their_means():
    result = Settings().run(TABLE.choose(["x", "y", "region"], families=LINES))
    (lines,), ends = lines_of(result), np.array([[[1.0, 2], [9, 5]], [[1, 7], [9, -3]]])
    start = result.params.as_dict() | {"coefficients": {"y": lines.moved(result.params, ends)}}
    moved = em.run(result.model, TABLE.data[["x", "y", "region"]], start, max_iter=0)
    np.testing.assert_allclose(lines.through(moved.params, np.array([1.0, 9])), ends)


def test_leaving_out_an_input_ends_its_regression():
    assert preset("crossing_lines").choose(["y"]).families == {}
