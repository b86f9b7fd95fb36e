"""The record of a run: parameters and scalars for each iteration."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from em_core.engine.loop import State
from em_core.families.params import Params
from em_core.kernels import layout as views
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation


@dataclass(frozen=True, eq=False)
class Trace:
    """Entry i belongs to θ⁽ⁱ⁾, and entry 0 to the start.

    `objective` is what climbs: L, plus the log-prior (up to a constant) in a MAP fit, where Q has that term too.
    `q_before` is Q(θ⁽ⁱ⁻¹⁾, θ⁽ⁱ⁻¹⁾), `q_after` is Q(θ⁽ⁱ⁾, θ⁽ⁱ⁻¹⁾) and `step_norm` is ‖θ⁽ⁱ⁾ − θ⁽ⁱ⁻¹⁾‖; all are NaN at 0.
    An accelerated iteration has the Q of its first plain step.
    """

    params: Params
    log_likelihood: Floats
    objective: Floats
    q_before: Floats
    q_after: Floats
    step_norm: Floats

    def __len__(self) -> int:
        return len(self.log_likelihood)

    def to_frame(self) -> pd.DataFrame:
        """One row an iteration, and one column a number. Components count from 1."""
        scalars = ("log_likelihood", "objective", "q_before", "q_after", "step_norm")
        columns = {"iteration": np.arange(len(self)), **{name: getattr(self, name) for name in scalars}}
        for entry in sorted(
            self.params.entries(), key=lambda entry: -1 if entry.component is None else entry.component
        ):
            where = [*([] if entry.component is None else [str(entry.component + 1)]), *entry.where]
            columns[entry.parameter.label.lower() + (f"[{', '.join(where)}]" if where else "")] = entry.values
        return pd.DataFrame(columns)


class Recorder:
    """Keeps the states of a batch of one."""

    def __init__(self, problem: Estimation) -> None:
        self._problem, self._end = problem, problem.layout.end
        self._vectors = bytearray()
        self._log_likelihoods: list[float] = []

    def add(self, state: State) -> None:
        self._vectors += state.vectors[0, : self._end].data
        self._log_likelihoods.append(views.log_likelihoods(state.statistics).item())

    def trace(self) -> Trace:
        vectors = np.frombuffer(self._vectors).reshape(-1, self._end)
        vectors.flags.writeable = False
        base = self._problem.observations.log_base
        log_likelihood = np.array(self._log_likelihoods) + base
        steps = np.array([views.q_before(vectors) + base, views.q_after(vectors) + base, views.step_norms(vectors)])
        steps[:, 0] = np.nan
        return Trace(self._problem.read(vectors), log_likelihood, log_likelihood + views.log_priors(vectors), *steps)
