"""What is each model, how good is it, and how does it stand against the paper?"""

import streamlit as st

from clozeplaus.evaluation.scoreboard import Scoreboard
from clozeplaus.ui import access
from clozeplaus.ui.models import browse, details, shelf, standing

access.require_lead()
st.title("How good are the models?")
board = Scoreboard.shipped()
standing.draw(board)

every, tables, closer, data = st.tabs(
    ["Every model", "The paper’s tables", "A closer look", "CLAIRE"]
)
with every:
    shelf.draw(board)
with tables:
    details.tables(board)
with closer:
    details.one_model(board)
with data:
    browse.draw(board)
