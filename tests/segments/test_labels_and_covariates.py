"""Segments with a column of known labels, and beside columns that only describe them."""

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.data import sample
from em_core.segments import compared, outside_columns, with_covariates
from tests.made_up import groups

PENGUINS = sample("penguins").values.drop(columns=["island", "sex"], errors="ignore")


def test_a_few_labels_name_the_segments_and_pin_their_rows(tmp_path):
    labels = PENGUINS.species.where(PENGUINS.index % 20 == 0)
    labels[1] = "Gentoo"  # wrongly
    table = PENGUINS.assign(species=labels)
    found = em.find_segments(table, labels="species")
    placed = found.score(table).to_frame().segment.astype(str)
    assert found.names == ("Adelie", "Chinstrap", "Gentoo")
    assert (placed == labels)[labels.notna()].all()
    assert (placed == PENGUINS.species).mean() > 0.95
    assert "species" not in found.score(table).fillable
    loaded = em.load_model(em.save_model(found))
    assert loaded.score(table.drop(columns="species")).to_frame().segment[1] == "Adelie"
    assert found.with_k(4).names == (*found.names, "Segment 4")
    with pytest.raises(em.InputError, match="3 labels, which need a segment each"):
        found.with_k(2)
    with pytest.raises(em.InputError, match="name of a column"):
        em.find_segments(table, labels=labels)


def test_a_column_that_only_the_labels_relate_to_is_used_and_accuracy_is_not_flattered():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=2000)
    table = pd.DataFrame(groups(2000, 3, 1)[0]).assign(telling=random.normal(labels), label=labels)
    found = em.find_segments(table, labels="label")
    accuracy = float(found.verdict.why_this_fit.split("%")[0].split()[-1])
    assert "discriminant analysis" in found.verdict.why_this_fit
    assert accuracy == pytest.approx(69.1, abs=3)  # Φ(1/2)


def test_labels_outside_the_searched_rows_still_number_the_segments():
    rows, truth = groups(60_000, 2, 3, apart=8)
    table = pd.DataFrame(rows).assign(label=pd.Series(np.array(["c", "a", "b"])[truth][:12]))
    placed = em.find_segments(table, labels="label").score(table).labels
    assert (placed == np.array([2, 0, 1])[truth]).mean() > 0.95


def test_a_column_that_only_describes_is_corrected_for_misclassification():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=5000)
    table = pd.DataFrame(random.normal(1.3 * truth[:, None], 1, (5000, 3))).assign(
        spend=random.normal(10.0 * truth, 3), member=random.random(5000) < 0.2 + 0.6 * truth
    )
    found = em.find_segments(table, k=2, treat=dict.fromkeys(["spend", "member"], "describe only"))
    profile = em.profile(found).to_frame().set_index("column").value
    assert outside_columns(found) == ["spend", "member"]
    assert np.ptp(profile["spend"]) == pytest.approx(10, abs=0.6)
    assert np.ptp(table.spend.groupby(found.score(table).labels).mean()) < 8
    assert np.ptp(profile["member"]) == pytest.approx(0.6, abs=0.06)
    np.testing.assert_allclose(compared(found, "spend").means[0], profile["spend"])
    assert compared(found, "member").p_value < 1e-6
    result, _ = with_covariates(found, ["member"])
    assert np.ptp(result.params.log_odds) == pytest.approx(np.log(16), abs=0.3)
