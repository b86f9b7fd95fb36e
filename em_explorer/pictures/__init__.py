"""Results as figures and as panels for the player. Nothing here imports Streamlit, so notebooks can use it.

    from em_explorer.pictures import beside, likelihood_panel, mixture_panel
    from em_explorer.widgets.player import play

    play("race", beside(mixture_panel(result, dataset), likelihood_panel(result), sizes=(3, 2)), run=inputs)

`follow` puts more panels elsewhere on the page under the same clock, and `resting_iteration` tells Python where the
visitor has paused. Building a panel packs its data, so build inside `compute` if that is slow.

To add a type of panel, write one builder and one module.

The builder returns `Panel.of("name", data, last=result.n_iter, title=...)`. `data` is anything JSON takes, with
NumPy arrays (which arrive as flat typed arrays with a `shape`) and with `track(array)` or `sampled_track(last,
function)` for what changes with the iteration. Tracks thin themselves to fit a budget.

The module is `browser/panels/name.js`; `table.js` and `bars.js` are short examples. Its default export is a class:

    constructor(host)   once. `host` has `element` (draw in it), `width`, `height`, `theme` (the last three from
                        `load` on), `tools` (an element in the header), `setReadout(text)`, `setNote(text)`, `Plotly`,
                        `clock`, `memory` (an object that outlives new runs), `redraw()`, `reload()`, and
                        `send(value)`, which calls the panel's `on_event(value)` in Python and reruns the page.
    load(data)          whenever the data, the size or the theme changes.
    draw(moment)        on each frame. `moment.parameters` and `moment.responsibilities` are iterations, fractional
                        between two: pass them to `track.at(time)`. With E and M apart they take turns to move,
                        `responsibilities` starts at −1, and `moment.phase` is "start", "E" or "M" (otherwise null).
                        Also `iteration` (whole), `last` and `finished`.

In a saved page there is no server: `host.isLive` is false, and elements of the class `em-live` are hidden.

In `browser/player/`, `Chart` is a Plotly chart with still axes, zoom and a tooltip, `Dots` paints points beneath one
and `Handles` are draggable starts. To add to the picture of a mixture, extend the class in `scatter.js`, override
`traces(moment)`, and build it with `mixture_panel(result, dataset, kind="name", your_entry=...)`.
"""

from em_explorer.pictures.column import column_panel
from em_explorer.pictures.curves import Line, curve_panel, likelihood_panel, stopping_panels
from em_explorer.pictures.drawn import drawn_rows
from em_explorer.pictures.mixture import mixture_panel
from em_explorer.pictures.packing import sampled_track, track
from em_explorer.pictures.panel import Layout, Panel, above, beside
from em_explorer.pictures.parameters import bars_panel, parameters_panel, profile_panels, table_height, table_panel
from em_explorer.pictures.plane import View
from em_explorer.pictures.run import run_layout

__all__ = [
    "Layout",
    "Line",
    "Panel",
    "View",
    "above",
    "bars_panel",
    "beside",
    "column_panel",
    "curve_panel",
    "drawn_rows",
    "likelihood_panel",
    "mixture_panel",
    "parameters_panel",
    "profile_panels",
    "run_layout",
    "sampled_track",
    "stopping_panels",
    "table_height",
    "table_panel",
    "track",
]
