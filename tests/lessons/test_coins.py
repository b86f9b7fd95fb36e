import numpy as np
import pytest
from scipy import stats

import em_core as em
from em_core.lessons import coins

TEN = coins.parse_rounds("1,1,0,1,0,0,1,0,1,1", 1)
TRUTH = np.array([0.4, 0.8, 0.3])


def log_likelihood(rounds, places):
    pi, p, q = np.reshape(places, (-1, 3)).T[..., None]
    by_b, by_c = (stats.binom.pmf(rounds.heads, rounds.tosses, np.clip(bias, 0, 1)) for bias in (p, q))
    return np.log(pi * by_b + (1 - pi) * by_c).sum(axis=1)


@pytest.mark.parametrize(
    ("start", "end"), [((0.5, 0.5, 0.5), (0.5, 0.6, 0.6)), ((0.4, 0.6, 0.7), (0.4064, 0.5368, 0.6432))]
)
def test_the_two_starts_end_apart_at_the_same_height(start, end):
    result = TEN.run(start)
    assert coins.coins_of(result.params) == pytest.approx(end, abs=5e-5)
    assert result.log_likelihood == pytest.approx(-6.730117, abs=5e-7)


def test_with_one_toss_the_whole_surface_is_the_maximum():
    mesh, survey = coins.surface(0.6), coins.survey(TEN)
    assert survey.shape == "surface"
    assert -1e-9 < mesh.min() < mesh.max() < 1 + 1e-9
    assert log_likelihood(TEN, mesh) == pytest.approx(survey.log_likelihood)
    assert np.ptp(survey.paths[-1], axis=0).min() > 0.5


@pytest.mark.parametrize("tosses", [1, 2, 3, 10])
def test_every_m_step_lands_on_the_surface(tosses):
    rounds = coins.simulate(TRUTH, 200, tosses, 0)
    assert coins.chance_of_heads(coins.survey(rounds).paths[1:]) == pytest.approx(rounds.share_of_heads)


@pytest.mark.parametrize(
    ("rounds", "shape"),
    [
        (coins.simulate(TRUTH, 200, 2, 0), "curve"),
        (coins.parse_rounds("0 0 2 2 2", 2), "points"),
        (coins.parse_rounds("0 0 1 2 2 2", 2), "curve"),
        (coins.simulate(TRUTH, 200, 3, 0), "points"),
        (coins.simulate(TRUTH, 50, 50, 1), "points"),
        (coins.parse_rounds("1 2 1 2 2", 3), "one_coin"),
        (coins.parse_rounds("1 1 1 0 2 1", 2), "one_coin"),
    ],
)
def test_the_maxima_drawn_are_as_high_as_anything_in_the_cube(rounds, shape):
    survey = coins.survey(rounds)
    assert survey.shape == shape
    assert log_likelihood(rounds, survey.maxima) == pytest.approx(survey.log_likelihood)
    assert log_likelihood(rounds, np.random.default_rng(0).uniform(0.1, 0.9, (3000, 3))).max() <= survey.log_likelihood


def test_from_three_tosses_all_starts_meet_at_the_truth_or_its_mirror_image():
    survey = coins.survey(coins.simulate(TRUTH, 10_000, 3, 0))
    assert np.abs(survey.paths[-1][:, None] - survey.maxima[:, 0]).max(axis=2).min(axis=1).max() < 0.02
    assert np.abs(survey.maxima[:, 0] - TRUTH).max(axis=1).min() < 0.05


@pytest.mark.parametrize(("tosses", "is_reported"), [(1, True), (2, True), (3, False)])
def test_fit_reports_more_parameters_than_free_cells(tosses, is_reported):
    rounds = coins.simulate(TRUTH, 200, tosses, 0)
    assert ("not_identifiable" in {f.kind for f in em.fit(rounds.model(), rounds.data).findings}) == is_reported


@pytest.mark.parametrize("text", ["1101", "H h T H", "1, 1; 0\n1", "[1, 1, 0, 1]"])
def test_tosses_are_read_as_people_type_them(text):
    assert coins.parse_rounds(text, 1).heads.tolist() == [1, 1, 0, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "from 2 to"),
        ("1, 2", "Round 2 has 2"),
        ("0, 0.5", "0.5"),
        ("1 1", "same"),
        ("1, x", "“x”"),
        ("10" * 5001, "10,002"),
    ],
)
def test_bad_tosses_get_their_cause(text, cause):
    with pytest.raises(em.InputError, match=cause):
        coins.parse_rounds(text, 1)
