import numpy as np
import pytest
from sklearn.cluster import KMeans

from em_core.lessons.k_means import CLUSTERS, agreement, clusters, em_after_k_means, em_from_means, k_means

every_kind = pytest.mark.parametrize("kind", CLUSTERS)


def opening(kind):
    dataset, means = clusters(kind), np.array(CLUSTERS[kind][1])
    return dataset, means, k_means(dataset.data.to_numpy(), means)


@every_kind
def test_k_means_ends_where_scikit_learns_does(kind):
    dataset, means, ours = opening(kind)
    peer = KMeans(3, init=means, n_init=1, tol=0).fit(dataset.data)
    np.testing.assert_allclose(ours.centres[-1], peer.cluster_centers_)
    np.testing.assert_array_equal(ours.labels[-1], peer.labels_)


@every_kind
def test_with_a_tiny_variance_em_follows_k_means_step_for_step(kind):
    dataset, means, hard = opening(kind)
    soft, wide = (em_from_means(dataset, means, spread) for spread in (0.001, 2.0))
    np.testing.assert_allclose(soft.trace.params.means[: hard.n_iter + 1], hard.centres, atol=1e-6)
    assert np.abs(wide.params.means - hard.centres[-1]).max() > 0.1


@every_kind
def test_em_matches_k_means_on_round_groups_and_beats_it_on_the_others(kind):
    dataset, means, hard = opening(kind)
    labellings = hard.labels[-1], em_from_means(dataset, means).predict(dataset.data)
    of_k_means, of_em = (agreement(dataset.truth.labels, labels, 3) for labels in labellings)
    assert of_em > 0.97
    assert (of_k_means > 0.97) == (kind == "Round")


def test_em_after_k_means_begins_at_its_centres():
    dataset, _, hard = opening("Unequal")
    np.testing.assert_allclose(em_after_k_means(dataset, hard).trace.params.means[0], hard.centres[-1])


def test_agreement_ignores_the_numbering():
    assert agreement(np.array([0, 0, 1, 1, 2]), np.array([2, 2, 0, 1, 1]), 3) == 0.8
