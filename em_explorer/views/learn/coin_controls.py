"""The controls of Three coins. Text that cannot be read gets a message, and the last good value stays in use."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from em_core.data import MAX_SEED
from em_core.errors import InputError
from em_core.lessons.coins import MOST_ROUNDS, MOST_TOSSES, Rounds, parse_coins, parse_rounds, simulate
from em_explorer.messages import show_error
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.widget_state import kept

T = TypeVar("T")

TOSSES = "1,1,0,1,0,0,1,0,1,1"
STARTS = ("0.5, 0.5, 0.5", "0.4, 0.6, 0.7")
TRUE_COINS = "0.4, 0.8, 0.3"
TYPED, SIMULATED = "Typed", "Simulated"


def chosen_rounds() -> Rounds:
    state = st.session_state

    def leave_the_single_tosses() -> None:
        if state.get("coins-tosses", TOSSES) == TOSSES and state["coins-m"] > 1:
            state["coins-source"] = SIMULATED

    tosses = st.number_input(
        "Tosses of the chosen coin in a round, m",
        1,
        MOST_TOSSES,
        **kept("coins-m", int),
        on_change=leave_the_single_tosses,
        help=f"Try 2, then 3.\n\n{meaning('identifiability')}",
    )
    source = st.segmented_control(
        "Rounds", [TYPED, SIMULATED], default=TYPED, required=True, width="stretch", **kept("coins-source", str)
    )
    with st.container():
        if source == TYPED:
            about = "Numbers with commas or spaces between them. Single tosses may be H and T."
            text = st.text_input("Heads in each round", TOSSES, help=about, **kept("coins-tosses", str))
            return _last_good("rounds", lambda: parse_rounds(text, tosses), parse_rounds(TOSSES, 1))
        coins = st.text_input("True π, p, q", TRUE_COINS, **kept("coins-truth", str))
        left, right = st.columns(2)
        count = left.number_input("How many", 2, MOST_ROUNDS, 200, 50, **kept("coins-count", int))
        seed = right.number_input("Seed", 0, MAX_SEED, **kept("coins-seed", int))
        return _last_good(
            "rounds",
            lambda: simulate(parse_coins(coins, "the true coins"), count, tosses, seed),
            parse_rounds(TOSSES, 1),
        )


def chosen_starts() -> list[list[float]]:
    return [_start(number, opening) for number, opening in enumerate(STARTS, 1)]


def _start(number: int, opening: str) -> list[float]:
    key, what = f"coins-start-{number}", f"start {number}"
    with st.container():
        text = st.text_input(f"Start {number}: π, p, q", opening, help=meaning("start"), **kept(key, str))
        return _last_good(what, lambda: parse_coins(text, what), parse_coins(opening, what)).tolist()


def _last_good(name: str, read: Callable[[], T], opening: T) -> T:
    good = st.session_state.setdefault("coins-last-good", {})
    try:
        good[name] = read()
    except InputError as error:
        show_error(f"{error} The picture stays as it was.")
    return good.get(name, opening)
