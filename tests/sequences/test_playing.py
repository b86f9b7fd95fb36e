import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.analysis.starts.best_start import start_toward
from em_core.data.dataset import Dataset
from em_core.data.samples import sample
from em_core.data.series import Series
from em_core.progress import silent
from em_explorer.pictures.steps import Frames, window_from


def test_dots_and_gaps_of_a_sampled_series_are_placed_by_all_its_steps():
    random = np.random.default_rng(0)
    states = np.repeat(random.integers(0, 2, 600), 20)
    table = pd.DataFrame(random.normal(2 * states[:, None], 1, (12_000, 2)), columns=["x", "y"])
    table.loc[::7, "x"] = np.nan
    series = Series(Dataset.from_frame("long", table.assign(who=np.arange(12_000) // 500))).ordered(None, "who")
    result = em.run(em.HiddenMarkov(2), table, max_iter=4, sequences=series.sequences)
    frames = Frames(result, series, window_from(11_900, 12_000), silent)
    posteriors, rows = result.at(2).predict_proba(table, series.sequences), frames.drawn.rows
    assert frames.drawn.sampled
    assert frames.dots["values"][2] / 255 == pytest.approx(posteriors[rows], abs=0.002)
    assert frames.window["values"][2] / 255 == pytest.approx(posteriors[11_000:], abs=0.002)
    assert frames.weights["values"][2] == pytest.approx(posteriors.mean(axis=0))
    assert frames.drawn.expected(result) == pytest.approx(result.impute(table, series.sequences)[0].to_numpy()[rows])


def test_each_optimum_of_a_search_has_a_start_that_climbs_to_it():
    dataset = sample("earthquakes")
    model = em.HiddenMarkov(4, families=dataset.families)
    optima = em.fit(model, dataset.data).optima[:5]
    assert len(optima) > 1
    for optimum in optima:
        result = em.run(model, dataset.data, start_toward(optimum, model, dataset.data))
        assert result.log_likelihood == pytest.approx(optimum.log_likelihood, abs=0.06)
