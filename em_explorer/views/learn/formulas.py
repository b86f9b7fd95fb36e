"""The M-step's formulas and the stopping tests in LaTeX, with the numbers put in. No user's text goes into them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import em_core as em
from em_core.lessons.quotients import PriorTerms, Quotient
from em_core.lessons.worked import Distances

LARGEST_ARRAY = 4

# The top and bottom of each rule that a parameter's declaration does not give. @ stands for the component.
RULES = {
    "weight_of_the_rest": (r"(1 - \sum_{\text{held}} w_k) \, N_@", r"\sum_{\text{free}} N_k"),
    "V": (r"\sum_n r_{n@} (x_n - \mu_@)^2", "N_@"),
    "E": (r"\sum_k \sum_n r_{nk} (x_n - \mu_k)^2", r"\sum_k N_k"),
    "VVV": ("S_@", "N_@"),
    "VVI": (r"\operatorname{diag} S_@", "N_@"),
    "VII": (r"\operatorname{tr} S_@", r"d \, N_@"),
    "EEE": (r"\sum_k S_k", r"\sum_k N_k"),
    "EEI": (r"\operatorname{diag} \sum_k S_k", r"\sum_k N_k"),
    "EII": (r"\operatorname{tr} \sum_k S_k", r"d \sum_k N_k"),
}


@dataclass(frozen=True)
class Notation:
    """What things are called. `names` replace the components' numbers, and `symbols` those of some parameters.

    `legend` is Markdown that ties the tables' letters to a page's own.
    """

    row: str = "Row"
    noun: str = "Component"
    density: str = "Density"
    legend: str = ""
    names: tuple[str, ...] = ()
    symbols: Mapping[tuple[str, int | None], str] = field(default_factory=dict)

    def name(self, component: int) -> str:
        return self.names[component] if self.names else str(component + 1)


def digits(value: float, decimals: int) -> str:
    """Fixed decimals, or a power of ten where those would hide the number."""
    if value == 0 or not math.isfinite(value) or 10.0 ** (1 - decimals) <= abs(value) < 1e12:
        return f"{value + 0.0:.{decimals}f}"
    mantissa, exponent = f"{value:.{decimals - 1}e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def digits_of_log(log: float, decimals: int) -> str:
    """exp(log), even where that is beyond a float."""
    if abs(log) < 700 or log == -math.inf:
        return digits(math.exp(log), decimals)
    exponent, rest = divmod(log / math.log(10), 1)
    return f"{10**rest:.{decimals - 1}f}e{exponent:.0f}"


def typeset(value: Any, decimals: int) -> str:
    """A number, vector or matrix. Of a large array only the first corner is written."""
    array = np.squeeze(value)
    if not array.ndim:
        mantissa, _, exponent = digits(float(array), decimals).partition("e")
        return rf"{mantissa} \cdot 10^{{{exponent}}}" if exponent else mantissa
    lines = [
        [typeset(entry, decimals) for entry in line[:LARGEST_ARRAY]] for line in np.atleast_2d(array)[:LARGEST_ARRAY]
    ]
    is_cut = len(array) > LARGEST_ARRAY
    if array.ndim == 1:
        return "(" + r",\; ".join(lines[0] + [r"\dots"] * is_cut) + ")"
    body = r" \\ ".join([" & ".join(line + [r"\cdots"] * is_cut) for line in lines] + [r"\vdots"] * is_cut)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def update(quotient: Quotient, notation: Notation, decimals: int, has_prior: bool, weighted: bool = False) -> str:
    """symbol = formula = the formula with numbers = the new value. `weighted` rows count r u times in a scatter."""
    component, rule = quotient.component, quotient.rule
    symbol = _symbol(quotient.parameter, component, quotient.value, notation)
    top, bottom, value = (
        typeset(0 if part is None else part, decimals) for part in (quotient.top, quotient.bottom, quotient.value)
    )
    if rule == "held":
        formula = rf"{symbol} = {value} \quad \text{{(unchanged)}}"
    elif rule == "constrained":
        formula = rf"S_@ = {top}, \quad N_@ = {bottom} \;\Rightarrow\; {symbol} = {value}"
    elif quotient.top is None:
        formula = rf"{symbol} \leftarrow " + " = ".join(filter(None, [quotient.parameter.update, value]))
    else:
        general = quotient.parameter.update if rule == "declared" else r"\frac{{{}}}{{{}}}".format(*RULES[rule])
        if weighted and rule != "declared":
            general = re.sub(r"r_(\{n.\})", r"r_\1 u_\1", general)
        if has_prior and quotient.parameter.name in ("means", "covariances"):
            general = general.replace("}{", r" + \text{prior}}{")[:-1] + r" + \text{prior}}"
        numbers = (
            rf"\frac{{1}}{{{bottom}}} {top}"
            if np.ndim(np.squeeze(quotient.top)) == 2
            else rf"\frac{{{top}}}{{{bottom}}}"
        )
        formula = " = ".join(filter(None, [symbol, general, numbers, value]))
    return _of(component, formula, notation)


def parameters(params: em.Params, k: int, notation: Notation, decimals: int) -> str:
    """One component's parameters on a line, with those of only its first few other columns."""
    own = [(each, array[k]) for each, array in params.items() if each.component_axes and each.name != "initial"]
    most = sum(each.column is None for each, _ in own) + LARGEST_ARRAY
    listed = [f"{_symbol(each, k, value, notation)} = {typeset(value, decimals)}" for each, value in own[:most]]
    return _of(k, r" \qquad ".join(listed + [r"\dots"] * (len(own) > most)), notation)


