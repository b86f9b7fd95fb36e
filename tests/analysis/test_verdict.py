import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import em_core as em
from em_core.analysis.choosing.grouping import groups_of
from em_core.data.dataset import Dataset
from em_core.data.presets import preset
from em_core.data.samples import sample
from em_core.models.preparation import problem_of
from tests.made_up import groups, mixed_table, reference, with_gaps

FEW = range(1, 6)


def random(seed=0):
    return np.random.default_rng(seed)


def group_components(fitted, data):
    problem = problem_of(fitted, data, None, None)
    return groups_of(problem, problem.vector_of(fitted.params))


def skewed_columns(choice):
    return {finding.column: finding.kind for finding in choice.best.findings if finding.kind.startswith("skewed")}


@pytest.mark.parametrize(("name", "species"), [("faithful", 2), ("penguins", 3)])
def test_real_groups_are_counted_although_bic_takes_one_more_component(name, species):
    choice = em.select(sample(name).data)
    assert (choice.verdict.n_groups, choice.best.model.k) == (species, species + 1)
    assert "count as one group" in str(choice.verdict)


def test_the_three_cultivars_of_wine_stay_three():
    assert em.select(reference("wine").iloc[:, :13], k=FEW).verdict.n_groups == 3


def test_iris_is_two_groups_with_three_as_a_named_doubt():
    verdict = em.select(sample("iris").data).verdict
    assert verdict.headline == "Two groups."
    assert verdict.shares == pytest.approx((1 / 3, 2 / 3), abs=0.001)
    assert verdict.runner_up == (3, "VEV")
    assert verdict.lead == pytest.approx(562.5522 - 561.7285, abs=0.01)  # mclust's two BICs
    assert "K = 3 fits nearly as well, and would make 3 groups." in verdict.doubts


@pytest.mark.parametrize("name", ["three_clusters", "two_bumps", "stretched_blobs", "two_moons"])
def test_the_presets_get_their_true_number_of_groups(name):
    dataset = preset(name)
    assert em.select(dataset.data).verdict.n_groups == dataset.k


def test_certainty_and_separation_are_those_of_the_true_model():
    rows = random().normal(size=4000) + np.repeat([0, 4], 2000)
    verdict = em.select(rows, k=[1, 2, 3]).verdict
    assert verdict.separation == pytest.approx(4, abs=0.15)
    assert verdict.certainty == pytest.approx(0.97725, abs=0.005)  # Φ(2)


@pytest.mark.parametrize(
    ("draw", "why"),
    [
        (lambda r: r.lognormal(0, 0.8, (1500, 2)), "skewed"),
        (lambda r: np.round(r.lognormal(0, 0.7, 3000) * 2), "skewed"),
        (lambda r: r.standard_t(3, 2000), "no clear dip"),
        (lambda r: r.uniform(size=3000), "no clear dip"),
        (lambda r: with_gaps(r.lognormal(0, 0.6, (1000, 3))), "skewed"),
    ],
)
def test_one_hump_of_another_shape_is_one_group_and_the_verdict_says_why(draw, why):
    choice = em.select(draw(random()), k=FEW)
    assert choice.best.model.k > 1
    assert choice.verdict.groups == (tuple(range(choice.best.model.k)),)
    assert choice.verdict.headline == "No evidence of more than one group."
    assert why in str(choice.verdict)


def test_two_skewed_groups_are_two_although_each_takes_several_components():
    rows = random().lognormal(0, 0.6, 2000) + np.repeat([0, 14], 1000)
    choice = em.select(rows)
    assert choice.best.model.k > 3
    assert choice.verdict.shares == pytest.approx((0.5, 0.5), abs=0.01)


def test_a_wide_background_does_not_join_the_groups_that_it_covers():
    r = random()
    rows = np.vstack([r.normal(size=(300, 2)), r.normal([8, 0], 1, (300, 2)), r.normal([4, 0], 9, (120, 2))])
    choice = em.select(rows, k=FEW)
    assert (choice.best.model.k, choice.verdict.n_groups) == (3, 2)


