"""One colour for each component, the same in every chart and table and legible in both themes."""

import colorsys

from em_core.limits import MAX_K

# Okabe and Ito's colour-blind-safe set, with its blue lightened and its yellow darkened to suit both backgrounds,
# then three of Paul Tol's.
_SAFE = ["#1C83C6", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#B8AE1F", "#AA4499", "#44AA99", "#CC6677"]
_GOLDEN_TURN = 0.381966


def _further(index: int) -> str:
    channels = colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, 0.45 + 0.08 * (index % 3), 0.5)
    return "#" + "".join(f"{round(255 * channel):02X}" for channel in channels)


COLOURS = (*_SAFE, *map(_further, range(MAX_K - len(_SAFE))))
NEUTRAL = "#8A8F98"
"""For what belongs to no component: noise, the truth, reference lines."""

# For whole runs and the optima that they reach, the best first. They differ in lightness as well as in hue.
OUTCOME_COLOURS = ("#6460D8", "#E5484D", "#1FA8A0", "#EDB120", "#C46BC4", "#7FA832", "#F08A5D")
RARE_OUTCOME = "#BFA58F"
FLAW_COLOURS = {"saddle": "#8FB4D4", "spurious": "#9AA0AB", "collapse": "#5A5F6B"}


def colour(component: int, opacity: float = 1.0) -> str:
    """The CSS colour of a component, counted from 0."""
    code = COLOURS[component % len(COLOURS)]
    if opacity == 1:
        return code
    red, green, blue = bytes.fromhex(code[1:])
    return f"rgba({red},{green},{blue},{opacity:.3g})"
