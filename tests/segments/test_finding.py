import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import em_core as em
from tests.made_up import groups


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
