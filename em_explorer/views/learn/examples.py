"""What the Glossary adds to the definitions: EM's uses, strengths and weaknesses, and where to see each entry live."""

import re
from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from em_core.data import PRESETS, Dataset, preset, sample
from em_explorer.views.fit.current_run import set_fit
from em_explorer.views.learn.paper import FORM_OPEN
from em_explorer.views.starts.failures import FAILURES
from em_explorer.widgets.reveal import reveal
from em_explorer.widgets.terms import Term
from em_explorer.workspace.settings import Settings

NOTES = {
    "What EM is used for": {
        "clustering": Term(
            "Clustering",
            "The hidden variable is each row's group. A mixture gives every row a probability for each group, and "
            "lets groups differ in size and shape.",
        ),
        "gaps": Term(
            "Filling gaps",
            "The hidden variables are the empty cells, so incomplete rows still count. This is sound if which "
            "cells are empty depends at most on values that were seen, and not on the missing ones.",
        ),
        "sequences": Term(
            "Hidden Markov models",
            "The hidden variable is a state that changes over time, such as a calm or a busy spell. The E-step is a "
            "pass forward through the sequence and a pass back.",
        ),
        "recovering": Term(
            "Recovering latent values",
            "After the fit, one more E-step gives the posterior of what was hidden: which coin was tossed, or which "
            "source a reading came from.",
        ),
    },
    "Strengths": {
        "never_falls": Term(
            "It never goes downhill",
            "No iteration lowers L (with a prior, L plus the log-prior), and there is no step size to tune.",
        ),
        "simple": Term(
            "Its steps are simple",
            "The M-step is often a weighted average, which keeps weights and variances from turning negative.",
        ),
        "soft": Term("It says how sure it is", "Each row gets probabilities, which are as good as the model is."),
    },
    "Weaknesses": {
        "local": Term("The start decides", "EM climbs from its start to a stationary point, not always the best."),
        "slow": Term(
            "It can be slow",
            "Near the end, each step is a fixed share of the one before. The more the groups overlap, the nearer "
            "that share is to 1.",
        ),
        "collapse": Term(
            "A component can collapse",
            "A Gaussian that shrinks onto one row sends L to infinity and means nothing. "
            "A prior on the variances prevents it.",
        ),
        "outliers": Term(
            "Outliers drag Gaussians",
            "A few far rows can pull a Gaussian off its group. Student's t tails or a noise component prevent it.",
        ),
        "wrong_model": Term(
            "It believes the model",
            "EM fits the K components that it is given, whether or not the data has such groups. By itself it gives "
            "neither K nor standard errors.",
        ),
    },
}


class Example(NamedTuple):
    """A link to a file in `pages/`. `tab` is a key of tabs and the one to open. `run` is for the Fit page.

    `paper` opens the form for a calculation of one's own, and `lands_on` is the key of an element to scroll to.
    """

    label: str
    page: str
    tab: tuple[str, str] | None = None
    run: Callable[[], tuple[Settings, Dataset]] | None = None
    paper: bool = False
    lands_on: str | None = None


_COLLAPSE = FAILURES["collapse"]
_PRIOR = Example("See a prior prevent a collapse", "fit", run=lambda: (_COLLAPSE.cured, _COLLAPSE.dataset))
_DRAGGED = Settings(k=3, start="On the groups")
_HOLDING = Settings(
    k=3,
    start=PRESETS["outliers"].starts["On the groups"].start | {"degrees_of_freedom": [4] * 3},
    fixed={"degrees_of_freedom": True},
    tails="student",
)
WORK = Example("See it worked out", "fit", ("fit-tab", "Show the work"), lands_on="fit-tab")
_COINS_WORK = Example("Work it out for ten tosses", "three_coins", ("coins-tab", "Show the work"), lands_on="coins-tab")
_BOUND = ("why-tab", "The lower bound")
EXAMPLES = {
    "latent_variable": Example("Guess the hidden coin", "three_coins"),
    "complete_data": Example("Follow the derivation", "why_it_works", lands_on="prose-derivation"),
    "component": Example("Watch two add up", "fit", run=lambda: (Settings(start="A poor start"), preset("two_bumps"))),
    "family": Example("Watch counts being fitted", "fit", run=lambda: (Settings(k=3), sample("earthquakes"))),
    "tails": Example("Watch t ellipses hold", "fit", run=lambda: (_HOLDING, preset("outliers"))),
    "parameters": Example("Watch them move", "fit"),
    "prior": _PRIOR,
    "bound": Example("Watch it touch L", "why_it_works", _BOUND),
    "kl": Example("See its share of each gain", "why_it_works", ("why-tab", "Your own run")),
    "stationary": Example("Look for them on a map", "why_it_works", ("why-tab", "Two parameters")),
    "likelihood": _COINS_WORK,
    "log_likelihood": Example("Watch it climb", "fit"),
    "mle": Example("See the summits of L", "why_it_works", ("why-tab", "Two parameters")),
    "posterior": WORK,
    "map": _PRIOR,
    "responsibility": WORK,
    "e_step": Example("Watch it lift the bound", "why_it_works", _BOUND),
    "m_step": Example("Watch it climb the bound", "why_it_works", _BOUND),
    "q": Example("See its share of each gain", "why_it_works", ("why-tab", "Your own run")),
    "convergence": Example("Watch both rules", "fit", ("fit-tab", "Stopping rules"), lands_on="fit-tab"),
    "start": Example("Compare many starts", "starts"),
    "local_optimum": Example("Climb the wrong peak", "why_it_works", _BOUND),
    "identifiability": Example("See a surface of equal answers", "three_coins"),
    **dict.fromkeys(
        ["hidden_markov", "transitions", "viterbi", "stay", "long_run"], Example("See it in a sequence", "sequences")
    ),
    "bic": Example("Choose K with it", "choose_k"),
    "clustering": Example("Find segments in a table", "segments"),
    "gaps": Example("Watch gaps being filled", "fit", run=lambda: (Settings(k=3), preset("hidden_cells"))),
    "sequences": Example("Fit a sequence", "sequences"),
    "recovering": _COINS_WORK._replace(label="See each coin's probability"),
    "never_falls": Example("See why", "why_it_works", _BOUND),
    "simple": WORK,
    "soft": Example("Compare with k-means", "k_means"),
    "local": Example("Compare many starts", "starts"),
    "slow": Example("See the measured rates", "why_it_works", ("why-tab", "How fast")),
    "collapse": Example("Watch one collapse", "fit", run=lambda: (_COLLAPSE.failing, _COLLAPSE.dataset)),
    "outliers": Example("Watch them drag the ellipses", "fit", run=lambda: (_DRAGGED, preset("outliers"))),
    "wrong_model": Example("Fit two moons", "fit", run=lambda: (Settings(), preset("two_moons"))),
}


def mentions(term: Term, words: str) -> bool:
    """Whatever the case, hyphens and order of the words, and with “maximization” for “maximisation”."""

    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold()).replace("iz", "is")

    text = plain(f"{term.name} {term.meaning}")
    return all(plain(word) in text for word in re.sub(r"(?<=\b\w) ", "-", words).split())


def show_example(key: str, example: Example) -> None:
    if st.button(f":primary[{example.label} →]", key=f"example-{key}", type="tertiary"):
        if example.run:
            set_fit(*example.run())
        if example.tab:
            st.session_state[example.tab[0]] = example.tab[1]
        if example.lands_on:
            reveal(example.lands_on)
        if example.paper:
            st.session_state[FORM_OPEN] = True
        st.switch_page(f"pages/{example.page}.py")
