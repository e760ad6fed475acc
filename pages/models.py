"""What is each model, how good is it, and how does it stand against the paper?"""

import streamlit as st

from clozeplaus.ui import access
from clozeplaus.ui.models import claire_data, model_list, standing
from clozeplaus.ui.models.standing import current_figures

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
        claire_data.draw_errors(figures)
if data.open:
    with data:
        claire_data.draw_items(figures.board)
if paper.open:
    with paper:
        model_list.draw_paper(figures)
