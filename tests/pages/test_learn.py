import math
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import multivariate_normal

import em_core as em
from app import PAGES
from em_core.lessons.k_means import CLUSTERS
from em_explorer.views.learn.examples import EXAMPLES
from em_explorer.views.learn.formulas import digits, digits_of_log
from em_explorer.views.learn.k_means_views import AFTER, FIXED, FREE, Contest, contest_view
from em_explorer.views.learn.notes import NOTES, mentions
from em_explorer.views.learn.paper import paper_problem
from em_explorer.widgets.terms import TERMS

PAPER = {"points": "1, 2, 4, 6, 7", "weights": "1/3, 2/3", "means": "2, 5", "covariances": "1, 4"}


def test_every_entry_of_the_glossary_leads_to_a_page():
    assert set(EXAMPLES) == set(TERMS).union(*NOTES.values())
    assert {example.page for example in EXAMPLES.values()} <= {page[0] for pages in PAGES.values() for page in pages}


@pytest.mark.parametrize(
    "points", ["1, 2, 4, 6, 7", "1\n2\n4\n6\n7\n", "[1 2 4 6 7]", "1\t2\t4\t6\t7", "1; 2; 4; 6; 7"]
)
def test_a_paper_problem_starts_exactly_as_typed(points):
    settings, dataset = paper_problem(PAPER | {"points": points}, "full", [])
    start = settings.run(dataset).trace.params[0]
    assert dataset.data["x"].tolist() == [1, 2, 4, 6, 7]
    assert [*start.weights, *start.means.ravel(), *start.covariances.ravel()] == [1 / 3, 2 / 3, 2, 5, 1, 4]


@pytest.mark.parametrize("points", ["0, 0, 5, 5, 5", "1, 2, 3, 99, 99"])
def test_typed_points_are_never_taken_for_categories_or_codes(points):
    settings, dataset = paper_problem(PAPER | {"points": points}, "full", ["covariances"])
    result = settings.run(dataset)
    assert result.params.weights @ result.params.means == pytest.approx(dataset.data.mean().to_numpy())


def test_points_with_two_columns_may_be_in_brackets():
    texts = PAPER | {"points": "(0, 0), (1, 0), (0, 2), (4, 4)", "means": "(0, 0), (4, 4)", "covariances": "1"}
    settings, dataset = paper_problem(texts, "full", [])
    assert dataset.data.shape == (4, 2)
    np.testing.assert_array_equal(settings.start["covariances"], [np.eye(2)] * 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"points": ""}, "Write the points"),
        ({"points": "1, 2\n3"}, "point 2 has 1"),
        ({"points": "1 " * 1001}, "at most 1,000"),
        ({"weights": ""}, "weights"),
        ({"means": "1, 2, 3"}, "means"),
        ({"covariances": "1, -1"}, "positive"),
        ({"points": "(1,1) (2,2) (3,3) (6,6) (7,7)", "means": "(1,1) (6,6)", "covariances": "1"}, "on a line"),
        ({"points": "(1,0) (2,0) (6,0) (7,0)", "means": "(1,0) (6,0)", "covariances": "1"}, "the same y"),
    ],
)
def test_a_bad_paper_problem_gets_its_cause(change, cause):
    with pytest.raises(em.InputError, match=cause):
        paper_problem(PAPER | change, "full", [])


def test_a_paper_start_is_refused_and_not_bent_to_suit_the_structure():
    with pytest.raises(em.InputError, match="do not suit “One for all”"):
        paper_problem(PAPER, "tied", [])
    line = PAPER | {"points": "(1,1) (2,2) (3,3) (6,6) (7,7)", "means": "(1,1) (6,6)", "covariances": "1/3"}
    for structure in "diag", "spherical":
        assert paper_problem(line, structure, [])[1].data.shape == (5, 2)


@pytest.mark.parametrize(
    ("words", "key"),
    [("maximum likelihood", "mle"), ("loglikelihood", "log_likelihood"), ("Maximization", "m_step"), ("ELBO", "bound")],
)
def test_the_glossary_finds_a_term_however_it_is_spelt(words, key):
    assert mentions(TERMS[key], words)
    assert not mentions(TERMS["stay"], words)


def test_small_numbers_keep_their_digits():
    assert [digits(value, 4) for value in (0.24197, -0.0, 1.4867e-6)] == ["0.2420", "0.0000", "1.487e-6"]
    assert digits_of_log(math.log(2.5) - 1000 * math.log(10), 4) == "2.500e-1000"
    assert digits_of_log(-math.inf, 2) == "0.00"


@pytest.mark.parametrize("kind", CLUSTERS)
@pytest.mark.parametrize(("variant", "spread"), [(FREE, None), (FIXED, 3.0), (FIXED, 0.01), (AFTER, None)])
@pytest.mark.parametrize("means", [[(0, 0), (0, 0), (1, 1)], [(-9, 7), (9, -7), (0, 0)], [(0, 0), (1, 1), (90, 90)]])
def test_awkward_starts_of_k_means_get_a_sentence(kind, variant, spread, means):
    try:
        sentence = contest_view(Contest(kind, means, variant, spread), print)[0]
    except em.InputError as error:
        sentence = str(error)
    assert sentence.startswith(("**k-means puts", "k-means left a group"))


def test_the_manuals_two_column_example_gives_the_manuals_numbers_and_converges():
    manual = (Path(__file__).parents[2] / "docs" / "learn.md").read_text(encoding="utf-8")
    typed = re.findall(
        r"^\| (?:points|weights|means|variances).*?\|.*?\| `(.*?)`", manual, re.MULTILINE | re.IGNORECASE
    )
    settings, dataset = paper_problem(dict(zip(PAPER, typed, strict=True)), "full", [])
    result, points = settings.run(dataset), dataset.data.to_numpy()
    assert result.stop_reason in ("eps1", "eps2")
    assert result.n_iter > 2
    assert np.linalg.eigvalsh(result.params.covariances).min() > 0.1

    start = result.trace.params[0]
    joint = start.weights * np.transpose([multivariate_normal(mean).pdf(points) for mean in start.means])
    responsibilities = joint / joint.sum(axis=1, keepdims=True)
    means = responsibilities.T @ points / responsibilities.sum(axis=0)[:, None]
    np.testing.assert_allclose(result.trace.params[1].means, means)
    assert all(f"({x:.4f}, {y:.4f})" in manual for x, y in means)
