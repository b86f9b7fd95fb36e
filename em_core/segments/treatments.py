"""What each column of a table is taken to be."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import boxcox

from em_core.data.codes import missing_codes
from em_core.data.kinds import column_kind
from em_core.errors import InputError
from em_core.kernels.layout import Floats, Ints
from em_core.segments.valleys import valley_in
from em_core.wording import listed, number, percent, quoted

DESCRIBE_ONLY, LEFT_OUT = "describe only", "left out"
ORDERED = ("measurement", "skewed", "count", "rating")
TREATMENTS = (*ORDERED, "category", "angle", DESCRIBE_ONLY, LEFT_OUT)

MOST_RATINGS = 11  # values: a scale from 0 to 10
MOST_COUNTS = 20  # values; with more, a count is as good as continuous
SKEWED = 0.5  # Bulmer's (1979) line between fairly symmetrical and moderately skewed
POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
PILE = 0.1  # of the rows
_NOT_MODELLED = {"id": "It is an id.", "date": "It holds dates.", "text": "It is free text.", "empty": "It is empty."}
_CODE_NAME = re.compile(
    r"(?i)(?<![a-z])(region|type|kind|class|group|category|channel|status|state|country|area|zone|site|store|branch"
    r"|department|race|ethnicity|religion|party|occupation|colou?r|brand|method|source)(?![a-z])"
)
_ANGLE_NAME = re.compile(
    r"(?i)(?<![a-z])(deg(rees)?|rad(ians)?|angle|dir(ection)?|bearing|heading|azimuth|aspect)(?![a-z])"
)
_HOUR_NAME = re.compile(r"(?i)(?<![a-z])hour(?![a-z])")


@dataclass(frozen=True)
class Treatment:
    """`how` is one of TREATMENTS, and `why` says so in a sentence or two. It was `chosen` if the caller asked for it.

    `codes` are read as gaps. A `pile` is an end value that many rows share, and is modelled apart from the others. A
    skewed column is Gaussian on the Box-Cox scale of `power` and `shift`, and an angle turns once in a `period`. A
    `nominal` column holds labels, whether or not it is modelled. Those of a rating are its `levels`, in order.
    """

    column: str
    how: str
    why: str
    chosen: bool = False
    codes: tuple[float, ...] = ()
    pile: float | None = None
    power: float | None = None
    shift: float = 0.0
    period: float | None = None
    nominal: bool = False
    levels: tuple[str, ...] = ()

    @property
    def modelled(self) -> bool:
        return self.how not in (DESCRIBE_ONLY, LEFT_OUT)

    def set_aside(self, why: str) -> "Treatment":
        return replace(self, how=DESCRIBE_ONLY, why=why)


def first_look(column: pd.Series, wanted: str | None, weights: Floats | None, restore_codes: bool) -> Treatment:
    """Whether the column is modelled, and its missing-value codes. Numbers are "measurement" until `closer_look`."""
    name, kind, numeric = str(column.name), column_kind(column), column.dtype.kind in "iuf"
    if wanted not in (None, *TREATMENTS):
        raise InputError(f"Column {quoted(name)} cannot be treated as {quoted(wanted)}. Try {', '.join(TREATMENTS)}.")
    if wanted in (*ORDERED, "angle") and not numeric:
        raise InputError(f"Column {quoted(name)} does not hold numbers, so it can only be a category.")
    codes = missing_codes(column.to_numpy(), weights) if numeric and not restore_codes else ()
    if wanted == DESCRIBE_ONLY and kind in _NOT_MODELLED and not numeric:
        return Treatment(name, LEFT_OUT, f"{_NOT_MODELLED[kind]} Segments cannot be described by it.", True)
    if wanted:
        nominal = wanted == "category" or not numeric
        return Treatment(name, wanted, "It was set by hand.", True, codes, nominal=nominal)
    if kind in _NOT_MODELLED:
        return Treatment(name, LEFT_OUT, _NOT_MODELLED[kind])
    return Treatment(
        name, "measurement" if numeric else "category", "It holds labels.", codes=codes, nominal=not numeric
    )


def closer_look(treatment: Treatment, whole: pd.Series, searched: Ints, restore_codes: bool) -> Treatment:
    """The family that suits a column without its codes, judged by its `searched` rows."""
    column = whole.iloc[searched]
    if column.nunique() < 2:
        return replace(treatment, how=LEFT_OUT, why=f"It {'never' if whole.nunique() < 2 else 'hardly ever'} varies.")
    if not treatment.modelled:
        usual = replace(treatment, how="category" if treatment.nominal else "measurement", chosen=False)
        return replace(closer_look(usual, whole, searched, restore_codes).set_aside(treatment.why), chosen=True)
    treatment = _by_values(treatment, whole, column, restore_codes)
    if treatment.power is None:
        return treatment
    # The transform must also take the lowest value of the rows that are not searched.
    lowest = whole[~whole.isin([treatment.pile, *treatment.codes])].min()
    if lowest + treatment.shift > 0:
        return treatment
    return replace(treatment, shift=float(column[column > lowest].min() - 2 * lowest))


def _by_values(treatment: Treatment, whole: pd.Series, column: pd.Series, restore_codes: bool) -> Treatment:
    if treatment.how == "category" and not treatment.chosen and (levels := _ordered_labels(whole)):
        return replace(treatment, how="rating", why="Its labels have an order.", levels=levels)
    if treatment.how == "category" or (treatment.chosen and treatment.how not in ("skewed", "angle")):
        return treatment
    values = np.sort(column.dropna().to_numpy(float))
    if treatment.how == "angle":
        return replace(treatment, period=_period(treatment.column, values) or 360.0)
    if treatment.how == "skewed":
        return _transformed(treatment, values)
    distinct, counts = np.unique(values, return_counts=True)
    is_whole, repeats = bool((distinct % 1 == 0).all()), len(values) >= 3 * len(distinct)
    if len(distinct) == 2:
        return replace(treatment, how="category", why="It has two values.", nominal=True)
    if is_whole and repeats and len(distinct) <= MOST_COUNTS and _CODE_NAME.search(treatment.column):
        return replace(
            treatment, how="category", why="Its few numbers look like codes, which have no order.", nominal=True
        )
    if period := _period(treatment.column, values):
        return replace(treatment, how="angle", why=f"It goes round a circle of {number(period)}.", period=period)
    if is_whole and repeats and distinct[0] == 0 and len(distinct) <= MOST_COUNTS and _tails_off(counts):
        return replace(treatment, how="count", why="It holds small whole numbers from 0.")
    if repeats and len(distinct) <= MOST_RATINGS:
        return replace(treatment, how="rating", why=f"It has only {len(distinct)} values, in order.")
    return _measurement(treatment, values, distinct, counts, restore_codes)


def _ordered_labels(column: pd.Series) -> tuple[str, ...]:
    """Those of an ordered category, or that each begin with a number of their own, as "1 Never" and "18–24" do."""
    labels = column.dropna().drop_duplicates()
    if not (2 < len(labels) <= MOST_RATINGS and all(isinstance(label, str) for label in labels)):
        return ()
    if getattr(column.dtype, "ordered", False):
        return tuple(labels.sort_values())
    places = labels.astype("str").str.extract(r"^(\d+)(?![\d,.]\d)", expand=False).astype(float).to_numpy()
    is_ordered = (
        np.isfinite(places).all() and len(set(places)) == len(places) and not _CODE_NAME.search(str(column.name))
    )
    return tuple(labels.iloc[places.argsort()]) if is_ordered else ()


def _tails_off(counts: np.ndarray) -> bool:
    """A rating's top value is in common use, and a count's is a rarity."""
    return len(counts) > 4 and counts[-1] <= max(0.01 * counts.sum(), 1)


def _period(name: str, values: Floats) -> float | None:
    """A whole turn, for a column that is named as an angle and goes most of the way round."""
    turns = (2 * np.pi, 360.0) if _ANGLE_NAME.search(name) else (24.0,) if _HOUR_NAME.search(name) else ()
    span = values[-1] - values[0]
    return next((turn for turn in turns if 0.9 * turn < span <= 1.001 * turn and -turn < values[0] < 0.1 * turn), None)


def _measurement(
    treatment: Treatment, values: Floats, distinct: Floats, counts: np.ndarray, restore_codes: bool
) -> Treatment:
    whys, end = [], 0 if counts[0] >= counts[-1] else -1
    rest, share = values[values != distinct[end]], counts[end] / len(values)
    if distinct[end] == 0 and counts[end] > 1 and share < 0.5 and not restore_codes and _stand_far(rest):
        treatment, values = replace(treatment, codes=(*treatment.codes, 0.0)), rest
    elif share >= PILE and counts[end] >= 5 * np.median(counts) and counts[end] > 2 * np.delete(counts, end).max():
        treatment, values = replace(treatment, pile=float(distinct[end])), rest
        whys.append(f"{percent(share)} of it is {number(distinct[end])}, which is modelled apart from the rest.")
    deviations = (values - values.mean()) / (values.std() or 1.0)
    if (deviations**3).mean() > SKEWED and (skewed := _transformed(treatment, values)).power != 1:
        scale = {0: "logarithm", 0.25: "fourth root", 0.5: "square root"}.get(skewed.power or 0, "power 0.75")
        treatment = skewed
        whys.append(f"It has a long tail of high values, so its {scale} is modelled.")
    return replace(treatment, why=" ".join(whys) or "It is modelled as it is.")


def _stand_far(others: Floats) -> bool:
    """Whether zero lies beyond Tukey's fence for the other values, and well short of the least of them."""
    first, third = np.quantile(np.abs(others), [0.25, 0.75])
    return bool(first > 1.5 * (third - first) and np.abs(others).min() > (third - first) / 2)


def _transformed(treatment: Treatment, values: Floats) -> Treatment:
    """By Box and Cox's (1964) profile likelihood, with a mean on each side of any valley: a far group is no tail.

    A column that reaches zero is first moved clear of it.
    """
    shift = 0.0 if values[0] > 0 else float(np.quantile(values[values > values[0]] - values[0], 0.1) - values[0])
    logs, valley = np.log(values + shift), valley_in(values)
    sides = np.split(np.exp(logs - logs.mean()), [] if valley is None else np.searchsorted(values, [valley]))
    power = min(POWERS, key=lambda power: sum(len(side) * boxcox(side, power).var() for side in sides))
    return replace(treatment, how="skewed", power=power, shift=shift)


def about_codes(treatment: Treatment) -> str:
    codes = listed(map(number, treatment.codes))
    return (
        f"Column {quoted(treatment.column)} has {codes} far from its other values, which looks like a code for "
        "“missing”. Those cells were read as gaps. If they are real, restore them."
    )
