"""A model's parameters, as an immutable value in the data's units."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from em_core.families.parameter import Parameter


class Entry(NamedTuple):
    """One number of a parameter, at `place` in its array. `values` has only the leading axis, if there is one."""

    parameter: Parameter
    place: tuple[int, ...]
    values: np.ndarray

    @property
    def component(self) -> int | None:
        return self.place[0] if self.parameter.component_axes else None

    @property
    def where(self) -> list[str]:
        """What the index past the component stands for: a column, a level or, counted from 1, another component."""
        parameter = self.parameter
        labels = [
            str(axis[at]) for axis, at in zip(parameter.axes, self.place[parameter.component_axes :], strict=True)
        ]
        if parameter.column is not None:
            return [" = ".join([parameter.column, *labels])]
        return [*(str(at + 1) for at in self.place[1 : parameter.component_axes]), *labels]


class Params:
    """Each declared parameter is an attribute. In a trace or a batch, every array has one more leading axis.

    `means` is (K, d) and `covariances` (K, d, d) over the d measurements, whatever the structure. The parameters of
    other columns, such as `probabilities` and `rates`, are dicts by column. A mixture has `weights` (K,), which sum to
    one with that of `noise`, if any. A hidden Markov model has `initial` (K,) and `transitions` (K, K), row to column.
    """

    means: np.ndarray
    covariances: np.ndarray
    probabilities: dict[str, np.ndarray]
    rates: dict[str, np.ndarray]
    weights: Any = None
    noise: Any = None
    initial: Any = None
    transitions: Any = None

    def __init__(self, items: Iterable[tuple[Parameter, np.ndarray]]) -> None:
        self._items: list[tuple[Parameter, np.ndarray]]
        state = vars(self)
        state["_items"] = [(parameter, np.asarray(array)) for parameter, array in items]
        none = np.zeros((*self._items[0][1].shape, 0))
        state.update(means=none, covariances=none[..., None][..., :0], probabilities={}, rates={})
        for parameter, array in self._items:
            array.flags.writeable = False
            if parameter.column is None:
                state[parameter.name] = array[()]
            else:
                state.setdefault(parameter.name, {})[parameter.column] = array

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Parameters cannot be changed. Use `as_dict()` to begin another start from them.")

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"This model has no parameter called “{name}”.")

    def __getitem__(self, index: Any) -> "Params":
        """One iteration of a trace, or one member of a batch."""
        if self.means.ndim < 3:
            raise IndexError("These parameters have no leading axis.")
        return Params((parameter, array[index]) for parameter, array in self._items)

    def __repr__(self) -> str:
        return f"Params({', '.join(f'{name}={value!r}' for name, value in self.as_dict().items())})"

    def items(self) -> list[tuple[Parameter, np.ndarray]]:
        """Each declaration with its array: the latent part's, the measurements', then the other columns' in order."""
        return list(self._items)

    def of(self, parameter: Parameter) -> np.ndarray:
        value = getattr(self, parameter.name)
        return value if parameter.column is None else value[parameter.column]

    def entries(self) -> Iterator[Entry]:
        """Every number, with only the upper triangle of a symmetric matrix."""
        for parameter, array in self._items:
            for index in np.ndindex(parameter.shape(self.means.shape[-2])):
                if not (parameter.symmetric and index[-2] > index[-1]):
                    yield Entry(parameter, index, array[..., *index])

    def as_dict(self) -> dict[str, Any]:
        """The parameters that the model has, as `run` takes them for a start."""
        return {parameter.name: getattr(self, parameter.name) for parameter, _ in self._items}

    def reordered(self, order: Sequence[int] | np.ndarray) -> "Params":
        """Component i of the result is component order[i] of these."""

        def reorder(parameter: Parameter, array: np.ndarray) -> np.ndarray:
            for axis in range(parameter.component_axes):
                array = np.take(array, order, self.means.ndim - 2 + axis)
            return array

        return Params((parameter, reorder(parameter, array)) for parameter, array in self._items)
