"""Compiling every kernel ahead of need. It takes long only once after installing, since the code is kept on disk."""

from collections.abc import Callable
from threading import Event

import numpy as np

from em_core.engine.run import run
from em_core.kernels.compiler import CACHE_FOLDER
from em_core.latent.hidden_markov import HiddenMarkov
from em_core.latent.mixture import Mixture
from em_core.progress import Progress, silent

_MARKER = CACHE_FOLDER and CACHE_FOLDER / "complete"
_warm = Event()


def is_compiled() -> bool:
    return _warm.is_set() or (_MARKER is not None and _MARKER.exists())


def warm_up(progress: Progress | None = None) -> None:
    """Compile the kernels, or load them from disk."""
    rows = np.random.default_rng(0).normal(size=(40_000, 2))
    few = np.where(np.arange(200).reshape(100, 2) % 7 == 0, np.nan, rows[:100])
    stages: list[tuple[float, str, Callable[[], object]]] = [
        (0.0, "mixtures", lambda: run(Mixture(2), few, "kmeans", max_iter=2, accelerate=True).impute(few)),
        (0.7, "large data", lambda: run(Mixture(3), rows, max_iter=1)),
        (0.75, "sequences", lambda: (chain := run(HiddenMarkov(2), few, max_iter=1)).predict(chain.sample(2))),
    ]
    for share, stage, exercise in stages:
        (progress or silent)(share, stage)
        exercise()
    _warm.set()
    if _MARKER:
        _MARKER.touch()
