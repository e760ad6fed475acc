"""The Score page's request, its link, and the edits that the page makes to a text."""

from urllib.parse import parse_qs, urlencode

import pytest

from clozeplaus.datasets.examples import examples
from clozeplaus.ui.score.request import (
    Request,
    Wording,
    carried_over,
    from_query,
    is_small_edit,
    score_url,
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
    assert from_query(parse_qs(score_url(item).removeprefix("./?"))) == Request.of(item)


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
