"""The answer for a text with no blank: its words to click, and what could be clearer."""

from streamlit.delta_generator import DeltaGenerator

from clozeplaus.items import MAX_TEXT_LENGTH, check_text
from clozeplaus.ui import style
from clozeplaus.ui.score import picker
from clozeplaus.ui.score.request import Wording


def draw(wording: Wording, top: DeltaGenerator) -> None:
    check_text("text", wording.text, MAX_TEXT_LENGTH)
    with top:
        style.headline("What could be clearer?")
    picker.draw(wording.text, [], ())
