"""Where each entry of the Glossary is seen live. A link sets its example up, whatever the page showed before."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from em_core.data import DEFAULT_PRESET, PRESETS
from em_explorer.views.fit.current_run import set_fit
from em_explorer.views.learn.bound_views import TOWARD_THE_LOWER_PEAK
from em_explorer.views.sequences.playing import sequence_controls
from em_explorer.views.sequences.sources import open_drawn
from em_explorer.views.starts.failures import FAILURES
from em_explorer.views.starts.plan import Plan
from em_explorer.views.starts.state import Desk
from em_explorer.widgets.reveal import go_to
from em_explorer.workspace.dataset import as_bundled, set_dataset
from em_explorer.workspace.overrides import reset_overrides
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.widget_state import reset_controls


class Example(NamedTuple):
    """A link to a file in `pages/`. `lands_on` is the key of an element to scroll to."""

    label: str
    page: str
    set_up: Callable[[], None]
    lands_on: str | None = None


_POOR_START = Settings(k=3, start="A poor start")
_DRAGGED = Settings(k=3, start="On the groups")
_HOLDING = Settings(
    k=3,
    start=PRESETS["outliers"].starts["On the groups"].start | {"degrees_of_freedom": [4] * 3},
    fixed={"degrees_of_freedom": True},
    tails="student",
)
_SURPLUS = Settings(k=10, start="random_points", variational=True)
_TWO_BUMPS = ("two_bumps", Settings(start="A poor start"))


def _fit(label: str, data: str = DEFAULT_PRESET, settings: Settings = _POOR_START, tab: str | None = None) -> Example:
    def set_up() -> None:
        reset_controls("fit-tab", "work-fit-")
        set_fit(settings, as_bundled(data))
        _open_tab("fit-tab", tab)

    return Example(label, "fit", set_up, tab and "fit-tab")


def _collapse(label: str, cured: bool) -> Example:
    failure = FAILURES["collapse"]
    return Example(label, "fit", lambda: set_fit(failure.cured if cured else failure.failing, failure.dataset))


def _pin_three_rows() -> None:
    """Without a pin in each of three blobs, this start leaves two components in one."""
    start = {"means": [[0, 0], [0.4, 0.2], [2, 4.5], [3.5, 9]], "covariances": [[[1, 0], [0, 1]]] * 4}
    set_fit(Settings(k=4, start=start), as_bundled("four_blobs").choose(pins={660: 0, 414: 1, 181: 2}))


def _why(label: str, tab: str = "The lower bound", lands_on: str | None = None, start: float | None = None) -> Example:
    def set_up() -> None:
        reset_controls("why-start-")
        if start is not None:
            st.session_state["why-start-one"] = (start,)
        _open_tab("why-tab", tab)
        if tab == "Your own run":
            set_fit(_POOR_START, as_bundled(DEFAULT_PRESET))

    return Example(label, "why_it_works", set_up, lands_on)


def _coins(label: str, tab: str | None = None) -> Example:
    def set_up() -> None:
        reset_controls("coins-", "work-coins-")
        _open_tab("coins-tab", tab)

    return Example(label, "three_coins", set_up, tab and "coins-tab")


def _starts(label: str, view: str) -> Example:
    def set_up() -> None:
        set_dataset(dataset := as_bundled("four_blobs"))
        desk = Desk(dataset)
        desk.set(Settings(k=dataset.k))
        desk.set_plan(Plan(view))

    return Example(label, "starts", set_up)


def _casino(label: str, tab: str | None = None) -> Example:
    def set_up() -> None:
        reset_controls("sequences-tab")
        controls = sequence_controls(open_drawn("casino"))
        controls.set(controls.opening)
        _open_tab("sequences-tab", tab)

    return Example(label, "sequences", set_up, tab and "sequences-tab")


def _table(label: str, page: str, data: str) -> Example:
    def set_up() -> None:
        reset_controls("choose-tab", "choose-grounds", "segments-tab")
        set_dataset(as_bundled(data))
        reset_overrides()

    return Example(label, page, set_up)


def _open_tab(key: str, tab: str | None) -> None:
    if tab:
        st.session_state[key] = tab


_WORK = _fit("See it worked out", *_TWO_BUMPS, tab="Show the work")
_PRIOR = _collapse("See a prior prevent a collapse", cured=True)
EXAMPLES = {
    "latent_variable": _coins("Guess the hidden coin"),
    "complete_data": _why("Follow the derivation", lands_on="prose-derivation"),
    "component": _fit("Watch two add up", *_TWO_BUMPS),
    "parameters": _fit("Watch them move"),
    "prior": _PRIOR,
    "bound": _why("Watch it touch L"),
    "kl": _why("See its share of each gain", "Your own run"),
    "stationary": _why("Look for them on a map", "Two parameters"),
    "likelihood": _coins("Work it out for ten tosses", "Show the work"),
    "log_likelihood": _fit("Watch it climb"),
    "mle": _why("See the summits of L", "Two parameters"),
    "posterior": _WORK,
    "map": _PRIOR,
    "responsibility": _WORK,
    "e_step": _why("Watch it lift the bound"),
    "m_step": _why("Watch it climb the bound"),
    "q": _why("See its share of each gain", "Your own run"),
    "convergence": _fit("Watch both rules", tab="Stopping rules"),
    "start": _starts("Compare many starts", "many"),
    "cures": _starts("Compare their basin maps", "cures"),
    "variational": _fit("Watch ten components become four", "four_blobs", _SURPLUS),
    "local_optimum": _why("Climb the wrong peak", start=TOWARD_THE_LOWER_PEAK),
    "identifiability": _coins("See a surface of equal answers"),
    "hidden_markov": _casino("Catch a dishonest casino"),
    "transitions": _casino("Watch one being fitted"),
    "viterbi": _casino("Compare the two paths", "Paths"),
    "stay": _casino("See each state's stay", "States"),
    "long_run": _casino("See each state's share", "States"),
    "family": _fit("Watch counts being fitted", "earthquakes", Settings(k=3)),
    "tails": _fit("Watch t ellipses hold", "outliers", _HOLDING),
    "outliers": _fit("Watch them drag the ellipses", "outliers", _DRAGGED),
    "regression": _fit("Watch two lines cross", "crossing_lines", Settings(start="Tilted apart")),
    "labels": Example("Watch three labels rescue a bad start", "fit", _pin_three_rows),
    "covariates": _fit("Watch weights follow age", "groups_by_age", Settings(k=3)),
    "bic": _table("Choose K with it", "choose_k", "faithful"),
    "clustering": _table("Find segments in a table", "segments", "penguins"),
    "gaps": _fit("Watch gaps being filled", "hidden_cells", Settings(k=3)),
    "sequences": _casino("Fit a sequence"),
    "recovering": _coins("See each coin's probability", "Show the work"),
    "never_falls": _why("See why"),
    "simple": _WORK,
    "soft": Example("Compare with k-means", "k_means", lambda: reset_controls("k-means-")),
    "local": _starts("Watch three starts race", "race"),
    "slow": _why("See the measured rates", "How fast"),
    "collapse": _collapse("Watch one collapse", cured=False),
    "wrong_model": _fit("Fit two moons", "two_moons", Settings()),
}


def show_example(key: str, example: Example) -> None:
    if st.button(f":primary[{example.label} →]", key=f"example-{key}", type="tertiary"):
        example.set_up()
        go_to(example.page, example.lands_on)
