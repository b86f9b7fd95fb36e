"""What holds for every model: ΔL ≥ ΔQ ≥ 0, and L belongs to the parameters returned."""

import numpy as np
import pytest

import em_core as em
from tests.made_up import CODES, FURTHER_FAMILIES, conditional_table, further_table, groups, mixed_table, with_gaps

ROWS, TABLE = groups(apart=1.5)[0], mixed_table()
HEAVY, FURTHER = ROWS * np.random.default_rng(0).lognormal(0, 0.3, (300, 1)), further_table()
FAMILIES = {"visits": "poisson", "heads": em.Binomial(5)}
GIVEN = conditional_table()[0]
LINES, KNOWN = {"y": em.Regression(on=["x", "region"])}, {"known": em.Known(("a", "b"))}
CASES = {
    **{code: (em.Mixture(3, code), ROWS, {}) for code in CODES},
    **{f"{code} with gaps": (em.Mixture(3, code), with_gaps(ROWS), {}) for code in CODES},
    **{f"{code} with a prior": (em.Mixture(3, code, prior=em.Prior(2.5)), ROWS, {}) for code in CODES},
    **{f"{code} chain": (em.HiddenMarkov(3, code), with_gaps(ROWS), {}) for code in CODES},
    "E": (em.Mixture(2, "E"), ROWS[:, 0], {}),
    "V": (em.Mixture(2, "V"), ROWS[:, 0], {}),
    "weights": (em.Mixture(3), ROWS, {"weights": np.arange(300) % 4}),
    "noise": (em.Mixture(2, noise=True), with_gaps(ROWS), {}),
    "mixed": (em.Mixture(3, families=FAMILIES), with_gaps(TABLE), {}),
    "mixed with noise": (em.Mixture(2, families=FAMILIES, noise=True), with_gaps(TABLE), {}),
    "discrete": (em.Mixture(3, families=FAMILIES), TABLE[["visits", "colour", "heads"]], {}),
    "mixed chain": (em.HiddenMarkov(3, families=FAMILIES), with_gaps(TABLE), {"sequences": np.arange(300) % 7}),
    "chain with a prior": (em.HiddenMarkov(2, prior=em.Prior(2)), ROWS, {}),
    **{f"{code} with t tails": (em.Mixture(3, code, tails="student"), with_gaps(HEAVY), {}) for code in CODES},
    "t tails": (em.Mixture(3, tails="student"), HEAVY, {"weights": np.arange(300) % 4}),
    "t tails with a prior and noise": (em.Mixture(2, prior=em.Prior(), noise=True, tails="student"), HEAVY, {}),
    "t tails in a chain": (em.HiddenMarkov(2, families=FAMILIES, tails="student"), with_gaps(TABLE), {}),
    "fixed t tails": (em.Mixture(2, tails="student"), HEAVY, {"fixed": ["degrees_of_freedom", "means"]}),
    **{name: (em.Mixture(2, families={name: each}), FURTHER[[name]], {}) for name, each in FURTHER_FAMILIES.items()},
    "further families": (em.Mixture(3, families=FURTHER_FAMILIES, noise=True), with_gaps(FURTHER), {}),
    "further families with a prior": (em.Mixture(3, families=FURTHER_FAMILIES, prior=em.Prior()), FURTHER, {}),
    "further families in a chain": (em.HiddenMarkov(2, families=FURTHER_FAMILIES), with_gaps(FURTHER), {}),
    **{
        f"fixed {names[0]}": (em.Mixture(2, families=FURTHER_FAMILIES), FURTHER, {"fixed": names})
        for names in (
            ["rates", "averages", "directions", "tilts"],
            ["dispersions", "inflations", "shapes", "concentrations", "baselines"],
        )
    },
    "lines": (em.Mixture(2, families=LINES), GIVEN[["x", "y", "region"]], {"weights": np.arange(300) % 4}),
    "lines with a prior and noise": (em.Mixture(2, families=LINES, prior=em.Prior(), noise=True), with_gaps(GIVEN), {}),
    "lines in a chain": (em.HiddenMarkov(2, families=LINES | KNOWN), with_gaps(GIVEN), {}),
    "fixed lines": (em.Mixture(2, families=LINES), GIVEN, {"fixed": {"coefficients": [True, False]}}),
    "known labels with noise": (em.Mixture(3, families=KNOWN, noise=True), with_gaps(GIVEN), {}),
    "covariates": (em.Mixture(3, covariates=["age", "region"]), with_gaps(GIVEN), {"weights": np.arange(300) % 4}),
    "all that is given": (em.Mixture(2, "V", LINES | KNOWN, em.Prior(), covariates=["age", "x"]), GIVEN, {}),
    "fixed": (em.Mixture(3), ROWS, {"fixed": {"means": [True, False, True], "weights": [True, False, False]}}),
}
every_model = pytest.mark.parametrize(("model", "data", "options"), CASES.values(), ids=CASES)


@every_model
@pytest.mark.parametrize("start", ["kmeans", "kmeans++", "random_points", "random_responsibilities"])
def test_l_gains_at_least_what_q_gains(model, data, options, start):
    result = em.run(model, data, start, max_iter=40, **options)
    trace = result.trace
    gains = (trace.q_after - trace.q_before)[1:]
    assert result.stop_reason != "decreased"
    assert result.n_iter >= 1
    assert (gains >= -1e-8).all()
    assert (np.diff(trace.objective) >= gains - 1e-8).all()


@every_model
def test_a_squarem_step_never_lowers_the_objective(model, data, options):
    result = em.run(model, data, accelerate=True, max_iter=30, **options)
    assert result.stop_reason != "decreased"
    assert (np.diff(result.trace.objective) >= -1e-8).all()


@every_model
def test_l_is_that_of_the_parameters_returned(model, data, options):
    result = em.run(model, data, max_iter=5, **options)
    total = (result.log_density(data, options.get("sequences")) * options.get("weights", 1)).sum()
    assert result.log_likelihood == pytest.approx(total, rel=1e-11)


@every_model
def test_a_run_goes_on_from_its_own_parameters(model, data, options):
    whole, half = (em.run(model, data, "kmeans", 0, 0, max_iter=steps, **options) for steps in (8, 4))
    rest = em.run(model, data, half.params, 0, 0, max_iter=4, **options)
    np.testing.assert_allclose(rest.trace.objective, whole.trace.objective[4:], rtol=1e-7)
