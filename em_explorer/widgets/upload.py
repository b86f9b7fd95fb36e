"""Taking a table from the visitor, showing how it was understood, and letting them correct that.

file_input("score", "A file to score")      # or paste_input("score"), or both
opened = open_table("score")                # progress, errors, questions and corrections
if opened: opened.contents.values ...
"""

from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

import streamlit as st

from em_core.data import (
    COLUMN_TYPES,
    ENCODINGS,
    SEPARATORS,
    WEIGHTY_FINDINGS,
    AmbiguousInput,
    Reading,
    ReadOptions,
    all_encodings,
    is_workbook,
    read_file,
    typed_format,
)
from em_core.progress import Progress
from em_core.wording import counted
from em_explorer.messages import show_findings
from em_explorer.text import markdown_text
from em_explorer.workspace.dataset import source_key, table_from, tables
from em_explorer.workspace.uploads import Opened, Upload
from em_explorer.workspace.whole import drop_table
from em_explorer.workspace.widget_state import showing
from em_explorer.workspace.work import compute, forget

_AUTOMATIC = "Automatic"


OWN = "own"
"""The key under which the visitor gives tables to work on."""


@dataclass(frozen=True)
class _Question:
    question: str
    option: str
    answers: dict[str, Any]


def held_upload(key: str) -> Upload | None:
    """What was last given under `key`. It outlives the widgets, so it survives a visit to another page."""
    return st.session_state.get(f"{key}-upload")


def hold_upload(key: str, upload: Upload | None) -> None:
    st.session_state[f"{key}-upload"] = upload
    if upload is None:
        forget(f"{key}-reading")


def remove_table(key: str) -> None:
    """Let go of one of the visitor's tables, and of the file behind it."""
    table, held = tables().get(key), held_upload(OWN)
    drop_table(key)
    if table and table.opened and held and held.identity == table.opened.upload.identity:
        hold_upload(OWN, None)


def file_input(key: str, label: str = "A CSV, text, Excel, ODS, Parquet, Stata, SPSS or SAS file") -> None:
    """The box is emptied of each file that it takes, so that the next one cannot be mistaken for a removal."""
    state = st.session_state
    box = state.setdefault(f"{key}-box", uuid4().hex)

    def take() -> None:
        if (file := state[box]) is not None:
            hold_upload(key, Upload(file.name, file.getvalue()))
            del state[f"{key}-box"]

    st.file_uploader(label, key=box, on_change=take)


def paste_input(key: str, height: int = 130) -> None:
    """The box holds the cells that were last pasted."""

    def take() -> None:
        content = st.session_state[f"{key}-text"].encode(errors="replace")
        hold_upload(key, Upload(None, content, ReadOptions(encoding="utf-8")))

    given = [held_upload(key), *(table.opened.upload for table in reversed(tables().values()) if table.opened)]
    pasted = next((upload.content for upload in given if upload and upload.file_name is None), b"")
    with st.form(f"{key}-paste", border=False):
        label, example = "Cells from a spreadsheet, or typed rows", "x, y\n1.2, 3.4\n0.8, 2.9"
        text = showing(f"{key}-text", pasted.decode(errors="replace"))
        st.text_area(label, height=height, placeholder=example, **text)
        st.form_submit_button("Use these cells", on_click=take)


def open_table(key: str) -> Opened | None:
    """Read what is held under `key`. None while there is nothing, or once an error or a question has been shown."""
    upload = held_upload(key)
    if upload is None:
        return None
    known = (table := table_from(upload.identity)) and table.opened
    with st.container():
        answer: Opened | _Question | None = known if known and known.upload.inputs == upload.inputs else None
        answer = answer or compute(f"{key}-reading", upload.inputs, lambda p: _read(upload, p), "Reading")
        opened = answer if isinstance(answer, Opened) else None
        if isinstance(answer, _Question):
            _ask(key, answer)
        elif opened:
            _show_understanding(key, upload, opened.reading)
    _corrections(key, upload, opened.reading if opened else None)
    return opened


def _read(upload: Upload, progress: Progress) -> Opened | _Question:
    try:
        return Opened(upload, read_file(upload.content, upload.options, progress))
    except AmbiguousInput as asked:
        return _Question(asked.question, asked.option, asked.answers)


def _correct(key: str, **changes: Any) -> None:
    if (upload := held_upload(key)) is not None:
        # Types are given by column name, and any other correction may change the names.
        if changes.keys() & {"sheet", "encoding", "separator", "header"}:
            changes["types"] = {}
        hold_upload(key, replace(upload, options=replace(upload.options, **changes)))


def _ask(key: str, asked: _Question) -> None:
    st.info(markdown_text(asked.question), icon=":material/help:")
    with st.container(horizontal=True):
        for words, value in asked.answers.items():
            st.button(words, key=f"{key}-answer-{words}", on_click=_correct, args=(key,), kwargs={asked.option: value})


