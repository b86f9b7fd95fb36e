"""What a visitor should see of each column before modelling it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from em_core.data.codes import missing_codes, without_codes
from em_core.data.dataset import Dataset
from em_core.data.kinds import column_kind, implied_categories
from em_core.data.sampling import sample_of
from em_core.family_names import FOR_LABELS, FOR_NUMBERS, family_class
from em_core.progress import Progress, paced
from em_core.wording import capitalised

BINS = 16
_SAMPLE = 20_000


@dataclass(frozen=True)
class ColumnReview:
    """`histogram` has the counts of bins, or of the commonest categories, in a sample of the rows.

    `gaps` counts empty cells, stray words, and the cells of missing-value `codes` unless they have been restored.
    `family` is the one that the column gets unless another is chosen.
    """

    name: str
    kind: str
    family: str
    histogram: tuple[float, ...]
    summary: str
    gaps: int
    codes: tuple[float, ...]
    notes: tuple[str, ...]

    @property
    def listed_codes(self) -> str:
        return _listed(self.codes)


def review(dataset: Dataset, progress: Progress | None = None) -> list[ColumnReview]:
    report, reviews = paced(progress), list[ColumnReview]()
    for name in dataset.values:
        reviews.append(_review(dataset, str(name)))
        report(len(reviews) / dataset.values.shape[1], "")
    implied = implied_categories(dataset.values, {column.name: column.kind for column in reviews})
    notes = {name: (f"Follows from “{other}”. Using both would feign groups.",) for name, other in implied.items()}
    return [replace(column, notes=column.notes + notes.get(column.name, ())) for column in reviews]


def as_modelled(dataset: Dataset, name: str) -> tuple[pd.Series, tuple[float, ...]]:
    """A column with its missing-value codes as gaps, unless they have been restored, and those codes."""
    column = dataset.values[name]
    if column.dtype.kind not in "iuf" or name == dataset.weight_column or name in read_as_labels(dataset):
        return column, ()
    codes = missing_codes(column.to_numpy(), dataset.weights)
    if codes and name not in dataset.restore_codes:
        column = pd.Series(without_codes(column.to_numpy(), codes), name=name)
    return column, codes


def read_as_labels(dataset: Dataset) -> list[str]:
    """The columns whose chosen family takes every number as it stands, and none as a code for "missing"."""
    kinds = {name: family_class(family) for name, family in dataset.families.items()}
    return [name for name, kind in kinds.items() if kind.takes_words and not kind().reads_numbers(dataset.values[name])]


def _listed(codes: tuple[float, ...]) -> str:
    return " or ".join(f"{code:.10g}" for code in codes).replace("-", "−")


def _short(number: float) -> str:
    return (f"{number:,.0f}" if 9999.5 <= abs(number) < 1e12 else f"{number:.4g}").replace("-", "−")


def _review(dataset: Dataset, name: str) -> ColumnReview:
    column, codes = as_modelled(dataset, name)
    kind, is_numeric = column_kind(column), column.dtype.kind in "iuf"
    if kind == "id" and is_numeric and dataset.weight_column and name in dataset.columns:
        kind = "measurement"
    prefix = f"Column “{name}” "
    notes = [f.message.removeprefix(prefix) for f in dataset.contents.findings if f.column == name]
    if codes:
        listed = _listed(codes)
        notes.append(f"keeps {listed} as real." if name in dataset.restore_codes else f"has {listed} for “missing”.")
    if is_numeric and (infinite := np.isinf(column.to_numpy())).any():
        notes.append(f"is infinite in row {infinite.argmax() + 1:,}, which cannot be modelled.")
    histogram, summary = _shape(column, kind, None if name == dataset.weight_column else dataset.weights)
    family = FOR_NUMBERS if is_numeric and kind != "category" else FOR_LABELS
    sentences = tuple(map(capitalised, notes))
    return ColumnReview(name, kind, family, tuple(histogram), summary, int(column.isna().sum()), codes, sentences)


def _shape(column: pd.Series, kind: str, weights: np.ndarray | None) -> tuple[list[float], str]:
    if kind == "empty":
        return [], ""
    sample = sample_of(column.reset_index(drop=True), _SAMPLE)
    times = np.ones(len(sample)) if weights is None else weights[sample.index]
    if kind == "category" or column.dtype.kind not in "iufM":
        counts = pd.Series(times).groupby(sample.array, sort=False).sum().sort_values(ascending=False, kind="stable")
        examples = ", ".join(
            f"{label:g}" if isinstance(label, float) else str(label)[:30] for label in counts.index[:4]
        )
        return counts.iloc[:BINS].tolist(), examples + (", …" if len(counts) > 4 else "")
    low, high = column.min(), column.max()
    if column.dtype.kind == "M":
        return _binned(sample.to_numpy().astype(float), times), f"{str(low)[:10]} to {str(high)[:10]}"
    summary = f"always {_short(low)}" if low == high else f"{_short(low)} to {_short(high)}"
    return _binned(sample.to_numpy(float), times), summary


def _binned(numbers: np.ndarray, times: np.ndarray) -> list[float]:
    # Halved, so that the range of the largest floats does not overflow.
    halves = numbers[np.isfinite(numbers)] / 2
    if not len(halves):
        return []
    span = np.ptp(halves)
    times = times[np.isfinite(numbers)]
    if span < BINS**2 and (numbers == np.rint(numbers)).all():
        # Each bin takes as many whole numbers, or they would draw a comb.
        return np.bincount((2 * (halves - halves.min())).astype(int) // (int(2 * span) // BINS + 1), times).tolist()
    return np.histogram((halves - halves.min()) / (span or 1), BINS, (0, 1), weights=times)[0].tolist()
