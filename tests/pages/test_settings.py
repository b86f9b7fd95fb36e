import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from em_core.data.presets import preset
from em_core.data.samples import sample
from em_core.errors import InputError
from em_explorer.workspace.settings import Settings

PARAMETERS = ["weights", "means", "covariances", "rates", "noise", "degrees_of_freedom"]
FAITHFUL = sample("faithful")
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "full", "kmeans", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*PARAMETERS, "x"]), inner, max_size=2),
    max_leaves=5,
)


def test_settings_that_went_through_json_give_the_same_run():
    drawn = Settings(k=3, start="random_points", seed=4, prior=True, noise=True, max_iter=30)
    first = drawn.run(FAITHFUL)
    exact = replace(drawn, start=first.trace.params[0])
    reopened = Settings.from_json(json.loads(json.dumps(exact.to_json())))
    assert reopened == exact
    np.testing.assert_allclose(reopened.run(FAITHFUL).trace.objective, first.trace.objective)


@pytest.mark.parametrize("name", Settings().to_json())
@given(value=JSON)
def test_any_json_gives_a_run_or_a_message(name, value):
    with suppress(InputError):
        assert np.isfinite(Settings.from_json({"max_iter": 2, name: value}).run(FAITHFUL).log_likelihood)


@pytest.mark.parametrize("dataset", [FAITHFUL, preset()], ids=["by the means", "by the truth"])
def test_components_keep_their_numbers_from_seed_to_seed(dataset):
    results = [Settings(k=dataset.k, start="kmeans", seed=seed).run(dataset) for seed in range(5)]
    expected = dataset.truth.means if dataset.truth else results[0].params.means
    for result in results:
        np.testing.assert_allclose(result.params.means, expected, atol=0.3)
        np.testing.assert_allclose(result.sizes, result.predict_proba(dataset.data).sum(axis=0))


def test_the_opening_run_moves_visibly_for_fifteen_iterations():
    dataset = preset()
    means = Settings(k=3, start=next(iter(dataset.starts))).run(dataset).trace.params.means
    assert (np.linalg.norm(np.diff(means[:16], axis=0), axis=2).max(axis=1) > 0.03).all()
