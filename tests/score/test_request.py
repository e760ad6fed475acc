"""The Score page's request, its link, and the edits that the page makes to a text."""

from urllib.parse import parse_qs, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clozeplaus.datasets.examples import examples
from clozeplaus.text.blanks import blank_out, fill_in
from clozeplaus.ui import links
from clozeplaus.ui.score import pieces
from clozeplaus.ui.score.request import (
    Request,
    Wording,
    carried_over,
    from_query,
    is_small_edit,
    to_query,
)

POUR = "Pour ___ into a greased loaf pan."


def through_a_link(query):
    return from_query(parse_qs(urlencode(query, doseq=True), keep_blank_values=True))


@pytest.mark.parametrize(
    "asked",
    [
        Request(Wording("Let cool & serve.")),
        Request(Wording(POUR, "Tea", following="a=b"), ("salt, pepper",), ("surprisal:a/b", "x")),
        Request(Wording(POUR), ("a", "b"), (), "", Wording("Tip ___ in.", previous="Stir.")),
    ],
)
def test_a_link_reopens_the_whole_request(asked):
    assert through_a_link(to_query(asked)) == asked


def test_a_link_made_by_the_release_opens_with_the_default_models():
    link = "text=Let+______+steep.&filler=the+tea&filler=it&title=Tea&previous=Heat+it."
    wording = Wording("Let ___ steep.", "Tea", previous="Heat it.")
    assert from_query(parse_qs(link)) == Request(wording, ("the tea", "it"))
    item = examples()[0]
    assert through_a_link(links.query(item)) == Request(Wording.of(item), item.fillers)


@pytest.mark.parametrize(
    ("new", "small"),
    [
        ("Pour ___ into a loaf pan.", True),
        ("pour [MASK] into a buttered cake pan", True),
        ("Pour the batter into a greased ___.", True),
        (f"Grease the pan with butter or oil, and dust it with flour. {POUR}", True),
        ("Brush your ___ twice a day.", False),
        ("Pour the milk into the ___.", False),
        ("Pour ___.", False),
        ("___", False),
    ],
)
def test_small_edits_are_told_from_new_texts(new, small):
    assert is_small_edit(POUR, new) is small


@pytest.mark.parametrize(
    ("typed", "merged"),
    [
        ("Let cool for ten minutes.", "Let the cake cool for ten minutes."),
        ("Stop. Let cool for five minutes.", "Stop. Let the cake cool for five minutes."),
        ("Leave to rest for ten minutes.", None),
        ("Paint the fence.", None),
    ],
)
def test_a_rewrite_is_carried_over_to_what_was_typed_meanwhile(typed, merged):
    old = "Let cool for ten minutes."
    assert carried_over(old, "Let the cake cool for ten minutes.", typed) == merged


def test_no_example_counts_as_an_edit_of_another():
    sentences = [item.sentence for item in examples()]
    alike = [(a, b) for a in sentences for b in sentences if a != b and is_small_edit(a, b)]
    assert alike == []


@given(st.text("ab1 .,-'\n😀_(", max_size=25))
def test_the_pieces_are_the_whole_step(text):
    assert "".join(text[piece.start : piece.end] for piece in pieces.split(text)) == text


def test_every_word_and_gap_can_be_blanked_and_closed_again():
    step = "Don't stir 1.5 cups, 😀 then (wait).\nServe"
    blanked = []
    for piece in pieces.split(step):
        if piece.kind != "text":
            start, end = pieces.span_of([piece])
            blanked.append(blank_out(step, start, end))
            assert fill_in(blanked[-1], step[start:end]) == step
    assert blanked[:3] == [f"___ d{step[1:]}", f"___{step[5:]}", f"Don't ___{step[5:]}"]
    assert "Don't stir ___ cups, 😀 then (wait).\nServe" in blanked
    assert "Don't stir 1.5 cups ___, 😀 then (wait).\nServe" in blanked
    assert blanked[-1] == f"{step} ___"


def test_a_span_runs_from_word_to_word_and_a_sentence_gets_its_capital():
    step = "Pour the wet mix in."
    assert pieces.span_of(list(pieces.split(step))[2:9]) == (5, 16)
    assert fill_in("Stir. 2. [MASK] is done.", "the mix") == "Stir. 2. The mix is done."
    assert fill_in("Add 1 tsp. ___ now.", "salt") == "Add 1 tsp. salt now."
    assert blank_out("Stir. Is ready when brown.", 6, 6) == "Stir. ___ is ready when brown."
    assert blank_out("Paris is far.", 0, 0) == "___ Paris is far."