def inverse(distances: Distances, k: int, notation: Notation, decimals: int) -> str:
    determinant, matrix = typeset(distances.determinants[k], decimals), typeset(distances.inverses[k], decimals)
    return _of(k, rf"\det \Sigma_@ = {determinant} \qquad \Sigma_@^{{-1}} = {matrix}", notation)


def prior_terms(prior: PriorTerms, decimals: int) -> list[str]:
    kappa, mean, scale, count = (typeset(value, decimals) for value in prior)
    return [
        rf"\text{{For a mean: }} \kappa c \text{{ above and }} \kappa \text{{ below, with }} "
        rf"\kappa = {kappa}, \; c = {mean}",
        rf"\text{{To each scatter: }} {scale} + \kappa (\mu_k - c)(\mu_k - c)^\top "
        rf"\text{{, and to its }} N_k \text{{: }} {count}",
    ]


def _symbol(parameter: em.Parameter, component: int | None, value: Any, notation: Notation) -> str:
    usual = r"\sigma^2" if parameter.symmetric and np.size(value) == 1 else parameter.symbol
    usual += r"_{@\cdot}" if parameter.component_axes == 2 else "_@"
    return notation.symbols.get((parameter.name, component), usual)


def _of(component: int | None, formula: str, notation: Notation) -> str:
    if component is None:
        return formula.replace("_@", "")
    return formula.replace("@", rf"{{\mathrm{{{notation.name(component)}}}}}")


def step_norm(squares: Mapping[str, float], norm: float, decimals: int) -> str:
    parts = " + ".join(
        rf"\underbrace{{{typeset(part, decimals)}}}_{{\text{{{name}}}}}" for name, part in squares.items()
    )
    return rf"\lVert \Delta\theta \rVert = \bigl( {parts} \bigr)^{{1/2}} = {typeset(norm, decimals)}"


def difference(symbol: str, names: tuple[str, str], values: tuple[float, float], decimals: int) -> str:
    """symbol = the second less the first, in symbols and then in numbers."""
    before, after, gain = (typeset(value, decimals) for value in (*values, values[1] - values[0]))
    return f"{symbol} = {names[1]} - {names[0]} = {after} - ({before}) = {gain}"
