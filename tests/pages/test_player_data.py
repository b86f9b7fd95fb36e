import json
from base64 import b64decode

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import em_core as em
from em_core.data.dataset import Dataset
from em_explorer.pictures import Line, curve_panel, likelihood_panel, mixture_panel
from em_explorer.pictures.drawn import MOST_POINTS
from em_explorer.pictures.packing import FEWEST_FRAMES, kept_iterations
from em_explorer.workspace.settings import Settings


def unpacked(panel):
    def array(value):
        if "$array" not in value:
            return value
        return np.frombuffer(b64decode(value["bytes"]), value["$array"]).reshape(value["shape"])

    return json.loads(panel.packed, object_hook=array)


def two_groups(rows, columns):
    values = np.random.default_rng(0).normal(size=(rows, columns)) + 4 * (np.arange(rows) % 2)[:, None]
    return pd.DataFrame(values).add_prefix("x")


@given(st.integers(0, 100_000), st.integers(0, 300))
def test_thinning_keeps_both_ends_within_the_budget(last, most):
    kept = kept_iterations(last, most)
    assert (kept[0], kept[-1]) == (0, last)
    assert len(kept) <= max(most, FEWEST_FRAMES)
    assert (np.diff(kept) > 0).all()


def test_large_data_is_drawn_from_a_sample_with_the_engines_responsibilities():
    dataset = Dataset.from_frame("large", two_groups(30_000, 3))
    result = Settings(max_iter=4).run(dataset)
    data = unpacked(mixture_panel(result, dataset))
    assert data["note"] == f"All 30,000 rows are fitted; a random {MOST_POINTS:,} are drawn."
    expected = result.at(1).predict_proba(dataset.data)[data["rows"].astype(int)]
    np.testing.assert_allclose(data["responsibilities"]["values"][1] / 255, expected, atol=0.5 / 255)


def test_weights_size_the_points_and_rows_without_any_are_not_drawn():
    frame = two_groups(60, 2).assign(count=np.tile([0, 1, 4], 20))
    dataset = Dataset.from_frame("weighted", frame).choose(weight_column="count")
    data = unpacked(mixture_panel(Settings().run(dataset), dataset))
    assert data["rows"][:4].tolist() == [1, 2, 4, 5]
    assert data["sizes"][1] == 2 * data["sizes"][0]


def test_a_missing_value_code_is_drawn_as_a_gap():
    frame = two_groups(200, 2)
    frame.iloc[:10, 0] = 9999
    dataset = Dataset.from_frame("coded", frame)
    data = unpacked(mixture_panel(Settings().run(dataset), dataset))
    assert data["incomplete"].tolist() == list(range(10))
    assert data["ranges"][0][1] < 10


def test_with_a_prior_the_curve_is_the_objective_that_climbs():
    result = em.run(em.Mixture(3, prior=em.Prior()), two_groups(40, 2))
    np.testing.assert_array_equal(unpacked(likelihood_panel(result))["lines"][0]["values"], result.trace.objective)


def test_among_several_curves_the_first_step_gives_way_to_the_ends():
    lines = [Line(np.r_[first, np.linspace(-240, end, 20)]) for first, end in [(-390, -203), (-330, -212)]]
    scale = unpacked(curve_panel(lines, "Log-likelihood", "L"))["scales"][0]
    assert -260 < scale["range"][0] < -240
    assert scale["note"] == "Iteration 0 lies below the chart, as low as −390.000."
