"""How a result was reached, in a paragraph that could go into a paper."""

import platform
from importlib.metadata import version

from em_core.engine.result import Result
from em_core.families.structures import structure_named
from em_core.segments.derived import Summary
from em_core.segments.finding import FoundSegments
from em_core.segments.outside import outside_columns
from em_core.wording import counted, listed

_SEARCH = (
    "Candidate mixtures with {least} to {most} components were fitted by the EM algorithm (Dempster, Laird and Rubin, "
    "1977), to several forms of the columns and with several covariance structures{sample}. Each was scored by the "
    "agreement of its partition with the others' (the adjusted Rand index of Hubert and Arabie, 1985), by an "
    "integrated completed likelihood (Biernacki, Celeux and Govaert, 2000) and by the balance of its sizes, with a "
    "bonus for gaps between all its groups. The rows were also tested against a single group."
)
_LABELLED = (
    "Rows with a known label were held in their own component while mixtures were fitted by the EM algorithm "
    "(Dempster, Laird and Rubin, 1977){sample}. The fit was chosen by BIC if most rows had a label, and otherwise "
    "by its partition."
)
_CORRECTED = (
    "Means of the columns that were not modelled are corrected for misclassification (Bolck, Croon and Hagenaars, "
    "2004)."
)
_GAPS = "Missing values were left out of the likelihood, on the assumption that they are missing at random."


def segment_methods(found: FoundSegments) -> str:
    result, tried, k = found.choice.best, found.choice.table.k, len(found.names)
    searched = len(found.plane.rows)
    sample = f", on a sample of {counted(searched, 'row')}" * (searched < round(result.n_rows))
    summarised = [recipe for recipe in found.derived if isinstance(recipe, Summary)]
    modelled = [treatment for treatment in found.treatments.values() if treatment.modelled]
    transformed = sum(treatment.power is not None for treatment in modelled)
    sentences = [
        f"We analysed {counted(len(found.values), 'row')} in {counted(len(modelled), 'column')} by model-based "
        "clustering.",
        found.weights is not None and f"The rows were weighted, and counted as {result.n_rows:,.0f}.",
        transformed and f"We applied a Box-Cox transform to {counted(transformed, 'skewed column')}.",
        *(f"The columns were reduced to {counted(len(one.names), 'principal component')}." for one in summarised),
        found.data.isna().any(axis=None) and _GAPS,
        (_LABELLED if found.schema.known else _SEARCH).format(least=tried.min(), most=tried.max(), sample=sample),
        k != found.best_k and f"This favoured {counted(found.best_k, 'segment')}, and the analyst asked for {k}.",
        f"The chosen fit was then iterated on all the rows. {_about(result)}",
        k > 1 and "Each row was assigned to its most probable component.",
        k > 1 and bool(outside_columns(found)) and _CORRECTED,
        _software(found.seed),
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def state_methods(result: Result, sequences: int, has_gaps: bool, seed: int | None) -> str:
    starts = "from many starts, of which the best was kept" if result.optima else "from one start"
    sentences = [
        f"We fitted a hidden Markov model to {counted(round(result.n_rows), 'step')} in "
        f"{counted(sequences, 'sequence')} by the Baum-Welch algorithm (Baum and others, 1970), {starts}.",
        has_gaps and _GAPS,
        f"{_about(result)} The number of states was set by the analyst.",
        "Each step was assigned to its state on the most probable path (Viterbi, 1967).",
        _software(seed),
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def _about(result: Result) -> str:
    model, d = result.model, len(result.gaussian_columns)
    titles = [family.title for family in result.schema.factors]
    parts = [
        f"{title} for {counted(d if not at and d else titles.count(title), 'column')}"
        for at, title in enumerate(titles)
    ]
    structure = structure_named(model.covariance, d)
    shape = f" Its covariance structure is {structure.code} ({structure.words})." * (d > 0 and model.k > 1)
    return (
        f"The model has {counted(model.k, model.noun)}{' and uniform noise' * model.noise}, with these distributions: "
        f"{listed(dict.fromkeys(parts))}.{shape}{' A weak prior was used.' * (model.prior is not None)} "
        f"The log-likelihood is {result.log_likelihood:,.1f}, with {counted(result.n_parameters, 'parameter')}, and "
        f"BIC is {result.bic:,.1f}."
    ).replace(" -", " −")


def _software(seed: int | None) -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Numba"))
    seeded = "" if seed is None else f", with seed {seed}"
    return f"We used EM Explorer {version('em-explorer')} (Python {platform.python_version()}, {libraries}){seeded}."