def _remove(key: str, upload: Upload) -> None:
    hold_upload(key, None)
    if table := table_from(upload.identity):
        drop_table(source_key(table.dataset))


def _show_understanding(key: str, upload: Upload, reading: Reading) -> None:
    understood, findings = reading.understood, reading.contents.findings
    rows, columns = reading.contents.values.shape
    details = [
        understood.sheet and f"Sheet “{understood.sheet}”",
        columns > 1 and understood.separator and f"Separated by {SEPARATORS.get(understood.separator)}",
        understood.header and f"Names in row {understood.header:,}",
        understood.decimal == "," and "Decimal commas",
        understood.day_first is not None and f"Dates with the {'day' if understood.day_first else 'month'} first",
        understood.encoding not in (None, "utf-8") and f"Encoding: {_encoding_name(understood.encoding)}",
    ]
    sentences = [f"{detail}." for detail in details if detail]
    sentences += [finding.message for finding in findings if finding.kind not in WEIGHTY_FINDINGS][:6]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{markdown_text(upload.name)}**: {counted(rows, 'row')} and {counted(columns, 'column')}.")
        look: dict[str, Any] = {"icon": ":material/close:", "type": "tertiary"}
        st.button("Remove", key=f"{key}-remove", on_click=_remove, args=(key, upload), **look)
    st.caption(markdown_text(" ".join(sentences)))
    show_findings(finding for finding in findings if finding.kind in WEIGHTY_FINDINGS)


def _encoding_name(encoding: str | None) -> str:
    return ENCODINGS.get(encoding or "", str(encoding))


def _corrections(key: str, upload: Upload, reading: Reading | None) -> None:
    def control(widget: Any, label: str, option: str, *arguments: Any, **details: Any) -> None:
        name = f"{key}-{option}"
        st.session_state[name] = getattr(upload.options, option)
        changed = lambda: _correct(key, **{option: st.session_state[name]})  # noqa: E731
        widget(label, *arguments, key=name, on_change=changed, **{"placeholder": _AUTOMATIC, **details})

    def menu(place: Any, label: str, option: str, choices: dict[Any, str], **details: Any) -> None:
        control(place.selectbox, label, option, list(choices), index=None, format_func=choices.get, **details)

    if reading is not None and reading.sheets != upload.sheets:
        hold_upload(key, upload := replace(upload, sheets=reading.sheets))
    if len(upload.sheets) > 1:
        shown = (reading and reading.understood.sheet) or _AUTOMATIC
        menu(st, "Sheet", "sheet", {name: name for name in upload.sheets}, placeholder=shown)
    if not (fold := st.expander("Correct how it is read", key=f"{key}-correcting", on_change="rerun")).open:
        return
    with fold:
        is_typed = typed_format(upload.content) is not None
        is_text = not is_typed and not is_workbook(upload.content)
        if is_text and reading is not None:
            lines = upload.content[:4000].decode(reading.understood.encoding or "utf-8", "replace").splitlines()
            st.code("\n".join(lines[:6]), language=None, line_numbers=True)
        left, right = st.columns(2)
        if is_text:
            menu(left, "Separator", "separator", {mark: words.capitalize() for mark, words in SEPARATORS.items()})
            menu(right, "Encoding", "encoding", all_encodings(), disabled=upload.file_name is None)
        if not is_typed:
            control(left.number_input, "Row of names (0: none)", "header", min_value=0, value=None, step=1)
            menu(right, "Totals and notes", "totals", {"drop": "Leave out", "keep": "Keep as data"})
        menu(left, "Decimal mark", "decimal", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
        menu(right, "Dates", "day_first", {True: "Day first: 31/01", False: "Month first: 01/31"})
        menu(st, "Two-digit years", "year_first", {False: "Last: 31/01/24", True: "First: 24/01/31"})
        if reading is not None:
            _type_correction(key, upload, list(reading.contents.values.columns))


def _type_correction(key: str, upload: Upload, names: list[str]) -> None:
    def changed() -> None:
        types = upload.options.types | {column: st.session_state[f"{key}-type"]}
        _correct(key, types={name: wanted for name, wanted in types.items() if wanted})

    left, right = st.columns(2)
    column = left.selectbox("Read the column", names, key=f"{key}-column-{upload.identity}")
    st.session_state[f"{key}-type"] = upload.options.types.get(column)
    words = {"number": "Numbers", "date": "Dates", "text": "Text, as written"}
    right.selectbox(
        "As", COLUMN_TYPES, None, words.__getitem__, key=f"{key}-type", on_change=changed, placeholder=_AUTOMATIC
    )
