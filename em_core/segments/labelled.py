"""Finding segments when a column holds some rows' labels: they name the first segments, and pin those rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from em_core.analysis.choosing.verdict import Verdict, in_words
from em_core.analysis.resampling.cross_validation import cross_validated_accuracy
from em_core.caching import cached_property
from em_core.engine.result import Result
from em_core.errors import InputError
from em_core.families.known import Known
from em_core.kernels.layout import Ints
from em_core.limits import MAX_K
from em_core.models.preparation import prepare
from em_core.progress import Progress
from em_core.segments.candidates import Fit
from em_core.segments.preparation import Prepared
from em_core.segments.search import Ranked, Search
from em_core.segments.segmentation import LONGEST_NAME
from em_core.segments.views import View
from em_core.wording import counted, percent, quoted

STRUCTURES = ("EEI", "VVI", "EEE", "VVV")  # naive Bayes, and linear and quadratic discriminant analysis
FEWEST_TO_VALIDATE = 30  # labelled rows


def without_labels(prepared: Prepared, column: str) -> Prepared:
    """For a table that was prepared with its labels as a category, so that what relates to them alone is kept."""
    if column not in prepared.sample or not 2 <= prepared.values[column].nunique() <= MAX_K:
        raise InputError(f"To name the segments, column {quoted(column)} must hold from 2 to {MAX_K} different labels.")
    if not (modelled := [treatment for treatment in prepared.modelled if treatment.column != column]):
        raise InputError(f"No column has any relation to the labels in {quoted(column)}, or to another column.")
    labels = prepared.treatments[column].set_aside("Its labels name the segments, and pin their rows.")
    treatments = prepared.treatments | {column: replace(labels, chosen=False)}
    return replace(prepared, treatments=treatments, modelled=modelled, sample=prepared.sample.drop(columns=column))


class LabelledSearch(Search):
    """Where most rows are labelled, all fits divide them alike, so BIC ranks those of the fullest view instead."""

    def __init__(self, prepared: Prepared, column: str, covariance: str | None, noise: bool, seed: int) -> None:
        super().__init__(prepared, covariance, noise, seed)
        self.known, labels = Known(()).for_column(column, prepared.values[column]), prepared.values[column]
        self._unlabelled, views = labels.isna().mean(), self.views
        if self._unlabelled < 0.5:
            views = [replace(views[:2][-1], structures=(covariance,) if covariance else STRUCTURES, wanted=True)]
        self._pinned = [self._with_labels(view, labels.iloc[prepared.rows.searched]) for view in views]

    def _with_labels(self, view: View, labels: pd.Series) -> View:
        sample, model = view.sample.assign(**{self.known.column: labels.array}), view.problem.model
        families = {**(model.families or {}), self.known.column: Known(self.known.levels)}
        model = replace(model, k=len(self.known.levels), families=families)
        return replace(view, sample=sample, problem=prepare(model, sample, None, None, drop_dependent=False))

    @cached_property
    def ks(self) -> list[int]:
        """Further segments must be asked for: on real tables they more often split a named one than find a new one."""
        return [len(self.known.levels)]

    def ranked(self, asked: int | None, report: Progress) -> list[Ranked]:
        named = len(self.known.levels)
        if asked and (asked < named or (asked > named and not self._unlabelled)):
            raise InputError(
                f"Column {quoted(self.known.column)} has {named} labels, which need a segment each. Only rows without "
                "a label can make more."
            )
        ranked = self._ranked(dict.fromkeys((named, asked or named), self._pinned), report)
        return sorted(ranked, key=lambda one: one.fit.cell.bic) if self._unlabelled < 0.5 else ranked

    def numbering(self, fit: Fit) -> Ints:
        return np.array(list(dict.fromkeys([*range(len(self.known.levels)), *super().numbering(fit).tolist()])))

    def names(self, k: int) -> tuple[str, ...]:
        named = [str(level)[:LONGEST_NAME] for level in self.known.levels]
        return (*named, *super().names(k)[len(named) :])

    def judged(self, verdict: Verdict, result: Result, data: pd.DataFrame, weights: Any) -> Verdict:
        """The verdict, with what the labels add. The other arguments are the final fit's."""
        column, k, count = quoted(self.known.column), result.model.k, int(data[self.known.column].count())
        further = k - len(self.known.levels)
        headline = f"{in_words(k - further)} segments named by {column}" + f", and {further} more" * bool(further)
        why = f"The labels pin {counted(count, 'row')}, and the model places the others."
        doubts = ["To look for a segment that no label names, choose a larger K."] * (not further)
        if count == len(data):
            why, doubts = "Every row is labelled, so this is discriminant analysis.", []
        if count >= min(FEWEST_TO_VALIDATE, len(data)):
            accuracy = percent(cross_validated_accuracy(result, data, weights, seed=self.seed))
            why += f" In 10-fold cross-validation, {accuracy} of the labelled rows get their own label."
        return replace(
            verdict, headline=f"{headline}.", why_this_fit=why, firmness=None, how_separated=(), doubts=tuple(doubts)
        )
