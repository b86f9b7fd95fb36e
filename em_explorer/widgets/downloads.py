"""The buttons that hand over an export or a saved model. Nothing is made until one is pressed."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import streamlit as st

import em_core as em
from em_core.data import Contents
from em_core.errors import InputError
from em_core.progress import Progress
from em_core.segments import Scores
from em_core.wording import counted
from em_core.writing import check_fits_a_workbook, exported
from em_explorer.messages import input_errors
from em_explorer.workspace.work import compute, forget

# For each kind: its name, its media type, and the most cells that are written within about a second.
KINDS = {
    "csv": ("CSV", "text/csv", 3_000_000),
    "xlsx": ("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", 100_000),
}
MOST_NUMBERS_SAVED_UNCHECKED = 1_000_000
_ICON = ":material/download:"


def file_stem(name: str) -> str:
    """The name of a file or a data set, as the beginning of a file's name."""
    stem = PurePath(name).stem if re.search(r"\.\w{1,7}$", name) else name
    return re.sub(r"\W+", "-", stem)[:80].strip("-") or "table"


def export_buttons(
    key: str, name: str, contents: Contents, scores: Scores, inputs: object, extra: Mapping[str, Any] | None = None
) -> None:
    """CSV and Excel, with the choice of filling gaps. `inputs` tell these scores from others, as for `compute`.

    A large export is first prepared, with progress and a way to cancel.
    """
    row, segmentation = st.container(horizontal=True, gap="small"), scores.segmentation
    gaps = sum(int(flags.sum()) for flags in scores.fillable.values())
    about = (
        "Each gap in a modelled column gets its expected value, or likeliest category, given the rest of its row. "
        "Further columns mark the filled cells and give their standard deviations."
    )
    fill = bool(gaps) and st.toggle(f"Fill in {counted(gaps, 'gap')}", key=f"{key}-fill", help=about)
    stem = f"{file_stem(name)}-{segmentation.noun}s{'-filled' * fill}"
    shape = len(contents.written), contents.written.shape[1] + len(segmentation.label_names) + 4
    request, state = (inputs, segmentation.names, fill), st.session_state
    if state.get(f"{key}-wanted", (None,))[0] != request:
        state[f"{key}-wanted"] = (request, None)
        forget(f"{key}-export")

    def offer(kind: str) -> None:
        def make(progress: Progress | None = None) -> bytes:
            return exported(contents, scores, kind, fill, extra, progress)

        label, mime, quick = KINDS[kind]
        look: dict[str, Any] = {"icon": _ICON, "width": "stretch", "type": "primary", "key": f"{key}-{kind}"}
        # An error in a download's own making cannot be shown, so whatever might fail is prepared first.
        if shape[0] * shape[1] <= quick and _is_writable(kind, contents):
            row.download_button(label, make, f"{stem}.{kind}", mime, on_click="ignore", **look)
            return
        row.button(label, on_click=state.update, args=({f"{key}-wanted": (request, kind)},), **look)
        if state[f"{key}-wanted"][1] == kind and (made := compute(f"{key}-export", (request, kind), make, label)):
            look["key"], ready = f"{key}-ready", f"Save the {label} file ({len(made) / 2**20:,.1f} MB)"
            st.download_button(ready, lambda: made, f"{stem}.{kind}", mime, on_click="ignore", **look)

    for kind in KINDS:
        offer(kind)


def _is_writable(kind: str, contents: Contents) -> bool:
    try:
        if kind == "xlsx":
            check_fits_a_workbook({name: contents.written[name] for name in contents.written.columns})
    except InputError:
        return False
    return True


def model_button(key: str, name: str, segmentation: em.Segmentation) -> None:
    params = segmentation.params
    numbers = sum(array.size for array in (params.covariances, *params.probabilities.values()))
    with input_errors():
        st.download_button(
            "Save the model",
            em.save_model(segmentation)
            if numbers > MOST_NUMBERS_SAVED_UNCHECKED
            else lambda: em.save_model(segmentation),
            f"{file_stem(name)}-model.json",
            "application/json",
            key=f"{key}-model",
            on_click="ignore",
            width="stretch",
            icon=":material/save:",
            help="A JSON file with the parameters and names, and none of your rows. It can score other files later.",
        )
