"""Compiling every kernel ahead of need. It takes long only once after installing, since the code is kept on disk."""

from collections.abc import Callable
from threading import Event

import numpy as np

from em_core.engine.fit import fit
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
    """Compile the kernels, or load them from disk. Those that most work needs come first."""
    rows = np.random.default_rng(0).normal(size=(40_000, 2))
    few = rows[:100]
    gappy = np.where(np.arange(200).reshape(100, 2) % 7 == 0, np.nan, few)
    stages: dict[str, Callable[[], object]] = {
        "mixtures": lambda: run(Mixture(2), few, "random_points", max_iter=2).predict_proba(few),
        "the search": lambda: fit(Mixture(2), few),
        "gaps": lambda: run(Mixture(2), gappy, max_iter=2).impute(gappy),
        "large data": lambda: run(Mixture(3), rows, max_iter=1),
        "sequences": lambda: (chain := run(HiddenMarkov(2), gappy, max_iter=1)).predict(chain.sample(2)),
        "other models": lambda: run(Mixture(2, "EVE", tails="student"), few, max_iter=1),
    }
    for done, (stage, exercise) in enumerate(stages.items()):
        (progress or silent)(done / len(stages), stage)
        exercise()
    _warm.set()
    if _MARKER:
        _MARKER.touch()
