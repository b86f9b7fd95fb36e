import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import circmean
from sklearn.metrics import adjusted_rand_score

import em_core as em
from benchmarks.business import customers
from em_core.segments import Treatment, describe
from em_core.segments.dummies import dummies_among
from tests.made_up import groups, with_gaps


def random(seed=0):
    return np.random.default_rng(seed)


def blobs(n=300, k=3, apart=6.0, seed=0):
    labels = np.arange(n) % k
    rows = random(seed).normal(size=(n, 2)) + apart * np.array([[0, 0], [1, 0.3], [0.3, 1], [1.3, 1.3]])[labels]
    return pd.DataFrame(rows + 20, columns=["a", "b"]), labels


def agreement(found, table, labels):
    return adjusted_rand_score(labels, found.score(table).labels)


def test_an_unrelated_category_of_fifty_levels_does_no_harm_and_is_named():
    table, labels = blobs()
    table["store"] = random(1).choice([f"s{at}" for at in range(50)], 300)
    found = em.find_segments(table)
    assert agreement(found, table, labels) > 0.95
    assert found.treatments["store"].how == "describe only"
    assert "“store”" in str(found.findings[0])
    assert found.ranked_columns.index[-1] == "store"
    assert found.ranked_columns["store"] < 0.03


def test_another_k_from_a_result_is_what_asking_for_it_gives():
    table = groups(200, 3, 3, 4.0, seed=1)[0]
    for k in 1, 4, 12:
        asked, taken = em.find_segments(table, k=k), em.find_segments(table).with_k(k)
        assert len(asked.names) == k
        np.testing.assert_array_equal(asked.params.means, taken.params.means)


def test_em_finds_the_segments_again_from_their_start():
    found = em.find_segments(blobs(apart=3.5)[0])
    again = em.run(found.model, found.data, found.start, weights=found.weights)
    assert again.log_likelihood == pytest.approx(found.choice.best.log_likelihood, abs=0.05)
    np.testing.assert_allclose(again.params.means, found.params.means, atol=0.05)


def untidy(seed=0, n=400):
    """Two segments, in a column of every kind."""
    draw, labels = random(seed), np.arange(n) % 2
    plan = np.where(draw.random(n) < 0.8, labels, 2)
    table = pd.DataFrame(
        {
            "id": np.arange(n),
            "spend": draw.lognormal(3 + 2 * labels, 0.45),
            "tip": draw.lognormal(1 + labels, 0.4) * (draw.random(n) < 0.6 + 0.3 * labels),
            "age": np.where(draw.random(n) < 0.05, -77, draw.normal(30 + 25 * labels, 4).round()),
            "visits": draw.poisson(0.6 + 3 * labels),
            "stars": np.clip(draw.normal(2.3 + 1.6 * labels).round(), 1, 5),
            "region": np.where(draw.random(n) < 0.6, 1 + 2 * labels, draw.integers(1, 5, n)),
            "direction": np.degrees(draw.vonmises(2 * labels, 3)) % 360,
            "shoe": draw.normal(40, 3, n),
            **{f"plan_{name}": 1 * (plan == at) for at, name in enumerate("abc")},
        }
    )
    return table, labels


@pytest.fixture(scope="module")
def found():
    return em.find_segments(untidy()[0], covariance="EEE")


def test_each_column_is_modelled_as_what_it_is(found):
    table, labels = untidy()
    assert agreement(found, table, labels) > 0.98
    hows = [found.treatments[name].how for name in ("id", "spend", "visits", "stars", "region", "direction", "shoe")]
    assert hows == ["left out", "skewed", "count", "rating", "category", "angle", "describe only"]
    assert (found.treatments["age"].codes, found.treatments["tip"].pile) == ((-77,), 0)
    assert found.schema.measurements.transform("spend").power == 0
    assert [found.schema.families[name].name for name in ("stars", "direction", "plan")] == [
        "ordinal",
        "von_mises",
        "categorical",
    ]


