"""The words and gaps of a step that can be chosen as its blank."""

from hypothesis import given
from hypothesis import strategies as st

from clozeplaus.text.blanks import blank_out, fill_in
from clozeplaus.ui.score.step import span_of, split


@given(st.text("ab1 .,-'\n😀_(", max_size=25))
def test_the_pieces_are_the_whole_step(text):
    assert "".join(text[piece.start : piece.end] for piece in split(text)) == text


def test_every_word_and_gap_can_be_blanked_and_closed_again():
    step = "Don't stir 1.5 cups, 😀 then (wait).\nServe"
    blanked = []
    for piece in split(step):
        if piece.kind != "text":
            start, end = span_of([piece])
            blanked.append(blank_out(step, start, end))
            assert fill_in(blanked[-1], step[start:end]) == step
    assert blanked[:3] == [f"___ d{step[1:]}", f"___{step[5:]}", f"Don't ___{step[5:]}"]
    assert "Don't stir ___ cups, 😀 then (wait).\nServe" in blanked
    assert "Don't stir 1.5 cups ___, 😀 then (wait).\nServe" in blanked
    assert blanked[-1] == f"{step} ___"


def test_a_span_runs_from_word_to_word_and_a_sentence_gets_its_capital():
    step = "Pour the wet mix in."
    assert span_of(list(split(step))[2:9]) == (5, 16)
    assert fill_in("Stir. 2. [MASK] is done.", "the mix") == "Stir. 2. The mix is done."
    assert fill_in("Add 1 tsp. ___ now.", "salt") == "Add 1 tsp. salt now."
    assert blank_out("Stir. Is ready when brown.", 6, 6) == "Stir. ___ is ready when brown."
    assert blank_out("Paris is far.", 0, 0) == "___ Paris is far."
