"""EM Explorer's navigation."""

import streamlit as st

from em_explorer.server.compiling import telling_of_compiling
from em_explorer.server.lifespan import lifespan
from em_explorer.server.memory import note_visitor
from em_explorer.server.scheduling import drawing_a_page
from em_explorer.views.data.preview import picture
from em_explorer.views.opening_file import take_opening_file
from em_explorer.views.project import open_workspace, project_menu
from em_explorer.widgets.reveal import scroll_to_revealed
from em_explorer.widgets.style import apply_style
from em_explorer.workspace.browser_copy import browser_copy
from em_explorer.workspace.dataset import current_dataset, open_on
from em_explorer.workspace.work import trim_answers

# Under each heading: (file in pages/, title, address). Pages under the empty heading stand in the bar itself.
PAGES = {
    "": [
        ("fit", "Fit", ""),
        ("data", "Data", "data"),
        ("starts", "Starts", "starts"),
        ("choose_k", "Choose K", "choose-k"),
        ("segments", "Segments", "segments"),
        ("sequences", "Sequences", "sequences"),
    ],
    "Learn": [
        ("three_coins", "Three coins", "three-coins"),
        ("why_it_works", "Why EM works", "why-it-works"),
        ("k_means", "k-means and EM", "k-means"),
        ("glossary", "Glossary", "glossary"),
    ],
}


@drawing_a_page()
def main() -> None:
    note_visitor()
    st.set_page_config(page_title="EM Explorer", layout="wide")
    apply_style()
    sections = {
        heading: [
            st.Page(f"pages/{file}.py", title=title, url_path=address or None, default=not address)
            for file, title, address in pages
        ]
        for heading, pages in PAGES.items()
    }
    page = st.navigation(sections, position="top")
    if open_workspace():
        trim_answers()
        project_menu()
        open_on()
        take_opening_file()
        scroll_to_revealed()
        with telling_of_compiling(lambda: picture(current_dataset(), 380, key="data-meanwhile")):
            page.run()
        browser_copy().update()


app = st.App(main, lifespan=lifespan)
