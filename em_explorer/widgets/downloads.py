"""The buttons that hand over a file. Nothing is made until one is pressed."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePath
from typing import Any
from uuid import uuid4

import streamlit as st

import em_core as em
from em_core.data import Contents, Dataset
from em_core.progress import Progress
from em_core.segments import Scores
from em_core.wording import counted
from em_core.writing import exported
from em_explorer.pictures.report import report
from em_explorer.server.component import run_script
from em_explorer.workspace.widget_state import kept
from em_explorer.workspace.work import compute, forget

KINDS = {"csv": "CSV", "xlsx": "Excel"}


def file_stem(name: str) -> str:
    """The name of a file or a data set, as the beginning of a file's name."""
    stem = PurePath(name).stem if re.search(r"\.\w{1,7}$", name) else name
    return re.sub(r"\W+", "-", stem)[:80].strip("-") or "table"


def download_button(
    label: str,
    make: Callable[[Progress], bytes | str],
    file_name: str,
    inputs: object,
    key: str,
    row: Any = st,
    **look: Any,
) -> None:
    """A button in `row` that makes a file, with progress and errors, and hands it over. `inputs` are as for `compute`.

    Streamlit's own would give the file as it was before the click, without whatever had just been typed.
    """
    state, asked = st.session_state, f"{key}-asked"
    look = {"icon": ":material/download:", "width": "stretch"} | look
    row.button(label, key=key, on_click=lambda: state.update({asked: {"request": uuid4().hex}}), **look)
    if asked not in state:
        return
    if state[asked].setdefault("inputs", inputs) != inputs:
        del state[asked]
        forget(key)
    elif made := compute(key, request := state[asked]["request"], make, label):
        with st.container(key=f"handing-over-{key}"):
            st.download_button(label, lambda: made, file_name, key=f"file-{request}", on_click="ignore")
            run_script("download.js", {"key": f"file-{request}", "request": request}, key=f"{key}-press")


def export_buttons(
    key: str, name: str, contents: Contents, scores: Scores, inputs: object, extra: Mapping[str, Any] | None = None
) -> None:
    """CSV and Excel, with the choice of filling gaps. `inputs` tell these scores from others, as for `compute`."""
    row, segmentation = st.container(horizontal=True, gap="small"), scores.segmentation
    gaps = sum(int(flags.sum()) for flags in scores.fillable.values())
    about = (
        "Each gap in a modelled column gets its expected value, or likeliest category, given the rest of its row. "
        "Further columns mark the filled cells and give their standard deviations."
    )
    fill = bool(gaps) and st.toggle(f"Fill in {counted(gaps, 'gap')}", help=about, **kept(f"{key}-fill", bool))
    stem, request = f"{file_stem(name)}-{segmentation.noun}s{'-filled' * fill}", (inputs, segmentation.names, fill)
    for kind, label in KINDS.items():
        make = partial(exported, contents, scores, kind, fill, extra)
        download_button(label, make, f"{stem}.{kind}", request, f"{key}-{kind}", row, type="primary")


def model_button(key: str, name: str, segmentation: em.Segmentation) -> None:
    download_button(
        "Save the model",
        lambda _: em.save_model(segmentation),
        f"{file_stem(name)}-model.json",
        (id(segmentation.params), segmentation.names),
        f"{key}-model",
        icon=":material/save:",
        help="A JSON file with the parameters and names, and none of your rows. It can score other files later.",
    )


def report_button(key: str, dataset: Dataset, found: Any, inputs: object, **of_a_chain: Any) -> None:
    """`found` is as for `report`, and `inputs` as for `compute`."""
    notes = [finding.message for finding in dataset.contents.findings]
    download_button(
        "Report",
        lambda progress: report(found, dataset.values, dataset.name, notes, progress, **of_a_chain).html,
        f"{file_stem(dataset.name)}-report.html",
        inputs,
        f"{key}-report",
        icon=":material/description:",
        type="primary",
        help="One web page to send, which opens offline and prints. It holds the points of its first picture.",
    )
