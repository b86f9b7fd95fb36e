"""The optima that many starts reach."""

import streamlit as st

from em_core.analysis import close_enough
from em_core.wording import counted
from em_explorer.text import markdown_text, number
from em_explorer.views.sequences.answer import Answer
from em_explorer.views.sequences.playing import current_view
from em_explorer.views.sequences.states_tab import emissions_in_words
from em_explorer.widgets.terms import meaning

MOST_OPTIMA_LISTED = 8
MOST_STATES_SUMMARISED = 8


def optima_tab(answer: Answer) -> None:
    if answer.best is None:
        st.markdown("The search over many starts has no result to show.")
        return
    optima, column = answer.best.optima, current_view(answer.series, answer.best).column
    listed = f" The best {MOST_OPTIMA_LISTED} are listed." if len(optima) > MOST_OPTIMA_LISTED else ""
    st.markdown(
        f"The most promising starts were followed to the end, and reached "
        f"{counted(len(optima), 'sound optimum', 'different sound optima')} with K = {answer.best.model.k}.{listed}",
        help=meaning("local_optimum"),
    )
    gaps = [abs(optimum.log_likelihood - answer.run.result.log_likelihood) for optimum in optima]
    for place, optimum in enumerate(optima[:MOST_OPTIMA_LISTED]):
        heading, words = emissions_in_words(answer.best, optimum.params, column)
        rank = f"{number(optima[0].objective - optimum.objective)} below the best" if place else "the best"
        is_played = gaps[place] == min(gaps) < close_enough(answer.best.n_rows)
        more = ", …" if len(words) > MOST_STATES_SUMMARISED else "."
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            wanted = st.button("Play", key=f"sequences-optimum-{place}", icon=":material/play_arrow:")
            st.markdown(
                f"**L = {number(optimum.log_likelihood)}**, {rank}, from {counted(optimum.count, 'start')}. "
                f"{':blue-badge[This run] ' * int(is_played)}"
                f":gray[{markdown_text(heading + ': ' + ', '.join(words[:MOST_STATES_SUMMARISED]) + more)}]",
                width="stretch",
            )
        if wanted:
            answer.play(answer.best, place)
