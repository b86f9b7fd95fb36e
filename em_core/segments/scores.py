"""Every row's segment, probabilities and log-density, or the reason why it has none."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from em_core.caching import cached_property
from em_core.errors import InputError
from em_core.families.von_mises import VonMises
from em_core.findings import Finding
from em_core.kernels.layout import Floats, Ints
from em_core.progress import Progress, paced, pulse
from em_core.segments.cells import ModelledCells, SetAside, modelled_cells
from em_core.wording import quoted

if TYPE_CHECKING:
    from em_core.segments.segmentation import Segmentation

UNPLACED = -1
FAR_OUTSIDE = 0.25  # the share of a column's values beyond the fitted range that suggests other units
FAR = 5.0  # standard deviations, which one Gaussian value in 1.7 million goes beyond
ROWS_TO_LEARN_THE_USUAL = 256
_EMPTY = "no value in any modelled column"
_FAR = "is far outside the values that the model was fitted on"


@dataclass(frozen=True, eq=False)
class Scores:
    """`labels` (n,) index `segmentation.label_names`, and `probabilities` is (n, labels).

    A row that could not be used has the label −1, NaN for its numbers, and the reason in `notes`.
    """

    segmentation: "Segmentation"
    cells: ModelledCells
    labels: Ints
    probabilities: Floats
    log_densities: Floats
    notes: pd.Categorical
    findings: tuple[Finding, ...]
    sequences: Any = None
    order: Ints | None = None

    @cached_property
    def placed(self) -> np.ndarray:
        return self.labels != UNPLACED

    @cached_property
    def certainties(self) -> Floats:
        """The probability of each row's own label."""
        return self.probabilities[np.arange(len(self.labels)), self.labels]

    @cached_property
    def fillable(self) -> dict[str, np.ndarray]:
        """For each modelled column that has some, the flags of its gaps in placed rows. A value set aside is no gap."""
        gaps = {str(name): column.isna().to_numpy() & self.placed for name, column in self.cells.data.items()}
        for unfit in self.cells.set_aside:
            for name in (name for name, source in self.cells.sources.items() if source == unfit.column):
                gaps[name][unfit.rows] = False
        modelled = set(self.segmentation.columns).difference(*(recipe.names for recipe in self.segmentation.derived))
        return {name: flags for name, flags in gaps.items() if flags.any() and name in modelled}

    def counts(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The rows that have each label, or the sum of their `weights`."""
        weights = None if weights is None else weights[self.placed]
        return np.bincount(self.labels[self.placed], weights, len(self.segmentation.label_names))

    def renamed(self, names: tuple[str, ...]) -> "Scores":
        return replace(self, segmentation=replace(self.segmentation, names=names))

    def to_frame(self) -> pd.DataFrame:
        """The columns that an export adds."""
        noun, names = self.segmentation.noun, self.segmentation.label_names
        columns = {
            noun: pd.Categorical.from_codes(self.labels, pd.Index(names)),
            f"{noun}_probability": self.certainties,
            **{f"probability_{name}": column for name, column in zip(names, self.probabilities.T, strict=True)},
            "log_density": self.log_densities,
            f"{noun}_note": self.notes,
        }
        return pd.DataFrame(columns, copy=False)

    def impute(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """As `Fitted.impute`, on the modelled cells, in the table's order.

        In a column of whole numbers, such as a count, each guess is a whole number within the fitted range.
        """
        schema = self.segmentation.schema
        values, deviations = self.segmentation.impute(*_in_time_order(self.cells.data, self.sequences, self.order))
        for name in self.fillable.keys() - self.segmentation.levels.keys():
            family, seen = schema.families[name], self.cells.data[name].dropna()
            ends = family.decode(name, np.array(schema.bounds[name], float))
            if np.allclose(ends, np.round(ends), rtol=1e-9, atol=0) and not (seen % 1).any():
                guesses = values[name].clip(*ends).round()
                values[name] = values[name].where(self.cells.data[name].notna(), guesses)
        return values.sort_index(), deviations.sort_index()

    def most_uncertain(self, count: int) -> Ints:
        """The positions of the rows whose own label is least probable, worst first."""
        return _smallest(self.certainties, count)

    def least_likely(self, count: int, progress: Progress | None = None) -> Ints:
        """The positions of the rows that the model explains worst, worst first.

        A gap takes a factor out of a row's density, so rows with gaps would rank by the columns' units. Each gap
        is therefore credited with what its cell usually adds.
        """
        surprises = self.log_densities.copy()
        gappy, report = [name for name in self.segmentation.columns if self.cells.data[name].hasnans], paced(progress)
        usual = self.cells.data.head if self.segmentation.schema.inputs else self.segmentation.sample
        drawn = usual(ROWS_TO_LEARN_THE_USUAL)
        whole = self.segmentation.log_density(drawn).mean()
        for done, name in enumerate(gappy):
            report(done / len(gappy), "allowing for gaps")
            without = self.segmentation.log_density({**drawn, name: np.full(len(drawn), np.nan)}).mean()
            surprises[self.cells.data[name].isna().to_numpy()] += whole - without
        return _smallest(surprises, count)


def score(segmentation: "Segmentation", table: pd.DataFrame, sequences: Any, order: Any) -> Scores:
    model, cells = segmentation.model, modelled_cells(segmentation, table)
    order = None if order is None else _checked_order(order, len(table))
    problem, point = segmentation.on(*_in_time_order(cells.data, sequences, order))

    def in_table_order(stored: np.ndarray) -> np.ndarray:
        pulse()
        in_time = problem.observations.in_source_order(stored)
        return in_time if order is None else in_time[np.argsort(order)]

    probabilities = segmentation.merged(in_table_order(model.responsibilities(problem, point)))
    bases = problem.observations.log_bases
    log_densities = in_table_order(model.summarise(problem, point)[0] + (0.0 if bases is None else bases))

    empty = np.logical_and.reduce([column.isna().to_numpy() for _, column in cells.data.items()])
    unplaced = np.zeros(len(table), bool)
    if model.independent_rows:
        labels, unplaced = probabilities.argmax(axis=1), empty.copy()
        for unfit in cells.set_aside:
            unplaced[unfit.rows] |= unfit.decisive
        labels[unplaced], probabilities[unplaced], log_densities[unplaced] = UNPLACED, np.nan, np.nan
    else:
        labels = in_table_order(model.decode(problem, point))
    findings = [_finding(unfit, model.independent_rows) for unfit in cells.set_aside]
    far = {}
    for name in (name for name in segmentation.columns if name not in segmentation.levels):
        source = cells.sources[name]
        outside, far[source] = _outside(segmentation, name, problem.observations.columns[name], order)
        findings += _about_outside(source, outside, far[source], int(cells.data[name].count()))
    notes = _notes(cells.set_aside, empty, unplaced, far)
    return Scores(segmentation, cells, labels, probabilities, log_densities, notes, tuple(findings), sequences, order)


def _checked_order(order: Any, n: int) -> Ints:
    positions = np.asarray(order)
    if positions.dtype.kind not in "iu" or not np.array_equal(np.sort(positions, axis=None), np.arange(n)):
        raise InputError(f"`order` must list each of the positions 0 to {n - 1:,} once.")
    return positions.ravel()


def _in_time_order(data: pd.DataFrame, sequences: Any, order: Ints | None) -> tuple[pd.DataFrame, Any]:
    if order is None:
        return data, sequences
    return data.iloc[order], pd.Series(sequences).iloc[order] if np.shape(sequences) == order.shape else sequences


def _notes(set_aside: list[SetAside], empty: np.ndarray, unplaced: np.ndarray, far: dict[str, Ints]) -> pd.Categorical:
    """A row's note gives its weightiest cause."""
    causes = [(unfit.rows, f"{quoted(unfit.column, 80)} {unfit.reason}") for unfit in set_aside if not unfit.decisive]
    causes += [(np.setdiff1d(np.flatnonzero(empty), np.concatenate([[], *(rows for rows, _ in causes)])), _EMPTY)]
    causes += [(unfit.rows, f"{quoted(unfit.column, 80)} {unfit.reason}") for unfit in set_aside if unfit.decisive]
    codes = np.full(len(empty), -1, np.int16)
    notes: dict[str, int] = {}
    for source, rows in far.items():
        if len(rows):
            codes[rows] = notes.setdefault(f"Doubtful: {quoted(source, 80)} {_FAR}.", len(notes))
    for rows, cause in causes:
        used = f"Placed by the steps around it: {cause}." if cause == _EMPTY else f"Read as a gap: {cause}."
        not_used, as_gap = (notes.setdefault(note, len(notes)) for note in (f"Not used: {cause}.", used))
        codes[rows] = np.where(unplaced[rows], not_used, as_gap)
    return pd.Categorical.from_codes(codes, pd.Index(list(notes), dtype=object))


def _finding(unfit: SetAside, independent_rows: bool) -> Finding:
    count = len(unfit.rows)
    outcome = "left without a segment" if unfit.decisive and independent_rows else "placed without that cell"
    rows = "That row is" if count == 1 else f"{count:,} rows are like this, and are"
    where = f"Column {quoted(unfit.column, 80)} has {quoted(unfit.example)} in row {unfit.rows[0] + 1:,}"
    return Finding(unfit.kind, f"{where}, which {unfit.reason}. {rows} {outcome}.", unfit.column)


def _outside(segmentation: "Segmentation", name: str, encoded: Floats, order: Ints | None) -> tuple[int, Ints]:
    """How many values lie outside the fitted range, and the rows of those that are also far from every component."""
    (low, high), params = segmentation.schema.bounds[name], segmentation.params
    rows = np.flatnonzero((encoded < low) | (encoded > high))
    if not len(rows) or isinstance(segmentation.schema.families[name], VonMises):
        return 0, rows[:0]
    if name in segmentation.gaussian_columns:
        j = segmentation.gaussian_columns.index(name)
        means, variances = params.means[:, j], params.covariances[:, j, j]
    else:
        means, variances = segmentation.moments(name)
    reaches = np.maximum(FAR * np.sqrt(variances), (high - low) / 2)
    far = rows[(np.abs(encoded[rows, None] - means) > reaches).all(axis=1)]
    return len(rows), far if order is None else np.sort(order[far])


def _about_outside(column: str, outside: int, far: Ints, observed: int) -> list[Finding]:
    if outside > max(FAR_OUTSIDE * observed, 2):
        message = (
            f"{outside / observed:.0%} of the values in column {quoted(column, 80)} lie outside "
            "the range that the model was fitted on. Check that they are in the same units."
        )
        return [Finding("outside_range", message, column)]
    if not len(far):
        return []
    rows = "That row is" if len(far) == 1 else f"{len(far):,} rows are like this, and are"
    message = f"In row {far[0] + 1:,}, {quoted(column, 80)} {_FAR}. {rows} placed, but with a note of doubt."
    return [Finding("far_outside", message, column)]


def _smallest(values: Floats, count: int) -> Ints:
    known = np.flatnonzero(~np.isnan(values))
    if len(known) > count:
        known = np.sort(known[np.argpartition(values[known], count)[:count]])
    return known[np.argsort(values[known], kind="stable")]