def test_two_small_components_at_opposite_ends_do_not_join_the_groups_between():
    data = sample("galaxies").data
    assert group_components(em.fit(em.Mixture(6, "E"), data), data)[0] == (0,)


def test_a_small_far_group_among_many_rows_is_not_lost_in_the_sample():
    rows = np.append(random().normal(size=200_000), random(1).normal(15, 1, 25))
    assert em.select(rows, k=[1, 2, 3]).verdict.n_groups == 2


def test_a_few_outliers_are_not_a_group():
    verdict = em.select(np.append(random().normal(size=300), [8, 10, 13]), k=FEW).verdict
    assert verdict.n_groups == 1
    assert "outlying rows" in str(verdict)


@pytest.mark.parametrize(("shift", "count"), [(0, 1), (25, 2)])
def test_a_table_of_frequencies_is_judged_as_its_rows_are(shift, count):
    rows = np.round(random().lognormal(1, 0.5, 20_000)) + np.tile([0, shift], 10_000)
    values, frequencies = np.unique(rows, return_counts=True)
    assert em.select(values, weights=frequencies).verdict.n_groups == count


@pytest.mark.parametrize(("shift", "count"), [(0, 1), (60, 2)])
def test_counts_more_spread_than_poissons_are_not_groups_unless_they_have_a_dip(shift, count):
    visits = random().negative_binomial(3, 0.3, 1000) + np.tile([0, shift], 500)
    choice = em.select(pd.DataFrame({"visits": visits}), families={"visits": "poisson"})
    assert choice.best.model.k > count
    assert choice.verdict.n_groups == count


def test_latent_classes_are_groups():
    verdict = em.select(reference("carcinoma").iloc[:, :7], k=FEW).verdict
    assert (verdict.n_groups, verdict.separation) == (3, None)


def test_categories_part_components_that_a_measurement_does_not():
    r, labels = random(), np.tile([0, 1], 300)
    answers = {f"q{j}": r.random(600) < np.where(labels, 0.85, 0.15) for j in range(4)}
    assert em.select(pd.DataFrame(answers).assign(x=r.normal(size=600)), k=FEW).verdict.groups == ((0,), (1,))


def test_an_unrelated_category_does_not_part_a_skewed_hump():
    table = pd.DataFrame({"spend": random().lognormal(0, 0.8, 800), "shop": random(1).choice(list("abcdef"), 800)})
    assert em.select(table, k=FEW).verdict.n_groups == 1


def test_states_with_one_marginal_hump_stay_apart_only_if_the_order_tells_them_apart():
    calm_or_wild = random().normal(size=1200) * np.tile(np.repeat([1, 3], 100), 6)
    assert em.select(calm_or_wild, model=em.HiddenMarkov, k=[1, 2, 3]).verdict.headline == "Two regimes."
    shuffled = em.select(random().permutation(calm_or_wild), model=em.HiddenMarkov, k=[1, 2, 3])
    assert (shuffled.best.model.k, shuffled.verdict.n_groups) == (2, 1)


def test_noise_belongs_to_no_group():
    rows = np.vstack([groups(400, 2, 2, 8.0, seed=1)[0], random().uniform(-30, 30, (100, 2))])
    choice = em.select(rows, k=[1, 2, 3], noise=True)
    assert choice.verdict.n_groups == 2
    assert sum(choice.verdict.shares) == pytest.approx(1 - choice.best.params.noise, abs=0.001)


def test_the_verdict_admits_the_ks_that_were_not_tried():
    rows = preset("four_blobs").data
    assert "largest tried" in str(em.select(rows, k=[1, 2]).verdict)
    assert "No K below 5 was tried." in em.select(rows, k=[5, 6], covariance="EII").verdict.doubts
    assert em.select(rows, k=1).verdict.headline == "Only one group was tried."


def test_the_components_of_any_fit_can_be_grouped():
    data = sample("faithful").data
    assert group_components(em.fit(em.Mixture(3, "tied"), data), data) == ((0,), (1, 2))
    with pytest.raises(em.InputError, match="not the data"):
        group_components(em.fit(em.Mixture(2), data), data[["waiting"]])


