import pytest
from hypothesis import given
from hypothesis import strategies as st

from clozeplaus.errors import InputError
from clozeplaus.items import Verdict, join_fillers, split_fillers, typed_item
from clozeplaus.results import format_score


@pytest.mark.parametrize("blank", ["___", "__________", "[MASK]", "<mask>", "[blank]", "[Blank]"])
def test_every_spelling_of_the_blank(blank):
    assert typed_item(f"Bake {blank} well.", ["it"]).sentence == "Bake ______ well."


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Mix well. Bake ___ now. Serve.", ("Mix well.", "Bake ______ now.", "Serve.")),
        ("3. Bake ___ at 1.5 bar.", ("", "3. Bake ______ at 1.5 bar.", "")),
        ("Add fruit, e.g. Gala ___. Stir!", ("", "Add fruit, e.g. Gala ______.", "Stir!")),
        ("Steps\r\n\r\n___ it\r\nDone", ("Steps", "______ it", "Done")),
        ("Wait. ___ it.", ("Wait.", "______ it.", "")),
    ],
)
def test_a_pasted_step_is_cut_around_the_blanks_sentence(text, parts):
    item = typed_item(text, ["x"])
    assert (item.previous, item.sentence, item.following) == parts


@pytest.mark.parametrize(
    ("text", "fillers", "cause"),
    [
        ("Bake it.", ["a"], "no blank"),
        ("Bake ___ in [MASK].", ["a"], "2 blanks"),
        ("Bake ___.", [], "no fillers"),
        ("Bake ___.", ["a", " a "], "“a” is given twice"),
        ("Bake ___.", ["a <mask>"], "holds a blank"),
        ("Bake ___.", ["a", " "], "Filler 2 is empty"),
        ("Bake ___.", "cake", "list of strings"),
        ("Bake ___.", list("abcdefghijklmnopqrstu"), "21 fillers"),
        ("Bake ___.", ["x" * 201], "201 characters"),
        ("Bake\0 ___.", ["a"], r"U\+0000"),
    ],
)
def test_bad_input_names_its_cause(text, fillers, cause):
    with pytest.raises(InputError, match=cause):
        typed_item(text, fillers)


@pytest.mark.parametrize(
    ("text", "fillers"),
    [
        ("a, b c ,,d\n", ["a", "b c", "d"]),
        ("salt, coarse\n\npepper", ["salt, coarse", "pepper"]),
        ('"salt, coarse", "hot" oil', ["salt, coarse", '"hot" oil']),
    ],
)
def test_typed_fillers(text, fillers):
    assert split_fillers(text) == fillers


@given(st.lists(st.text("ab ,", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=3))
def test_joined_fillers_split_back(fillers):
    assert split_fillers(join_fillers(fillers)) == fillers


@given(st.floats(1, 5) | st.sampled_from([2.5, 2.501, 3.999, 4.0]))
def test_a_shown_score_keeps_its_verdict(score):
    assert Verdict.of(float(format_score(score))) is Verdict.of(score)
    assert abs(float(format_score(score)) - score) <= 0.1 + 1e-9