def test_profiles_are_of_the_tables_own_columns_in_its_units(found):
    table = untidy()[0].replace(-77, np.nan)
    profiles, by_segment = em.profile(found), table.groupby(found.score(table).labels)
    values = dict(zip(profiles.measures, profiles.values, strict=True))
    for name in "spend", "tip", "age", "shoe":
        np.testing.assert_allclose(values["mean", name, None], by_segment[name].mean(), rtol=0.01)
    np.testing.assert_allclose(
        values["category", "region", 3], by_segment.region.agg(lambda x: (x == 3).mean()), atol=0.01
    )
    directions = by_segment.direction.agg(lambda x: circmean(x, 360))
    np.testing.assert_allclose(values["mean direction", "direction", None], directions, atol=1)
    sure, at = profiles.with_intervals(draws=100), profiles.measures.index(("mean", "shoe", None))
    np.testing.assert_allclose(sure.high[at] - sure.low[at], 2 * 1.96 * by_segment.shoe.sem(), rtol=0.3)


def wide(rows=60, columns=300):
    labels = np.arange(rows) % 3
    table = pd.DataFrame(random().normal(size=(rows, columns)) + random(1).normal(size=(3, columns))[labels])
    arms = pd.get_dummies(np.where(np.arange(rows) % 7, labels, 0), prefix="arm", dtype=int)
    return table.add_prefix("gene ").assign(site=np.array(["North", "South", "East"])[labels]).join(arms), labels


def test_columns_past_the_engines_limit_are_summarised_and_not_cut():
    table, labels = wide()
    table.iloc[:, :200] = random(2).normal(size=(60, 200))
    found = em.find_segments(table.filter(like="gene"))
    assert agreement(found, table, labels) == 1
    assert "summarised" in [finding.kind for finding in found.findings]


def test_an_array_is_scored_by_the_positions_of_all_its_columns():
    rows, labels = np.column_stack([random(3).normal(size=(300, 10)), blobs()[0]]), blobs()[1]
    found = em.load_model(em.save_model(em.find_segments(rows)))
    assert agreement(found, rows, labels) > 0.95
    np.testing.assert_array_equal(found.predict(rows), found.score(rows).labels)


@pytest.mark.parametrize("make", [untidy, wide])
def test_derived_columns_are_saved_and_made_again_from_new_rows(make):
    table = make()[0]
    found = em.find_segments(table.iloc[10:], covariance="EEE")
    loaded, new = em.load_model(em.save_model(found)), table.iloc[:10]
    retyped = new.rename(columns=str.upper).map(lambda cell: cell.lower() if isinstance(cell, str) else cell)
    assert loaded.derived == found.derived != ()
    np.testing.assert_allclose(loaded.score(retyped).log_densities, found.score(new).log_densities)


@pytest.mark.parametrize("seed", range(3))
def test_row_order_column_order_and_units_change_nothing(seed):
    table = customers(seed, rows=300)[0].drop(columns="customer_id")
    other = table.sample(frac=1, random_state=1).iloc[:, ::-1]
    other = other.assign(spend=other.spend * 1e6, basket=other.basket / 1e4, score=other.score * 3 + 100)
    first, second = (em.find_segments(each).score(each.sort_index()).labels for each in (table, other))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("seed", range(3))
def test_a_business_table_gets_its_planted_segments_or_one(seed):
    table, labels = customers(seed, rows=600)
    assert agreement(em.find_segments(table), table, labels) > 0.8
    assert em.find_segments(customers(seed, planted=False, rows=600)[0]).verdict.kind == "one group"


@pytest.mark.parametrize(("apart", "kind"), [(7, "separate"), (3.3, "overlapping"), (0, "one group")])
def test_the_verdict_is_one_of_three_kinds(apart, kind):
    found = em.find_segments(blobs(900, apart=apart)[0])
    assert (found.verdict.kind, len(found.names)) == (kind, 3 if apart else 1)


def test_k_goes_past_nine_while_there_are_groups():
    centres = 8 * np.array([(x, y) for x in range(4) for y in range(3)])
    assert len(em.find_segments(random().normal(centres.repeat(30, axis=0))).names) == 12


