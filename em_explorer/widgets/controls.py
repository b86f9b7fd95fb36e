"""The widgets that edit a `Settings`. A page places the ones it wants:

    controls = Controls("race", dataset)
    controls.k()
    controls.start()
    controls.thresholds()
    result = controls.settings.run(dataset)

The settings live in the workspace, not in the widgets, so they outlast a visit to another page.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

import em_core as em
from em_core import START_METHODS, structure_named, structures_for
from em_core.analysis import lines_of
from em_core.data import MAX_SEED, Dataset
from em_core.errors import InputError
from em_core.lessons.typed import parse_numbers
from em_core.limits import MAX_ITERATIONS, MAX_K
from em_core.wording import counted, first_few
from em_explorer.messages import show_error
from em_explorer.text import markdown_text, scientific
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.chosen_settings import chosen_settings, note_habit, own_start
from em_explorer.workspace.settings import Settings, structure_name
from em_explorer.workspace.widget_state import showing

OWN_START = "Typed or dragged"
METHOD_NAMES = {
    "kmeans": "k-means",
    "kmeans++": "k-means++",
    "random_points": "Random points",
    "random_responsibilities": "Random responsibilities",
}
THRESHOLDS = {
    "eps1": (
        "Stop when the parameters move less than ε₁",
        "‖Δθ‖ is the distance between two iterations, with each column measured in its standard deviations.",
        "convergence",
    ),
    "eps2": (
        "…or when Q gains less than ε₂",
        "ΔQ is what one M-step adds to Q.",
        "q",
    ),
}


class Controls:
    """The settings of page `key` for this data, which begin as `opening`."""

    def __init__(self, key: str, dataset: Dataset, opening: Settings | None = None) -> None:
        self.key, self.dataset, self.opening = key, dataset, opening or Settings(k=dataset.k)
        self._chosen = chosen_settings(key, dataset, self.opening)

    @property
    def settings(self) -> Settings:
        return self._chosen.settings

    def set(self, settings: Settings) -> None:
        self._chosen.settings = settings

    def change(self, **changes: Any) -> None:
        self.set(replace(self.settings, **changes))

    def move_means(self, result: em.Result) -> Callable[[np.ndarray], None]:
        """The `on_means` of the panel that shows `result`: start as it did, but from other means."""
        start = result.trace.params[0].as_dict()
        if not result.gaussian_columns and (lines := lines_of(result)):
            return lambda moved: self.change(
                start=start | {"coefficients": start["coefficients"] | {lines[0].column: moved}}
            )
        return lambda means: self.change(start=start | {"means": means})

    def k(self, label: str = "Components, K", term: str = "component") -> None:
        def choose(k: int) -> None:
            start = self.settings.start if self.settings.draws_its_start else "kmeans++"
            self.change(k=k, start=start, fixed=self._fixed_for(k))

        st.number_input(label, 1, MAX_K, help=meaning(term), **self._bound("k", self.settings.k, choose))

    def start(self, label: str = "Start") -> None:
        named = self.dataset.starts
        chosen = self.settings.start if isinstance(self.settings.start, str) else OWN_START
        own = own_start(self.key, self.dataset, self.settings)

        def choose(name: str) -> None:
            if name in named:
                self.change(start=name, k=named[name].k, fixed=self._fixed_for(named[name].k))
            elif own and name == OWN_START:
                self.change(start=own.start, k=own.k, noise=own.noise, tails=own.tails, fixed=self._fixed_for(own.k))
            else:
                self.change(start=name)

        st.selectbox(
            label,
            list(dict.fromkeys([*named, *START_METHODS, chosen, *[OWN_START] * bool(own)])),
            format_func=lambda name: METHOD_NAMES.get(name, name),
            help=f"{meaning('start')} You can also drag the numbered means on the chart, or type a start.",
            **self._bound("start", chosen, choose),
        )

    def seed(self, label: str = "Seed of the start", explained: bool = True) -> None:
        st.number_input(
            label,
            0,
            MAX_SEED,
            disabled=not (self.settings.draws_its_start or em.VARIANTS[self.settings.variant].draws),
            help="Another seed draws another start by the same method." if explained else None,
            **self._bound("seed", self.settings.seed),
        )

    def thresholds(self) -> None:
        for name in THRESHOLDS:
            self.threshold(name)

    def threshold(self, name: str, label: str | None = None) -> None:
        """`name` is "eps1" or "eps2"."""
        words, measure, term = THRESHOLDS[name]
        shown = scientific(getattr(self.settings, name))

        errors = st.session_state.setdefault(f"{self.key}-{name}-error", {})

        def choose(text: str) -> None:
            errors.clear()
            try:
                numbers = parse_numbers(text, words[-2:])
                if len(numbers) != 1:
                    raise InputError(f"{words[-2:]} must be one number, such as 0.001 or 1e-3.")
                self.change(**{name: numbers[0]})
            except InputError as error:
                errors[self.dataset.digest, repr(self.settings)] = f"{error} It stays at {shown}."

        st.text_input(
            label or words,
            help=f"{measure} Zero switches this rule off.\n\n{meaning(term)}",
            **self._bound(name, shown, choose),
        )
        if error := errors.get((self.dataset.digest, repr(self.settings))):
            show_error(error)

    def cap(self) -> None:
        st.number_input(
            "Most iterations", 0, MAX_ITERATIONS, step=100, **self._bound("max_iter", self.settings.max_iter)
        )

    def covariance(self, d: int) -> None:
        """`d` is the number of Gaussian columns."""
        chosen = structure_named(self.settings.covariance, d if d <= 1 else None).code
        offered = sorted(structures_for(d), key=lambda structure: bool(structure.alias))[::-1]
        st.selectbox(
            "Covariance",
            list(dict.fromkeys([*(structure.code for structure in offered), chosen])),
            format_func=structure_name,
            disabled=d == 0,
            help="What the components' ellipses have in common. The three letters are the name that mclust uses.",
            **self._bound("covariance", chosen),
        )

    def menu(self, name: str, label: str, titles: Mapping[str, str], choose: Any = None, **look: Any) -> None:
        """For a setting that is one of the keys of `titles`."""
        bound = self._bound(name, getattr(self.settings, name), choose)
        st.selectbox(label, list(titles), format_func=titles.__getitem__, **look, **bound)

    def tails(self, d: int) -> None:
        def choose(tails: str) -> None:
            gone = [parameter.name for parameter in em.TAILS[self.settings.tails].tail_parameters]
            self.change(tails=tails, **self.settings.without(gone))

        titles = {name: family.title for name, family in em.TAILS.items()}
        self.menu("tails", "Tails", titles, choose, help=meaning("tails"), disabled=d == 0)

    def prior(self) -> None:
        st.toggle(
            "MAP, not maximum likelihood", help=meaning("map", "mle"), **self._bound("prior", self.settings.prior)
        )

    def variant(self) -> None:
        """One menu for all that replaces the E-step."""
        titles = {name: variant.title for name, variant in em.VARIANTS.items()} | {"bayes": "Variational Bayes"}

        def choose(name: str) -> None:
            self.change(variational=name == "bayes", variant="plain" if name == "bayes" else name)

        shown = "bayes" if self.settings.variational else self.settings.variant
        st.selectbox(
            "Kind of EM",
            list(titles),
            format_func=titles.__getitem__,
            help=meaning("cures", "variational"),
            **self._bound("variant", shown, choose),
        )

    def accelerate(self) -> None:
        about = "SQUAREM leaps ahead along EM's path, and keeps a leap only if it climbs."
        st.toggle("Accelerate", help=about, **self._bound("accelerate", self.settings.accelerate))

    def noise(self) -> None:
        def choose(noise: bool) -> None:
            start = self.settings.start
            if isinstance(start, dict) and "noise" in start:
                weights = np.array(start["weights"])
                start = start | {"noise": None, "weights": weights / weights.sum()}
            fixed = {name: flags for name, flags in self.settings.fixed.items() if name != "noise"}
            self.change(noise=noise, start=start, fixed=fixed)

        about = "An even scatter over the data's bounding box takes the outliers, so they do not bend the groups."
        st.toggle("Add a noise component", help=about, **self._bound("noise", self.settings.noise, choose))

    def fixed(self, result: em.Result | None) -> None:
        """Offers the parameters that `result` has, and each mean alone."""
        k = self.settings.k
        held = [
            f"{name} {j + 1}" if flags is not True else name
            for name, flags in self.settings.fixed.items()
            for j in np.flatnonzero(flags)
        ]
        names = list(result.params.as_dict()) if result else []
        single = [f"means {j + 1}" for j in range(k) if "means" in names]

        def choose(options: list[str]) -> None:
            fixed = {
                name: name in options or [f"{name} {j + 1}" in options for j in range(k)]
                for name in sorted({option.split()[0] for option in options})
            }
            self.change(fixed=fixed)

        st.multiselect(
            "Hold at their starting values",
            list(dict.fromkeys([*names, *single, *held])),
            format_func=lambda option: option.replace("s ", " of component ").replace("_", " ").capitalize(),
            placeholder="Nothing",
            **self._bound("fixed", held, choose),
        )

    def unusual(self) -> None:
        """A line on the folded settings that are not at their defaults, so that none acts out of sight."""
        covariates, pins = self.dataset.covariates, self.dataset.pins
        given = [
            covariates and markdown_text(f"Covariates: {first_few(covariates, 3)}"),
            pins and counted(len(pins), "pin"),
        ]
        if in_force := [*self.settings.unusual, *(words for words in given if words)]:
            st.caption(f"In force: {' · '.join(in_force)}")

    def _fixed_for(self, k: int) -> dict[str, bool | list[bool]]:
        return {name: on for name, on in self.settings.fixed.items() if on is True or k == self.settings.k}

    def _bound(self, name: str, value: Any, choose: Callable[[Any], None] | None = None) -> dict[str, Any]:
        """A widget's key and callback, with the widget showing `value`."""
        key = f"{self.key}-{name}"
        apply = choose or (lambda chosen: self.change(**{name: chosen}))

        def on_change() -> None:
            before = self.settings
            apply(st.session_state[key])
            if self.settings != before:
                note_habit(self.key, name, self.settings)

        return showing(key, value) | {"on_change": on_change}
