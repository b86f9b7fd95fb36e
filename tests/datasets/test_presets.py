import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import em_core as em
from em_core.data.generators import Component, gaussian_groups
from em_core.data.origin import from_origin
from em_core.data.presets import PRESETS, preset
from em_core.data.samples import SAMPLES, sample
from em_core.lessons.hidden_cells import compare_treatments
from em_core.limits import MAX_GENERATED_ROWS


def test_generated_groups_have_the_sizes_means_and_covariances_asked_for():
    components = [Component(30_000, (1, -2, 0), (1, 2, 0.5), 0.6), Component(20_000, (9, 9, 9), (3, 1, 1), -0.3)]
    frame, truth = gaussian_groups(components, seed=0)
    for label, component in enumerate(components):
        points = frame[truth.labels == label]
        assert len(points) == component.size
        np.testing.assert_allclose(points.mean(), component.mean, atol=0.06)
        np.testing.assert_allclose(points.std(), component.spread, rtol=0.02)
        np.testing.assert_allclose(points.corr().to_numpy()[np.triu_indices(3, 1)], component.correlation, atol=0.02)


@pytest.mark.parametrize(
    ("component", "cause"),
    [
        (Component(0, (0,), (1,)), "size"),
        (Component(MAX_GENERATED_ROWS + 1, (0,), (1,)), "size"),
        (Component(np.nan, (0,), (1,)), "size"),
        (Component(5, (np.nan,), (1,)), "mean"),
        (Component(5, (0,), (-1,)), "positive spread"),
        (Component(5, (0, 0), (1, 1), 1), "positive definite"),
        (Component(5, (0, 0, 0), (1, 1, 1), -0.6), "positive definite"),
        (Component(5, (0,) * 6, (1,) * 6), "dimensions"),
    ],
)
def test_an_impossible_component_is_refused_with_its_cause(component, cause):
    with pytest.raises(em.InputError, match=cause):
        gaussian_groups([component], seed=0)


def test_the_textbook_start_climbs_as_published():
    per_row = []
    for seed in range(200):
        dataset = preset(seed=seed)
        named = dataset.starts["Textbook start"]
        result = em.run(em.Mixture(3, "diag"), dataset.data, named.start, eps1=0, eps2=0, max_iter=4)
        per_row.append(result.trace.log_likelihood / 2000)
    errors = np.abs(np.mean(per_row, axis=0) - [-8.154, -4.714, -4.712, -4.711, -4.711])
    assert (errors < [0.03, 0.006, 0.006, 0.006, 0.006]).all()


@pytest.mark.parametrize(
    "dataset",
    [
        *(preset(key, seed=3) for key in PRESETS),
        *map(sample, SAMPLES),
        preset("four_blobs", 1, [Component(20, (0.0, 1.0), (1.0, 2.0), 0.5)], hidden=0.1),
        preset("hidden_cells", hidden=0),
        sample("penguins")
        .with_log("body_mass_g")
        .choose(["log(body_mass_g)", "year"], families={"year": "categorical"}),
    ],
    ids=lambda dataset: dataset.name,
)
def test_a_preset_or_sample_is_built_again_from_its_origin(dataset):
    again = from_origin(json.loads(json.dumps(dataset.origin)))
    assert again.digest == dataset.digest
    pd.testing.assert_frame_equal(again.data, dataset.data)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 99) | st.floats() | st.sampled_from(["x", "y", "iris", "poisson"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["x", "y"]), inner),
    max_leaves=6,
)
FIELDS = ["preset", "seed", "components", "hidden", "logged", "columns", "families", "weight_column", "restore_codes"]


@given(st.dictionaries(st.sampled_from(FIELDS), JSON, min_size=1, max_size=2))
def test_a_damaged_origin_gives_data_or_a_clear_error(damage):
    try:
        outcome = from_origin(preset("hidden_cells").origin | damage).columns
    except em.InputError as error:
        outcome = str(error)
    assert outcome


def test_the_share_of_cells_asked_for_is_hidden_and_no_row_is_emptied():
    dataset = preset("hidden_cells", hidden=0.4)
    hidden = dataset.data.isna()
    assert hidden.to_numpy().mean() == 0.4
    assert not hidden.all(axis=1).any()
    pd.testing.assert_frame_equal(dataset.complete.mask(hidden), dataset.data)


def test_em_recovers_hidden_cells_better_than_mean_filling_and_dropping_rows():
    recoveries = []
    for seed in range(5):
        dataset = preset("hidden_cells", seed)
        recoveries.append(recovery := compare_treatments(dataset.data, dataset.complete, dataset.k))
        misses = (dataset.complete - dataset.data.mean())[dataset.data.isna()].to_numpy()
        assert recovery.mean_filling.error == pytest.approx(np.sqrt(np.nanmean(misses**2)))
        assert recovery.dropping.rows == dataset.data.notna().all(axis=1).sum()
        assert recovery.em.error < recovery.mean_filling.error / 2
        assert recovery.covered > 0.88
    ways = [[each.em, each.dropping, each.mean_filling] for each in recoveries]
    by_em, by_dropping, by_mean = np.mean([[way.shortfall for way in row] for row in ways], axis=0)
    assert 0 < by_em < by_dropping < by_mean


@pytest.mark.parametrize("seed", range(4))
def test_outliers_drag_gaussian_means_off_their_groups_and_t_means_hold(seed):
    dataset = preset("outliers", seed)
    start = dataset.starts["On the groups"].start
    runs = [em.run(em.Mixture(3, tails=tails), dataset.data, start) for tails in em.TAILS]
    gaussian, student = (np.abs(run.params.means - dataset.truth.means[:3]).max() for run in runs)
    assert student < 0.4 < 1.5 < gaussian
