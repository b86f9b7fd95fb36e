"""What the user must know about how a run ended."""

import numpy as np

from em_core.engine.acceleration import PASSES_A_SQUAREM_STEP, squarem_step
from em_core.engine.loop import STOP_REASONS, Outcome, Rules, State, iterate
from em_core.engine.optima import component_parameters
from em_core.engine.trace import Trace
from em_core.families.prior import Variational
from em_core.findings import Finding
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation
from em_core.wording import counted, listed

NOTICEABLE_GAIN = 0.01
SECONDS_LOOKING_AHEAD = 0.02


def diagnose(problem: Estimation, ended: Outcome, trace: Trace, look_ahead: bool) -> list[Finding]:
    reason, state = STOP_REASONS[ended.statuses[0]], ended.state
    findings = identical_components(problem, state.vectors[0])
    if reason == "degenerate":
        findings.append(_collapse(problem, state, int(ended.faults[0]) - 1))
    elif reason == "decreased":
        message = "The run stopped because rounding error made L fall. A covariance is probably close to singular."
        findings.append(Finding("decreased", message))
    elif reason == "max_iter" and len(trace) > 1 and (gain := trace.objective[-1] - trace.objective[-2]) > 1e-6:
        message = f"The run met its cap while L was still climbing, by {gain:.3g} in the last iteration."
        findings.append(Finding("still_climbing", message))
    elif (
        reason != "max_iter" and look_ahead and not findings and (gain := _gain_ahead(problem, state)) > NOTICEABLE_GAIN
    ):
        message = f"The run stopped while L was still climbing: going on would gain at least {gain:,.2f}."
        findings.append(Finding("still_climbing", message))
    return findings + _faded(problem, state)


def _faded(problem: Estimation, state: State) -> list[Finding]:
    if not isinstance(problem.model.prior, Variational):
        return []
    k, kept = problem.layout.k, int((problem.counts(state.statistics) >= 1).sum())
    rest = " The others have faded: each holds less than one row." * (kept < k)
    return [Finding("components_kept", f"Variational Bayes keeps {kept} of {counted(k, 'component')}.{rest}")]


def _gain_ahead(problem: Estimation, state: State) -> float:
    """Small steps can mean a plateau as well as a summit, and only going on tells which."""
    steps = int(np.clip(SECONDS_LOOKING_AHEAD / (PASSES_A_SQUAREM_STEP * problem.seconds_a_pass), 1, 60))
    ahead = iterate(problem, state, Rules(0.0, 1e-9, steps), squarem_step).state
    return float(problem.objectives(*ahead)[0] - problem.objectives(*state)[0])


def _collapse(problem: Estimation, state: State, component: int) -> Finding:
    if component < 0:
        return Finding("collapse", "The run stopped because the likelihood became too extreme to compute.")
    name, size = f"{problem.model.noun.capitalize()} {component + 1}", problem.counts(state.statistics)[0, component]
    if size < 1e-6 * problem.observations.total_weight / problem.observations.n:
        message = f"{name} was left with no rows: it lies too far from the data to take any. Start it nearer."
    else:
        rows = "one row" if size < 1.5 else f"about {size:,.0f} rows with no spread in some direction"
        message = (
            f"{name} collapsed onto {rows}. Its variance heads to 0 and L to infinity, which is no real fit, so the "
            "last sound parameters are kept. Try another start, a smaller K, or a prior (MAP)."
        )
    return Finding("collapse", message, component=component)


def identical_components(problem: Estimation, vector: Floats) -> list[Finding]:
    if isinstance(problem.model.prior, Variational):  # components that have faded are all the prior
        return []
    own = component_parameters(problem, vector)
    for first in range(len(own) - 1):
        if (twins := np.flatnonzero(np.abs(own[first + 1 :] - own[first]).max(axis=1) < 1e-11)).size:
            numbers = [str(first + 1), *map(str, twins + first + 2)]
            message = (
                f"{problem.model.noun.capitalize()}s {listed(numbers)} are identical. They "
                "share every row in the same proportion and get the same update, so EM can never separate them. "
                "Start them apart."
            )
            return [Finding("identical_components", message, component=first)]
    means = problem.means(vector)
    if len(own) > 1 and problem.layout.d and not problem.univariate and problem.model.independent_rows:
        covariances = problem.covariances(vector)
        apart = np.einsum("ki,ij,kj->k", means - means[0], problem.precisions(vector)[0], means - means[0]).max()
        if (
            apart < 0.2**2
            and np.abs(problem.precisions(vector)[0] @ (covariances - covariances[0])).diagonal(0, 1, 2).max() < 0.1
        ):
            message = (
                "The components are nearly identical: they all lie on the data's mean. That is a flat saddle, where "
                "steps are tiny although much better fits may exist. Start them apart."
            )
            return [Finding("identical_components", message)]
    return []