def test_a_skewed_column_is_named_and_the_logarithm_offered_only_where_it_would_help():
    r = random()
    table = pd.DataFrame({name: r.lognormal(0, 0.7, 800) for name in ("spend", "change", "score")})
    table = table.assign(change=table.change - 1, score=50 - table.score, height=r.normal(170, 8, 800))
    found = skewed_columns(em.select(table, k=[1, 2], covariance="VVI"))
    assert found == {"spend": "skewed_try_log", "change": "skewed", "score": "skewed"}


def test_skew_that_only_comes_from_unequal_groups_is_not_named():
    assert not skewed_columns(em.select(random().normal(10, 1, 1000) + np.repeat([0, 9], [800, 200]), k=FEW))


@pytest.mark.parametrize("code", [9999, -999])
def test_the_logarithm_cures_a_log_normal_and_keeps_a_missing_value_code_missing(code):
    spend = np.append(random().lognormal(3, 0.8, 500), [code] * 10)
    logged = Dataset.from_frame("", pd.DataFrame({"spend": spend})).with_log("spend")
    best = em.select(logged.data, k=FEW).best
    assert best.model.k == 1
    assert best.params.means[0, 0] == pytest.approx(np.log(spend[:500]).mean())
    scores = em.segment(best, logged=logged.log_sources).score(logged.contents.values)
    assert scores.placed.sum() == 500


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    n=st.sampled_from([3, 8, 30, 120]),
    columns=st.sets(st.sampled_from(["a", "b", "visits", "colour", "heads"]), min_size=1),
    gaps=st.sampled_from([0, 0.3]),
    scale=st.sampled_from([1e-60, 1, 1e60]),
    weight=st.sampled_from([None, 0.01, 1000]),
    noise=st.booleans(),
    seed=st.integers(0, 99),
)
def test_every_component_is_in_one_group_whatever_the_data(n, columns, gaps, scale, weight, noise, seed):
    table = mixed_table(n, seed)
    table = with_gaps(table.assign(a=table.a * scale), gaps, seed)[sorted(columns)]
    weights = weight and weight * random(seed).integers(1, 4, n)
    families = {"visits": "poisson"} if "visits" in columns else None
    try:
        choice = em.select(table, k=[1, 2, 3], families=families, weights=weights, noise=noise)
    except em.InputError:
        return
    assert sorted(sum(choice.verdict.groups, ())) == list(range(choice.best.model.k))
    assert "nan" not in str(choice.verdict)


def test_many_ratings_get_one_doubt_between_them():
    ratings = pd.DataFrame(random().choice([1, 2, 3, 4, 5], (600, 4), p=[0.15, 0.05, 0.1, 0.2, 0.5])).add_prefix("Q")
    verdict = em.select(ratings, k=FEW).verdict
    assert verdict.n_groups == 1
    assert sum("passed over" in doubt for doubt in verdict.doubts) == 1
    assert "“Q0”, “Q1”, “Q2” and “Q3” take only" in str(verdict)


def test_groups_that_only_their_categories_part_are_not_said_to_lie_no_distance_apart():
    draw, labels = random(), np.arange(400) % 2
    answers = {name: np.where(labels ^ (draw.random(400) < 0.05), "yes", "no") for name in "abcd"}
    verdict = em.select(pd.DataFrame({**answers, "height": draw.normal(size=400)}), k=FEW).verdict
    assert verdict.n_groups == 2
    assert (verdict.kind, verdict.separation) == ("separate", None)


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_of_groups_under_five_deviations_apart_is_not_joined_and_the_words_go_by_the_numbers(seed):
    rows = random(seed).normal(size=(210, 4)) + np.outer(np.arange(210) % 3, [4.8, 0, 0, 0])
    first, second = (em.select(rows, k=[3], covariance="EEE", seed=own).verdict for own in (0, 1))
    assert first.groups == second.groups == ((0,), (1,), (2,))
    assert first.kind == "separate"
    assert f"are separate: they lie {first.separation:.1f} standard" in str(first)
