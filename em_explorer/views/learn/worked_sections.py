"""The three sections of a worked iteration: the E-step, the M-step, and L, Q and the stopping tests."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

import em_core as em
from em_core.lessons.quotients import Quotient
from em_core.lessons.worked import Distances, WorkedStep
from em_core.wording import listed
from em_explorer.text import markdown_text, scientific
from em_explorer.views.learn import formulas
from em_explorer.views.learn.formulas import Notation
from em_explorer.views.learn.sheet import Column, show_sheet
from em_explorer.workspace.settings import Settings

ROWS_SHOWN = 10
MOST_CELLS_SHOWN = 5
MOST_SUMS_SHOWN = 16
MOST_COMPONENTS_AT_ONCE = 3
MOST_COMPONENTS_LISTED = 6
MOST_QUOTIENTS_SHOWN = 16


@dataclass(frozen=True, eq=False)
class Worksheet:
    result: em.Result
    step: WorkedStep
    settings: Settings
    notation: Notation
    decimals: int

    def show(self) -> None:
        self._e_step()
        if not self.step.quotients:
            why = "makes a component collapse" if self.result.stop_reason == "degenerate" else "lies beyond the cap"
            st.info(f"The M-step that would follow {why}, so the run ends here.")
            return
        self._m_step()
        self._tests()

    def _e_step(self) -> None:
        step, scores, notation = self.step, self.step.before, self.notation
        st.markdown(
            rf"### E-step: share out each {notation.row.lower()}, using $\theta^{{({step.iteration - 1})}}$",
            anchors=False,
        )
        for k in range(min(self.result.model.k, MOST_COMPONENTS_LISTED)):
            _formula(formulas.parameters(self.result.trace.params[step.iteration - 1], k, notation, self.decimals))
        self._density()
        if notation.legend:
            st.markdown(notation.legend)
        cells = [Column(str(name), [_cell(cell) for cell in column]) for name, column in step.cells.items()]
        counts = [] if step.frequencies is None else [Column("Counted", [f"{count:g}×" for count in step.frequencies])]
        groups = {"": [self._numbers(), *cells[:MOST_CELLS_SHOWN], *counts]}
        groups[f"{notation.density}, f"] = self._by_label(scores.log_densities)
        if scores.log_weighted is None:
            st.markdown("In a sequence the responsibilities draw on every step, by the forward and backward passes.")
        else:
            groups["Weighted, w f"] = self._by_label(scores.log_weighted)
            groups["Their sum"] = [Column("Σ w f", self._from_logs(scores.log_totals))]
        groups["Responsibility, r" + " = w f / Σ w f" * (scores.log_weighted is not None)] = [
            Column(self._label(k), self._texts(shares), self._text(step.counts[k]))
            for k, shares in enumerate(scores.responsibilities.T)
        ]
        show_sheet(groups)
        notes = [
            (len(step.rows) < step.n_rows, f"The totals are over all {step.n_rows:,}, not only those shown."),
            (len(cells) > MOST_CELLS_SHOWN, f"All {len(cells)} columns count; the first {MOST_CELLS_SHOWN} are shown."),
            (step.frequencies is not None, "In every sum, a row is multiplied by the times that it is counted."),
            (step.cells.isna().to_numpy().any(), "A row's density is that of the cells that it has."),
            (True, "Nothing is rounded until it is shown, so rounded working may differ in the last digit."),
        ]
        st.caption(" ".join(note for applies, note in notes if applies))
        if step.distances and len(self.result.gaussian_columns) > 1:
            self._distances(step.distances)
        if row_weight := self.result.schema.row_weight:
            st.markdown("Under heavy tails each row also gets a weight $u$, which is small if the row lies far out.")
            _formula(row_weight)
        if step.distances and step.distances.row_weights is not None:
            weights = [Column(self._label(k), self._texts(u)) for k, u in enumerate(step.distances.row_weights.T)]
            show_sheet({"": [self._numbers()._replace(total="")], "Row weight, u": weights})

    def _distances(self, distances: Distances) -> None:
        with st.expander("Inside each density: the determinant, the inverse and the distance"):
            for k in range(min(self.result.model.k, MOST_COMPONENTS_LISTED)):
                _formula(formulas.inverse(distances, k, self.notation, self.decimals))
            squared = [Column(self._label(k), self._texts(column)) for k, column in enumerate(distances.squared.T)]
            show_sheet({"": [self._numbers()._replace(total="")], "(x − μ)ᵀ Σ⁻¹ (x − μ)": squared})

    def _density(self) -> None:
        schema = self.result.schema
        if len(schema.factors) > 1:
            together = ", with the Gaussian columns as one factor" * (len(schema.gaussian) > 1)
            st.markdown(f"A row's $f$ is the product of its columns' own{together}.")
        densities = [family.density for family in schema.factors]
        if schema.measurements and len(schema.gaussian) == 1:
            densities[0] = schema.measurements.density_in_one_column
        for density in dict.fromkeys(filter(None, densities)):
            _formula(density)

    def _m_step(self) -> None:
        step, model, notation = self.step, self.result.model, self.notation
        st.markdown(rf"### M-step: add up, and divide, to get $\theta^{{({step.iteration})}}$", anchors=False)
        st.markdown(" ".join(self._m_step_notes()))
        if step.prior:
            for line in formulas.prior_terms(step.prior, self.decimals):
                _formula(line)
        components: Iterable[int] = range(model.k)
        if model.k > MOST_COMPONENTS_AT_ONCE:
            components = [st.selectbox(notation.noun, range(model.k), format_func=notation.name, width=150)]
        for k in components:
            st.markdown(f"**{notation.noun} {notation.name(k)}**")
            sums = [
                Column(name, self._texts(terms), self._text(total)) for name, (terms, total) in step.terms[k].items()
            ]
            with st.container(horizontal=True, gap="small", key=f"worked-pair-{k}"):
                with st.container(width="content"):
                    show_sheet({"": [self._numbers(), *sums[:MOST_SUMS_SHOWN]]})
                with st.container(width="content"):
                    self._updates([quotient for quotient in step.quotients if quotient.component == k])
        if shared := [quotient for quotient in step.quotients if quotient.component in (None, model.k)]:
            st.markdown("**Shared**")
            self._updates(shared)

    def _m_step_notes(self) -> list[str]:
        step, d = self.step, len(self.result.gaussian_columns)
        row, noun = self.notation.row.lower(), self.notation.noun.lower()
        r = "r_{nk} u_{nk}" if self.result.schema.row_weight else "r_{nk}"
        notes = [
            (True, rf"Of the $N$ {row}s, {noun} $k$ takes $N_k = \sum_n r_{{nk}}$ in all."),
            (d == 1, r"Variances are taken about the new mean $\mu$."),
            (d > 1, rf"Its scatter about the new mean is $S_k = \sum_n {r} (x_n - \mu_k)(x_n - \mu_k)^\top$."),
            (step.distances is not None and d > 1, "In a heading, each μ is the new mean of the column beside it."),
            (step.has_gaps, "A gap adds its expected value under the component, and to the scatter its variance too."),
            (
                len(self.result.columns) > d and step.cells.isna().to_numpy().any(),
                "Any other column's sums leave out the rows that lack it.",
            ),
            (
                step.prior is not None,
                "The prior adds to the Gaussians' sums, as imaginary rows would.",
            ),
            (
                any(quotient.rule == "constrained" for quotient in step.quotients),
                r"Under this covariance structure no single quotient gives $\Sigma_k$: the M-step finds, among the "
                r"matrices allowed, those that maximise $Q$ given every $S_k$ and $N_k$.",
            ),
        ]
        return [note for applies, note in notes if applies]

    def _updates(self, quotients: list[Quotient]) -> None:
        for quotient in quotients[:MOST_QUOTIENTS_SHOWN]:
            if quotient.parameter.column and len(self.result.columns) > 1:
                levels = self.result.levels.get(quotient.parameter.column)
                named = f": {', '.join(map(_cell, levels[: formulas.LARGEST_ARRAY]))}" if levels else ""
                st.caption(markdown_text(quotient.parameter.column + named))
            notation = self.notation
            if quotient.component == self.result.model.k:
                notation = Notation(names=("noise",) * self.result.model.labels)
            _formula(
                formulas.update(
                    quotient, notation, self.decimals, self.step.prior is not None, bool(self.result.schema.row_weight)
                )
            )
        if len(quotients) > MOST_QUOTIENTS_SHOWN:
            st.caption("The other columns follow in the same way. The trace has their values.")

    def _tests(self) -> None:
        step, trace, i = self.step, self.result.trace, self.step.iteration
        assert step.l_terms is not None
        old, new = rf"\theta^{{({i - 1})}}", rf"\theta^{{({i})}}"
        heights, qs = (trace.log_likelihood[i - 1], trace.log_likelihood[i]), (trace.q_before[i], trace.q_after[i])
        log_priors = (trace.objective - trace.log_likelihood)[i - 1 : i + 1]
        st.markdown("### L, Q and the stopping tests", anchors=False)
        groups = {"": [self._numbers()], "Terms of L: ln(density of the row)": self._pair(step.l_terms, heights)}
        if step.q_terms is not None:
            groups["Terms of Q: Σ r ln(w f), with the same r"] = self._pair(step.q_terms, np.array(qs) - log_priors)
        show_sheet(groups)
        if step.q_terms is None:
            st.caption("Here Q is an expectation over more than each row's label, so it is not listed row by row.")
        if self.result.model.prior:
            before, after = self._texts(log_priors)
            st.caption(f"Below, Q also includes the log-prior: {before} before and {after} after. L alone may fall.")
        _formula(formulas.difference(r"\Delta L", (f"L({old})", f"L({new})"), heights, self.decimals))
        _formula(formulas.difference(r"\Delta Q", (f"Q({old}, {old})", f"Q({new}, {old})"), qs, self.decimals))
        _formula(formulas.step_norm(step.squares, trace.step_norm[i], self.decimals))
        spreads = ", ".join(f"{self._text(spread)} for {name}" for name, spread in list(step.spreads.items())[:8])
        st.caption(
            "Each brace adds up the squared changes of all its parameters, in every component. So that units do not "
            "matter, the change in a mean or rate is first divided by s, its column's standard deviation (divisor N). "
            "That in a variance is divided by s², and that in a covariance, which counts twice, by both columns' s. "
            f"Here s is {markdown_text(spreads)}."
            if spreads
            else "Each brace is a sum of squared changes, over all its parameters."
        )
        linked = {each.name: each.link for each, _ in self.result.params.items() if each.link}
        if scales := [f"{name.replace('_', ' ')} as {link.words}" for name, link in linked.items()]:
            st.caption(f"Some changes are measured on another scale: {listed(scales)}.")
        st.markdown(self._verdict(trace.step_norm[i], abs(qs[1] - qs[0])))

    def _verdict(self, moved: float, gained: float) -> str:
        tests = [("‖Δθ‖", moved, "ε₁", self.settings.eps1), ("|ΔQ|", gained, "ε₂", self.settings.eps2)]
        lines = [
            f"- Is {name} = {self._text(value)} below {symbol} = {scientific(threshold)}? "
            + ("**Yes.**" if value < threshold else "**No.**" if threshold else "This rule is off.")
            for name, value, symbol, threshold in tests
        ]
        is_last = self.step.iteration == self.result.n_iter and self.result.stop_reason != "degenerate"
        ending = "So the run stops." if self.result.converged else "The run ends here all the same."
        return "\n".join(
            [*lines, "", ending if is_last else f"So the run goes on to iteration {self.step.iteration + 1}."]
        )

    def _numbers(self) -> Column:
        return Column(self.notation.row, [f"{row + 1:,}" for row in self.step.rows], "Total")

    def _pair(self, terms: np.ndarray, totals: Iterable[float]) -> list[Column]:
        return [
            Column(when, self._texts(column), self._text(total))
            for when, column, total in zip(("Before", "After"), terms.T, totals, strict=True)
        ]

    def _by_label(self, logs: np.ndarray) -> list[Column]:
        return [Column(self._label(k), self._from_logs(column)) for k, column in enumerate(logs.T)]

    def _label(self, k: int) -> str:
        return "Noise" if k == self.result.model.k else self.notation.name(k)

    def _from_logs(self, logs: np.ndarray) -> list[str]:
        return [formulas.digits_of_log(log, self.decimals).replace("-", "−") for log in logs]

    def _texts(self, values: Iterable[float]) -> list[str]:
        return [self._text(value) for value in values]

    def _text(self, value: float) -> str:
        return formulas.digits(value, self.decimals).replace("-", "−")


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value[:30]
    return "gap" if pd.isna(value) else f"{value:.7g}".replace("-", "−") if isinstance(value, float) else str(value)


def _formula(latex: str) -> None:
    st.latex(latex, width="content")
