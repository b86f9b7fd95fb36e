"""The ellipses of components in two dimensions. Their axes scale with standard deviations, not variances."""

import numpy as np


def factors(covariances: np.ndarray) -> np.ndarray:
    """Lower triangles F with F Fᵀ = Σ, which carry the unit circle onto the 1σ ellipse. Shapes are (..., d, d), d ≤ 2.

    Unlike a general Cholesky routine, this takes an ellipse that rounding has flattened to a line.
    """
    if covariances.shape[-1] == 1:
        return np.sqrt(covariances)
    lower = np.zeros_like(covariances, dtype=float)
    lower[..., 0, 0] = np.sqrt(covariances[..., 0, 0])
    lower[..., 1, 0] = covariances[..., 1, 0] / lower[..., 0, 0]
    unexplained = covariances[..., 1, 1] - lower[..., 1, 0] ** 2
    lower[..., 1, 1] = np.sqrt(np.maximum(unexplained, np.finfo(float).eps * covariances[..., 1, 1]))
    return lower


def outline(mean: np.ndarray, covariance: np.ndarray, radius: float, corners: int = 64) -> np.ndarray:
    """A closed path, (corners + 1, 2), at Mahalanobis distance `radius` from `mean`."""
    angles = np.linspace(0, 2 * np.pi, corners + 1)
    return mean + radius * np.column_stack([np.cos(angles), np.sin(angles)]) @ factors(covariance).T
