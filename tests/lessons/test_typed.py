from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from em_core.errors import InputError
from em_core.lessons import typed


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("1/3, 2/3", [1 / 3, 2 / 3]), ("1 / 4;.5", [0.25, 0.5]), ("(−1.5, 1E-4)", [-1.5, 1e-4]), ("[[1,2]]\n", [1, 2])],
)
def test_numbers_are_read_as_people_type_them(text, numbers):
    assert typed.parse_numbers(text, "the means") == numbers


@pytest.mark.parametrize("word", ["abc", "1/0", "nan", "inf", "1e999", "1/2/3", "1..2", "1e308/1e-308"])
def test_what_is_not_a_finite_number_is_named(word):
    with pytest.raises(InputError, match=f"“{word}” in the means"):
        typed.parse_numbers(f"1 {word}", "the means")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("-0.5, 1.5", "component 1 has -0.5"), ("1", "each of the 2"), ("1, 1", "add up to 2"), ("0,5 0,5", "a point")],
)
def test_bad_weights_get_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        typed.parse_weights(text, 2)


def test_rounded_weights_are_made_to_add_up():
    np.testing.assert_allclose(typed.parse_weights("0.33 0.33 0.33", 3), 1 / 3)


@pytest.mark.parametrize("text", ["0, -1\n6, 0\n0, 9", "(0, −1), (6, 0), (0, 9)", "0 -1; 6 0; 0 9", "0 -1 6 0 0 9"])
def test_means_may_be_laid_out_in_several_ways(text):
    assert typed.parse_rows(text, 3, 2, "the means").tolist() == [[0, -1], [6, 0], [0, 9]]


def test_a_line_for_each_column_is_not_mistaken_for_means():
    with pytest.raises(InputError, match="3 lines of 2 numbers"):
        typed.parse_rows("0 6 0\n-1 0 9", 3, 2, "the means")


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("2", [[2, 0], [0, 2]]),
        ("1\n2\n3", [[3, 0], [0, 3]]),
        ("1, 2\n3, 4\n5, 6", [[5, 0], [0, 6]]),
        ("2, 1/2; 1/2, 1", [[2, 0.5], [0.5, 1]]),
        ("2 1\n1 3", [[2, 1], [1, 3]]),
        ("1 0\n0 1\n\n1 0\n0 1\n\n2 1\n1 3", [[2, 1], [1, 3]]),
    ],
)
def test_a_covariance_may_be_a_variance_variances_or_a_matrix(text, last):
    covariances = typed.parse_covariances(text, 3, 2)
    assert covariances.shape == (3, 2, 2)
    assert covariances[-1].tolist() == last


@pytest.mark.parametrize(("text", "matrix"), [("1, 0\n0, 1", np.eye(2)), ("2, -1\n-1, 3", [[2, -1], [-1, 3]])])
def test_a_matrix_written_in_rows_is_one_matrix_for_two_components_too(text, matrix):
    np.testing.assert_array_equal(typed.parse_covariances(text, 2, 2), [matrix] * 2)


@pytest.mark.parametrize("text", ["2, 0.5\n0.5, 1", "1, 4"])
def test_covariances_that_could_be_meant_in_two_ways_are_not_guessed_at(text):
    with pytest.raises(InputError, match="could be"):
        typed.parse_covariances(text, 2, 2)


@pytest.mark.parametrize("variances", [[[2, 1], [1, 2]], [[2, 1.00000001], [1, 2]], [[1, 1], [1, 1]]])
def test_variances_that_look_like_a_matrix_read_back(variances):
    covariances = np.array(variances)[:, :, None] * np.eye(2)
    np.testing.assert_allclose(typed.parse_covariances(typed.write_covariances(covariances), 2, 2), covariances, 1e-5)


@given(st.integers(1, 4), st.integers(1, 4), st.booleans())
def test_what_is_written_reads_back(k, d, correlated):
    roots = np.random.default_rng(k + d).normal(size=(k, d, d))
    covariances = roots @ roots.transpose(0, 2, 1) * (1 if correlated else np.eye(d))
    np.testing.assert_allclose(typed.parse_covariances(typed.write_covariances(covariances), k, d), covariances, 1e-5)
    np.testing.assert_allclose(typed.parse_rows(typed.write_rows(roots[:, 0]), k, d, "means"), roots[:, 0], 1e-5)


@given(st.text("0123456789.,;/ \n-e()x٣", max_size=30) | st.text(max_size=10), st.integers(1, 3), st.integers(1, 3))
def test_any_text_gives_finite_numbers_or_a_message(text, k, d):
    for parse, shape in [
        (lambda: typed.parse_weights(text, k), (k,)),
        (lambda: typed.parse_rows(text, k, d, "the means"), (k, d)),
        (lambda: typed.parse_covariances(text, k, d), (k, d, d)),
    ]:
        with suppress(InputError):
            assert parse().shape == shape
            assert np.isfinite(parse()).all()
