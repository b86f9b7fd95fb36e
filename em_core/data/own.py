"""A data set from a table that the visitor brought."""

from typing import Any

from em_core.data.contents import Contents
from em_core.data.dataset import Dataset
from em_core.data.frequencies import frequency_column
from em_core.data.kinds import starting_columns
from em_core.errors import InputError


def own_dataset(
    name: str,
    contents: Contents,
    file_name: str | None = None,
    read_options: dict[str, Any] | None = None,
    earlier: Dataset | None = None,
) -> Dataset:
    """`earlier` is the same file under other read options. Choices made on it are kept if they still fit."""
    columns, weights = _starting_choices(contents)
    details: dict[str, Any] = {"file_name": file_name, "read_options": read_options or {}}
    dataset = fresh = Dataset(name, contents, columns, weight_column=weights, **details)
    if earlier is None or not earlier.contents.values.columns.equals(contents.values.columns):
        return dataset
    if (earlier.columns, earlier.weight_column) != _starting_choices(earlier.contents):
        columns, weights = earlier.columns, earlier.weight_column
    try:
        for column in earlier.logged:
            dataset = dataset.with_log(column)
        return dataset.choose(
            columns,
            families=earlier.families,
            covariates=earlier.covariates,
            weight_column=weights,
            restore_codes=earlier.restore_codes,
        )
    except InputError:
        return fresh


def _starting_choices(contents: Contents) -> tuple[tuple[str, ...], str | None]:
    """The columns to model, and that of the weights. A frequency table's values may well look like row numbers."""
    if weights := frequency_column(contents.values):
        return tuple(str(name) for name in contents.values if name != weights), weights
    return starting_columns(contents.values), None
