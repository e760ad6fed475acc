"""What is each model, how good is it, and how does it stand against the paper?"""

import streamlit as st

from clozeplaus.ui import access
from clozeplaus.ui.models import browse, details, model_list, replication, standing
from clozeplaus.ui.models.figures import current_figures

access.require_lead()
st.title("How good are the models?")
figures = current_figures()
standing.draw(figures)

choose, errors, data, paper = st.tabs(
    ["Choose a model", "Where a model errs", "The CLAIRE data", "Replicating the paper"],
    key="models-tab",
    on_change="rerun",
)
if choose.open:
    with choose:
        model_list.draw_main(figures)
if errors.open:
    with errors:
        details.draw(figures)
if data.open:
    with data:
        browse.draw(figures.board)
if paper.open:
    with paper:
        replication.draw(figures)
