"""What `run`, `fit` and `select` give back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import log
from typing import Any

from em_core.display import notebook_html
from em_core.engine.optima import Optimum
from em_core.engine.trace import Trace
from em_core.findings import Finding
from em_core.kernels.layout import Floats
from em_core.models.fitted import Fitted
from em_core.wording import counted, number


@dataclass(frozen=True, eq=False, repr=False)
class Result(Fitted):
    """`log_likelihood` is that of `params`, in the data's units. For BIC, AIC and ICL, lower is better.

    `n_rows` counts the rows used, or sums their weights. `sizes` is each label's sum of responsibilities.
    `optima` holds the distinct admissible optima that a search met, best first.
    """

    log_likelihood: float
    n_parameters: int
    n_rows: float
    sizes: tuple[float, ...]
    uncertainty: float
    """−Σ ln(each row's largest responsibility)."""
    stop_reason: str
    trace: Trace
    findings: tuple[Finding, ...]
    optima: tuple[Optimum, ...] = field(default=())
    variant: str = "plain"

    @property
    def bic(self) -> float:
        return bic(self.log_likelihood, self.n_parameters, self.n_rows)

    @property
    def aic(self) -> float:
        return aic(self.log_likelihood, self.n_parameters)

    @property
    def icl(self) -> float:
        return self.bic + 2 * self.uncertainty

    @property
    def n_iter(self) -> int:
        return len(self.trace) - 1

    @property
    def converged(self) -> bool:
        return self.stop_reason in ("eps1", "eps2")

    @property
    def broke_down(self) -> bool:
        """Whether the run ended in a collapse or a fall, so that its L is no measure of a fit."""
        return self.stop_reason in ("degenerate", "decreased")

    @property
    def still_climbing(self) -> bool:
        """Whether more iterations would raise the objective noticeably."""
        return any(finding.kind == "still_climbing" for finding in self.findings)

    def at(self, iteration: int) -> Fitted:
        """The model as it stood at an iteration."""
        return Fitted(self.model, self.schema, self.trace.params[iteration])

    def responsibilities_by_iteration(self, data: Any, sequences: Any = None) -> Callable[[int], Floats]:
        """A function that gives `at(iteration).predict_proba(data)`, and lays the data out only once."""
        problem, params = self.on(data, sequences)[0], self.trace.params
        return lambda i: problem.observations.in_source_order(problem.responsibilities(problem.vector_of(params[i])))

    def __repr__(self) -> str:
        return (
            f"Result({self._model_in_brief}, log_likelihood={self.log_likelihood:.3f}, bic={self.bic:.3f}, "
            f"stop_reason={self.stop_reason!r}, {counted(len(self.findings), 'finding')})"
        )

    def _repr_html_(self) -> str:
        ending = "Converged" if self.converged else f"Stopped without converging ({self.stop_reason})"
        sentence = f"{ending} at L = {number(self.log_likelihood)}. BIC = {number(self.bic)}, where lower is better."
        return notebook_html(sentence, self.to_frame(), self.findings)


def bic(log_likelihood: float, n_parameters: int, n_rows: float) -> float:
    return -2 * log_likelihood + n_parameters * log(n_rows)


def aic(log_likelihood: float, n_parameters: int) -> float:
    return -2 * log_likelihood + 2 * n_parameters
