"""Building a preset or sample again from `Dataset.origin`, which may have come from anyone's link."""

from typing import Any

from pydantic import ValidationError

from em_core.data.dataset import Dataset
from em_core.data.generators import Component
from em_core.data.presets import preset
from em_core.data.samples import sample
from em_core.errors import InputError
from em_core.family_names import family_from

_DAMAGED = "The description of the data is damaged."


def from_origin(origin: Any) -> Dataset:
    """The data set whose `origin` this is. Anything else raises `InputError`."""
    origin = _checked(origin, dict)
    if "sample" in origin:
        dataset = sample(_checked(origin["sample"], str))
    else:
        edited = [_component(row) for row in _list_of(origin["components"], list)] if "components" in origin else None
        hidden = _checked(origin.get("hidden"), int, float, type(None))
        dataset = preset(_checked(origin.get("preset"), str), origin.get("seed", 0), edited, hidden)
    return with_choices(dataset, origin)


def with_choices(dataset: Dataset, choices: dict[str, Any]) -> Dataset:
    """Make the `choices` of a data set with the same columns again. Anything else raises `InputError`."""
    for column in dict.fromkeys(_list_of(choices.get("logged", []), str)):
        dataset = dataset.with_log(column)
    if "columns" not in choices:
        return dataset
    return dataset.choose(
        _list_of(choices["columns"], str),
        families=_families(_checked(choices.get("families", {}), dict)),
        weight_column=_checked(choices.get("weight_column"), str, type(None)),
        restore_codes=_list_of(choices.get("restore_codes", []), str),
        covariates=_list_of(choices.get("covariates", []), str),
        pins=dict(map(_pin, _list_of(choices.get("pins", []), list))),
    )


def _families(descriptions: dict[str, Any]) -> dict[str, Any]:
    try:
        return {column: family_from(description) for column, description in descriptions.items()}
    except ValidationError:
        raise InputError(_DAMAGED) from None


def _pin(pair: list[Any]) -> tuple[int, int]:
    if len(_list_of(pair, int)) != 2:
        raise InputError(_DAMAGED)
    return pair[0], pair[1]


def _component(row: list[Any]) -> Component:
    if len(row) != 4:
        raise InputError(_DAMAGED)
    mean, spread = (tuple(_list_of(numbers, int, float)) for numbers in row[1:3])
    return Component(_checked(row[0], int), mean, spread, _checked(row[3], int, float))


def _checked(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise InputError(_DAMAGED)
    return value


def _list_of(values: Any, *types: type) -> list[Any]:
    return [_checked(value, *types) for value in _checked(values, list)]
