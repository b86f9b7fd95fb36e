"""Three coins: the smallest EM problem, whose answer the data may not decide."""

import streamlit as st

from em_core.lessons.coins import survey
from em_explorer.views.learn.coin_controls import chosen_rounds, chosen_starts
from em_explorer.views.learn.coin_views import COINS, coin_panels, coin_sentence
from em_explorer.views.learn.show_work import Work, show_work
from em_explorer.views.learn.text import headline, learn_style, prose
from em_explorer.widgets import player
from em_explorer.widgets.layout import side_and_main
from em_explorer.workspace.work import compute

HEIGHT = "clamp(440px, 100vh - 178px, 800px)"

learn_style()
side, main = side_and_main()
with side:
    st.markdown(
        "**Three coins.** Coin A (heads with probability π) secretly picks coin B (p) or coin C (q). "
        "You see only the chosen coin's tosses."
    )
    rounds, starts = chosen_rounds(), chosen_starts()

inputs = (rounds.heads.tolist(), rounds.tosses, starts)
with main.container(gap=None):
    runs = compute("coins", inputs, lambda progress: ([rounds.run(s, progress) for s in starts], survey(rounds)))
if runs:
    results, surveyed = runs
    # One toss a round is over in a step, which is worth seeing in its two halves.
    key = "coins" if rounds.tosses == 1 else "coins-repeated"
    for finding in results[0].findings:
        if finding.kind == "not_identifiable" and surveyed.shape != "points":
            side.caption(str(finding))
    with main:
        headline("coins", coin_sentence(rounds, results, surveyed))
        player.play(key, coin_panels(rounds, results, surveyed), run=inputs, height=HEIGHT, split=rounds.tosses == 1)

    story, work = main.tabs(["The story", "Show the work"], key="coins-tab", on_change="rerun")
    if work.open:
        with work:
            row = st.container(horizontal=True, vertical_alignment="bottom")
            which = row.segmented_control(
                "Run", [0, 1], default=1, format_func=lambda j: f"Start {j + 1}", required=True
            )
            show_work(key, Work(results[which], rounds.data, (inputs, which), notation=COINS), row)
    else:
        with story:
            prose("coins")
