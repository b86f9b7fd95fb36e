"""The Glossary: each term with a live example, then what EM is good and bad at."""

import streamlit as st

from em_explorer.views.learn.examples import EXAMPLES, show_example
from em_explorer.views.learn.notes import NOTES, mentions
from em_explorer.views.learn.text import learn_style
from em_explorer.widgets.terms import TERMS

ACROSS = 3

learn_style()
heading, search = st.columns([2, 1], vertical_alignment="bottom")
heading.subheader("Glossary", anchor=False)
wanted = search.text_input("Find a term", placeholder="Find a term", label_visibility="collapsed")

found = 0
for title, terms in {"": TERMS, **NOTES}.items():
    keys = [key for key, term in terms.items() if mentions(term, wanted)]
    found += len(keys)
    if title and keys:
        st.subheader(title, anchor=False)
    for first in range(0, len(keys), ACROSS):
        for column, key in zip(st.columns(ACROSS), keys[first : first + ACROSS], strict=False):
            with column.container(border=True, height="stretch", gap="xsmall", key=f"term-{key}"):
                st.markdown(f"#### {terms[key].name}\n{terms[key].meaning}", anchors=False)
                if terms[key].formula:
                    st.latex(terms[key].formula, width="content")
                show_example(key, EXAMPLES[key])
if not found:
    st.markdown("No entry has those words.")
