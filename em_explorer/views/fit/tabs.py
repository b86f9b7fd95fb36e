"""What the Fit page shows of a run: the player, and the tabs below it."""

import pandas as pd
import streamlit as st

from em_core.progress import Progress
from em_core.wording import counted
from em_explorer import pictures
from em_explorer.pictures.run import MOST_BARS_BESIDE_THE_PICTURE, bars_with_the_picture
from em_explorer.text import number, scientific
from em_explorer.views.fit.current_run import PLAYER, Run
from em_explorer.widgets import player
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.given import is_pinning, pin_rows
from em_explorer.widgets.outcome import begins_at
from em_explorer.workspace.entries import keep
from em_explorer.workspace.work import compute

PLAYER_HEIGHT = "clamp(440px, 100vh - 178px, 900px)"
MOST_TRACE_CELLS_SHOWN = 50_000
VIEW = keep("fit-view", pictures.View)


def show_player(run: Run, controls: Controls, movable: bool = True) -> None:
    view, pinning = st.session_state.get(VIEW), movable and is_pinning(run.dataset)

    def arrange(progress: Progress) -> pictures.Layout:
        return pictures.run_layout(
            run.result,
            run.dataset,
            view=view,
            on_view=lambda chosen: st.session_state.update({VIEW: chosen}),
            on_means=controls.move_means(run.result) if movable else None,
            on_pins=pin_rows(controls, run.result) if pinning else None,
            progress=progress,
        )

    layout = compute("fit-panels", (run.inputs, view, movable, pinning), arrange, "Drawing")
    if layout is not None:
        player.play(PLAYER, layout, run=run.inputs, height=PLAYER_HEIGHT, begin_at=begins_at(controls))


def stopping_tab(run: Run) -> None:
    panels = pictures.stopping_panels(run.result, run.settings.eps1, run.settings.eps2)
    player.follow(run.player, f"{run.player}-stopping", pictures.beside(*panels), height=270)
    waits = " Neither rule applies while labels are drawn or β rises." * (run.settings.variant not in ("plain", "hard"))
    st.caption(f"The run stops as soon as either curve falls below its dashed line.{waits}")


def parameters_tab(run: Run) -> None:
    table, height = pictures.parameters_panel(run.result)
    bars, sizes = bars_with_the_picture(run.result)
    if sum(sizes) <= MOST_BARS_BESIDE_THE_PICTURE:
        player.follow(run.player, f"{run.player}-parameters", table, height=height)
    else:
        profiles = pictures.above(*bars, sizes=[size + 2 for size in sizes])
        player.follow(
            run.player,
            f"{run.player}-parameters",
            pictures.beside(table, profiles, sizes=(3, 2)),
            height=max(height, 520),
        )
    result = run.result
    st.caption(
        f"In the end: {counted(result.n_parameters, 'free parameter')} and BIC = {number(result.bic, 2)}, "
        "where lower is better."
    )


def trace_tab(run: Run) -> None:
    frame = run.result.trace.to_frame()
    st.download_button(
        "Download the trace as CSV",
        lambda: frame.to_csv(index=False).encode("utf-8-sig"),
        "em-trace.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
    # The two numbers that the rules test come first.
    tested = pd.DataFrame({"‖Δθ‖": frame["step_norm"], "ΔQ": frame["q_after"] - frame["q_before"]})
    whole = pd.concat([frame["iteration"], tested, frame.drop(columns=["iteration", "step_norm"])], axis=1)
    shown = whole.iloc[::-1, :200]
    shown = shown.head(MOST_TRACE_CELLS_SHOWN // shown.shape[1])
    formats = {str(name): st.column_config.NumberColumn(format="%.3e" if name in tested else "%.10g") for name in shown}
    st.dataframe(shown, hide_index=True, height=320, column_config=formats, placeholder="")
    rules = f"‖Δθ‖ is below ε₁ = {scientific(run.settings.eps1)} or |ΔQ| is below ε₂ = {scientific(run.settings.eps2)}"
    part = " This is only a part of the trace. The download has all of it." * (shown.size < whole.size)
    st.caption(f"The last iteration is on top. The run stops when {rules}.{part}")
