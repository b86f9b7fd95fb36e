"""What sets each segment apart, in words."""

import math

import numpy as np

from em_core.segments.profiles import Profiles
from em_core.wording import capitalised, listed, percent, quoted

MOST_TRAITS = 3
NOTICEABLE, MARKED = 0.4, 1.5  # differences from the other segments, in overall standard deviations
HOW_OFTEN = ((0.9995, "always"), (0.95, "nearly always"), (0.5, "mostly"))
OTHER_SPREAD = 1.4
MEDIUM = 0.5  # Cohen's (1988) d between two segments
ON_EACH_SIDE = 0.25  # of the segments that differ from a middling one


def describe(profiles: Profiles) -> list[str]:
    """A sentence for each segment, which compares it with the others."""
    if len(profiles.segmentation.groups) == 1:
        return ["There is no other segment to compare it with."]
    return [_sentence(profiles, position) for position in range(len(profiles.segmentation.groups))]


def written(profiles: Profiles, measure: int, value: float) -> str:
    """A value of a measure, with the digits that tell the segments apart."""
    if profiles.measures[measure].kind in ("share", "category"):
        return percent(value)
    values = profiles.values[measure]
    size = float(np.abs(values).max()) or 1.0
    step = min(size, max(10 * float(np.ptp(values)), size * 1e-9)) if np.ptp(values) else size
    step = min(step, 10 * value) if profiles.measures[measure].kind == "geometric mean" and value > 0 else step
    decimals = 2 - math.floor(math.log10(step))
    digits = max(decimals + math.floor(math.log10(size)), 0)
    text = f"{value:z,.{max(decimals, 0)}f}" if 1e-5 < size < 1e13 else f"{value:.{digits}e}"
    return text.replace("-", "−")


def _sentence(profiles: Profiles, position: int) -> str:
    """A middling segment is far from the others one by one, although they may cancel out when taken together."""
    contrasts, others = profiles.contrasts[:, position], np.delete(profiles.values[0], position)
    steps = profiles.offsets[:, [position]] - np.delete(profiles.offsets, position, axis=1)
    # Against the two segments' own spreads, since a skewed column's top segment dwarfs the steps below it.
    within = np.maximum(1 - profiles.offsets**2 @ profiles.values[0] / profiles.values[0].sum(), 1e-12)
    variances = profiles.spreads**2 * within[:, None]
    effects = steps / np.sqrt((variances[:, [position]] + np.delete(variances, position, axis=1)) / 2 + 1e-300)
    below, above = (effects >= MEDIUM).sum(axis=1), (effects <= -MEDIUM).sum(axis=1)
    between = (np.minimum(below, above) >= ON_EACH_SIDE * (below + above)) | ((below - above) * contrasts < 0)
    middling = between & (below * above > 0) & [measure.kind.endswith("mean") for measure in profiles.measures]
    strengths = np.where(middling, np.abs(steps) @ others / others.sum(), np.abs(contrasts))
    traits: dict[str, str] = {}
    for at in np.argsort(-strengths, kind="stable"):
        measure = profiles.measures[at]
        if strengths[at] < NOTICEABLE or len(traits) == MOST_TRAITS:
            break
        if measure.column not in traits and not (measure.kind == "category" and contrasts[at] < 0):
            traits[measure.column] = (_middling if middling[at] else _trait)(profiles, at, position, not traits)
    sentence = listed(traits.values()) if traits else _without_traits(profiles, position)
    return f"{capitalised(sentence)}."


def _middling(profiles: Profiles, at: int, position: int, first: bool) -> str:
    values = profiles.values[at]
    own, low, high = (written(profiles, at, value) for value in (values[position], values.min(), values.max()))
    return f"middling {quoted(profiles.measures[at].column)} ({own}, between {'others at ' * first}{low} and {high})"


def _trait(profiles: Profiles, at: int, position: int, first: bool) -> str:
    measure, contrast = profiles.measures[at], profiles.contrasts[at, position]
    value, rest = profiles.values[at, position], profiles.rest[at, position]
    numbers = f"({written(profiles, at, value)} against {written(profiles, at, rest)}{' in the rest' * first})"
    if measure.kind == "category":
        often = next((words for above, words in HOW_OFTEN if value > above), "more often")
        return f"{often} {quoted(measure.level)} in {quoted(measure.column)} {numbers}"
    if measure.kind == "mean direction":
        return f"its own {quoted(measure.column)} {numbers}"
    degree = "much " if abs(contrast) >= MARKED else ""
    return f"{degree}{'higher' if contrast > 0 else 'lower'} {quoted(measure.column)} {numbers}"


def _without_traits(profiles: Profiles, position: int) -> str:
    numeric = [at for at, measure in enumerate(profiles.measures) if measure.kind.endswith("mean")]
    ratios = np.log(profiles.spreads[numeric, position])
    if len(ratios) and np.abs(ratios).max() >= math.log(OTHER_SPREAD):
        at = int(np.abs(ratios).argmax())
        how = "more spread out" if ratios[at] > 0 else "more tightly packed"
        return f"close to the rest on average, but {how} in {quoted(profiles.measures[numeric[at]].column)}"
    if np.abs(profiles.contrasts).max() >= NOTICEABLE:
        return "in between the others, and close to their average in every column"
    return "close to the rest on average: it differs in its spread, or in how the columns go together"
