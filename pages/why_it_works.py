"""Why EM works: the lower bound in pictures, then the derivation."""

import streamlit as st

from em_explorer.views.learn.bound_views import bound_view, map_view, speed_view
from em_explorer.views.learn.examples import Example, show_example
from em_explorer.views.learn.own_run import own_run_view
from em_explorer.views.learn.paper import open_form
from em_explorer.views.learn.text import learn_style, prose
from em_explorer.widgets.tabs import show_open_tab

VIEWS = {
    "The lower bound": bound_view,
    "Two parameters": map_view,
    "Your own run": own_run_view,
    "How fast": speed_view,
}

learn_style()
show_open_tab("why-tab", VIEWS)
prose("derivation")
with st.container(key="prose-link"):
    show_example("work", Example("Check a calculation of your own with Show the work", "fit", open_form, "fit-tab"))