def test_heavy_tails_get_students_t_and_no_segment_of_their_own():
    labels = np.arange(900) % 2
    rows = random().normal(size=(900, 3)) / np.sqrt(random(1).chisquare(3, (900, 1)) / 3) + 6 * labels[:, None]
    found = em.find_segments(rows)
    assert (len(found.names), found.model.tails) == (2, "student")


def test_segments_that_repeat_a_category_and_noise_that_takes_a_third_are_findings():
    table, labels = blobs()
    for shop in labels.astype(str), labels, labels + 1:
        found = em.find_segments(table.assign(shop=shop), covariance="EEE")
        assert "repeats_category" in [finding.kind for finding in found.findings]
    scattered = pd.concat([table, pd.DataFrame(random().uniform(-20, 60, (170, 2)), columns=["a", "b"])])
    assert "much_noise" in [finding.kind for finding in em.find_segments(scattered, 3, noise=True).findings]


def test_a_value_far_outside_what_was_fitted_gets_a_note_and_filled_counts_are_whole(found):
    table = untidy()[0].head(6).astype(float)
    table.loc[0, "spend"], table.loc[1, "age"], table.loc[2, ["visits", "stars", "age"]] = -999, 400, np.nan
    scores = found.score(table)
    assert scores.notes[0].startswith("Not used: “spend”")
    assert scores.notes[1].startswith("Doubtful: “age” is far outside")
    assert scores.notes[2:].isna().all()
    assert (scores.impute()[0].loc[2, ["visits", "stars", "age"]].astype(float) % 1 == 0).all()


@pytest.mark.parametrize("means", [(10, 50, 130), (10, 50, 800)])
def test_a_middle_segment_is_middling_although_the_others_cancel_out_or_dwarf_it(means):
    rows = pd.DataFrame({"spend": np.repeat(means, [300, 200, 150]) * random().normal(1, 0.1, 650)})
    assert describe(em.profile(em.find_segments(rows)))[1].startswith("Middling “spend” (")


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    n=st.sampled_from([12, 30, 96]),
    columns=st.sets(st.sampled_from(["tip", "age", "visits", "stars", "region", "direction", "plan_a"])),
    gaps=st.sampled_from([0, 0.2]),
    k=st.sampled_from([None, 1, 7]),
    seed=st.integers(0, 99),
)
def test_any_table_and_any_k_that_the_rows_allow_get_an_answer(n, columns, gaps, k, seed):
    table = with_gaps(untidy(seed, n)[0][["spend", *sorted(columns)]], gaps, seed)
    found = em.find_segments(table, k)
    assert len(found.names) == (k or found.best_k)
    assert found.score(table).placed[found.data.notna().any(axis=1)].all()
    assert "nan" not in " ".join([str(found.verdict), *describe(em.profile(found))])


def test_a_small_far_group_is_not_taken_for_a_long_tail():
    rows = random().normal(20 + 9 * (np.arange(120) % 4 == 0)[:, None], size=(120, 2))
    found = em.find_segments(rows)
    assert (len(found.names), found.model.tails, found.treatments["x1"].how) == (2, "gaussian", "measurement")


def test_numbered_labels_are_ratings():
    labels, words = np.arange(300) % 2, np.array(["1 Never", "2 Seldom", "3 Often", "10 Always"])
    answers = np.clip(random().normal(0.5 + 2 * labels[:, None], 0.8, (300, 6)).round(), 0, 3).astype(int)
    table = pd.DataFrame(words[answers]).add_prefix("q")
    found = em.find_segments(table)
    assert found.treatments["q0"].levels == tuple(words)
    assert agreement(em.load_model(em.save_model(found)), table, labels) > 0.95
    assert found.plane.axes[0]


def test_more_segments_than_different_rows_are_refused_with_the_reason():
    with pytest.raises(em.InputError, match="only 2 different rows"):
        em.find_segments(np.eye(2), 9)


def test_rare_flags_that_only_share_a_word_are_not_one_categorys_dummies():
    table = blobs()[0].assign(has_dog=1 * (np.arange(300) < 4), has_cat=1 * (np.arange(300) > 295))
    treatments = {name: Treatment(name, "category", "") for name in table}
    assert not list(dummies_among(table, treatments))
