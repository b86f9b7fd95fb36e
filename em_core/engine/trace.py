"""The record of a run: parameters and scalars for each iteration."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from em_core.engine.loop import State
from em_core.engine.variants import with_likelihoods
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

    Hard and annealed EM climb `tempered`, the objective with the scores raised to `powers`. Under variational Bayes
    the objective is the lower bound, and L is worked out only for the last entry.
    """

    params: Params
    log_likelihood: Floats
    objective: Floats
    q_before: Floats
    q_after: Floats
    step_norm: Floats
    tempered: Floats | None = None
    powers: Floats | None = None

    def __len__(self) -> int:
        return len(self.log_likelihood)

    def to_frame(self) -> pd.DataFrame:
        """One row an iteration, and one column a number. Components count from 1."""
        scalars: tuple[str, ...] = ("log_likelihood", "objective", "q_before", "q_after", "step_norm")
        scalars += ("tempered", "powers") * (self.tempered is not None)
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
        self._totals: list[tuple[float, float]] = []

    def add(self, state: State) -> None:
        self._vectors += state.vectors[0, : self._end].data
        self._last = with_likelihoods(self._problem, state)
        self._totals.append(
            (views.log_likelihoods(self._last.statistics).item(), views.log_likelihoods(state.statistics).item())
        )

    def trace(self) -> Trace:
        vectors = np.frombuffer(self._vectors).reshape(-1, self._end)
        vectors.flags.writeable = False
        base = self._problem.observations.log_base
        totals = np.array(self._totals).T + base
        log_likelihood, (objective, tempered) = totals[0], totals + views.log_priors(vectors)
        if not self._problem.expects_likelihood:
            log_likelihood[:-1], log_likelihood[-1] = np.nan, self._problem.log_likelihood_at(*self._last.take(0))
        steps = np.array([views.q_before(vectors) + base, views.q_after(vectors) + base, views.step_norms(vectors)])
        steps[:, 0] = np.nan
        trace = Trace(self._problem.read(vectors), log_likelihood, objective, *steps)
        powers = views.powers(vectors)
        return replace(trace, tempered=tempered, powers=np.where(powers, powers, 1.0)) if powers.any() else trace
