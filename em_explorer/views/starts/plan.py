"""What the Starts page is asked to show, besides the data and the settings that all its runs share."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from em_core import START_METHODS, checks
from em_core.analysis import MAX_STARTS
from em_core.data import MAX_SEED
from em_core.errors import InputError
from em_core.limits import MAX_K
from em_explorer.views.starts.failures import FAILURES
from em_explorer.workspace.links import Link, check_runs
from em_explorer.workspace.settings import Settings

FEWEST_LANES, MOST_LANES = 2, 4
GRID_SIZES, SMALL_GRID = (40, 60, 80), 20
# The entries that each view puts in its link.
VIEWS = {
    "race": ("lanes",),
    "many": ("count", "methods", "first_seed", "chosen", "all_rows"),
    "map": ("base", "swept", "size", "cell", "all_rows"),
    "cures": ("racing", "rival", "base", "swept", "small_cell", "all_rows"),
    "fail": ("failure",),
}
# What a format 1 link means by leaving an entry out.
OMITTED: dict[str, Any] = {
    "methods": ("kmeans", "kmeans++", "random_points", "random_responsibilities"),
    "first_seed": 0,
    "all_rows": False,
    "racing": False,
}


class Lane(NamedTuple):
    """A start as `Settings` holds it, and the seed that draws it if it is a method."""

    start: Any
    seed: int = 0

    def under(self, settings: Settings) -> Settings:
        return replace(settings, start=self.start, seed=self.seed)

    def for_new_data(self) -> "Lane":
        return self if self.under(Settings()).draws_its_start else Lane("random_points", self.seed)


@dataclass(frozen=True)
class Plan:
    """None leaves a choice to the page, which makes the one that shows most. Bad values raise `InputError`.

    The race has `lanes`. Many starts runs `count` by `methods`, and plays the one at place `chosen`. The map sweeps
    mean `swept`, counted from 0, of the start `base` over `size` × `size` cells, and plays `cell`. The cures
    have a small map each and play `small_cell`, unless they are `racing` from the start `rival`.
    """

    view: str = "race"
    lanes: tuple[Lane, ...] | None = None
    count: int = 200
    methods: tuple[str, ...] = tuple(START_METHODS)
    first_seed: int = 0
    chosen: int | None = None
    base: Lane | None = None
    swept: int | None = None
    size: int = GRID_SIZES[0]
    cell: int | None = None
    all_rows: bool = False
    failure: str = next(iter(FAILURES))
    racing: bool = False
    rival: Lane | None = None
    small_cell: int | None = None

    def __post_init__(self) -> None:
        _one_of("The view", self.view, VIEWS)
        _one_of("The way to fail", self.failure, FAILURES)
        _one_of("The size of the grid", self.size, GRID_SIZES)
        _one_of("Whether to use all rows", self.all_rows, (False, True))
        _one_of("Whether the cures race", self.racing, (False, True))
        checks.whole_number("The chosen cell", self.small_cell or 0, 0, SMALL_GRID**2 - 1)
        checks.whole_number("The number of starts", self.count, 1, MAX_STARTS)
        checks.whole_number("The first seed", self.first_seed, 0, MAX_SEED - MAX_STARTS)
        places = {"run": (self.chosen, self.count), "mean": (self.swept, MAX_K), "cell": (self.cell, self.size**2)}
        for name, (place, count) in places.items():
            if place is not None:
                checks.whole_number(f"The chosen {name}", place, 0, count - 1)
        listed = _list("methods", self.methods, 0, len(START_METHODS))
        methods = [_one_of("A method", method, START_METHODS) for method in listed]
        object.__setattr__(self, "methods", tuple(dict.fromkeys(methods)))
        if self.lanes is not None:
            object.__setattr__(self, "lanes", tuple(map(_lane, _list("starts", self.lanes, FEWEST_LANES, MOST_LANES))))
        for name in "base", "rival":
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _lane(getattr(self, name)))

    def for_new_data(self) -> "Plan":
        """Methods carry over to other data or another K. Numbers and places do not."""
        lanes = self.lanes and tuple(lane.for_new_data() for lane in self.lanes)
        places: dict[str, Any] = dict.fromkeys(["chosen", "base", "swept", "cell", "rival", "small_cell"])
        return replace(self, lanes=lanes, all_rows=False, **places)

    def entries(self) -> dict[str, Any]:
        """For a link. Those left out are None, or as `OMITTED` has them."""
        values = {name: getattr(self, name) for name in ("view", *VIEWS[self.view])}
        return {name: value for name, value in values.items() if value != OMITTED.get(name)}

    @classmethod
    def from_link(cls, link: Link) -> "Plan":
        plan = cls(**OMITTED | link.extras)
        if link.dataset is None or link.settings is None:
            if link.extras.keys() - {"view", "failure"}:
                raise InputError("The description of the data is missing.")
            return plan
        if link.settings.fixed:
            raise InputError("The Starts page holds no parameters fixed.")
        checks.whole_number("The chosen mean", plan.swept or 0, 0, link.settings.k - 1)
        for lane in filter(None, [*(plan.lanes or ()), plan.base, plan.rival]):
            check_runs(lane.under(link.settings), link.dataset)
        return plan


LINK_ENTRIES = tuple(entry.name for entry in fields(Plan))


def _one_of(what: str, value: Any, choices: Any) -> Any:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise InputError(f"{what} must be one of {', '.join(map(str, choices))}.")
    return value


def _list(what: str, values: Any, fewest: int, most: int) -> Any:
    if not isinstance(values, list | tuple) or not fewest <= len(values) <= most:
        raise InputError(f"There must be a list of {fewest} to {most} {what}.")
    return values


def _lane(value: Any) -> Lane:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError("Each start must be a method or parameters, and a seed.")
    checked = Lane(*value).under(Settings())
    return Lane(checked.start, checked.seed)
