"""One text, one score: what the models are given, whichever way the text came in."""

import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from clozeplaus import scoring
from clozeplaus.formats.items import read_items
from clozeplaus.formats.writing import write_table
from clozeplaus.items import fillers_hint, make_item, split_at_commas, typed_item
from clozeplaus.preparation import as_scored, with_spaced_blank
from clozeplaus.studies import data, manage, scoring_jobs
from clozeplaus.text.sentences import sentence_spans

POTATOES = (
    "Peel two potatoes and cut them into cubes. ___ should be about an inch wide. "
    "Boil them for ten minutes."
)


@pytest.mark.parametrize(
    "marked",
    [
        "Dry the\n___ thoroughly with a clean towel.",
        "Dry the wet\r\n___ and put it\naway.",
        "Take the train to\nParis with ___.",
        "Stir in 1 tsp. ___ and mix well.",
        "Stir in 1 tsp.\n___ and 2 Tbsp. Dijon mustard.",
        "Grease a 9 in. (23 cm) ___.",
        "Ask Dr. Green, e.g. About ___ No. 2 in the U.S. Army.",
        "Add 1 tsp. |Stir the ___.",
        "Plug it in. |___ should glow.",
        "Heat to 350. |___ should be hot!  |Is it?",
        'Say "stop." |Wait (a minute.) |Go.',
        "1. Mix the flour\n|2. bake ___\n|3) eat",
        "Step 1. Mix. |Step 2. Bake ___.",
        "You need:\n|- flour\n|* ___\n|• salt",
        "Wash the dishes\n|Dry the ___\n\n|put them away",
    ],
)
def test_sentences_end_at_the_bars(marked):
    text = marked.replace("|", "")
    found = [text[start:end] for start, end in sentence_spans(text)]
    assert found == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("text", "filler", "read"),
    [
        ("Pour the milk into the ___.", "Glass", "glass"),
        ("Pour the milk into ___.", "A tall glass", "a tall glass"),
        ("Season with ___.", "Basil", "basil"),
        ("Roast the ___.", "Turkey", "turkey"),
        *(("Fly to ___.", name, name) for name in ("Paris", "Turkey", "New York", "Japan")),
        *(("Plug in the ___.", name, name) for name in ("USB", "iPhone", "T-shirt", "Xbox")),
        ("Click the ___ button.", "Start", "Start"),
        ("Open it in Paint, then close ___.", "Paint", "Paint"),
        ("How to Clean Stained ___", "Glass", "Glass"),
    ],
)
def test_a_lists_capital_is_undone_with_a_note_and_a_names_is_kept(text, filler, read):
    item, notes = as_scored(make_item(text, [filler]))
    assert item.fillers == (read,)
    assert [f"“{filler}” as “{read}”" in note for note in notes] == [True] * (filler != read)


@pytest.mark.parametrize(
    ("text", "mended"),
    [("I eat a___.", "I eat a ___."), ("Eat[MASK]now", "Eat [MASK] now")]
    + [(text, text) for text in ("A (___)-like ___’s", "吃___吧")],
)
def test_a_blank_that_touches_a_word_is_offered_a_space(text, mended):
    assert with_spaced_blank(text) == mended


def test_the_notes_say_that_the_blank_touches_a_word():
    item, (note,) = as_scored(make_item("I eat a___.", ["pizza"]))
    assert item.sentence == "I eat a______."
    assert "write “a ___.”" in note


def test_lines_with_commas_get_a_hint():
    assert "“teeth, hair” is read as one" in fillers_hint("teeth, hair\ndog, tongue")
    assert split_at_commas("teeth, hair\ndog, tongue") == ["teeth", "hair", "dog", "tongue"]
    assert fillers_hint("teeth, hair") is fillers_hint("teeth\nhair") is None


WORDS = ["Stir", "the", "milk", "1 tsp.", "9 in.", "well.", "Paris", "2.", "-", "Go!", "cafe\u0301"]
sides = st.lists(
    st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", " ", "\n", "\r\n", "\n\n", "\xa0"])),
    max_size=8,
).map(lambda pairs: "".join(map("".join, pairs)))
texts = st.builds("{}{} {}".format, sides, st.sampled_from(["___", "[MASK]"]), sides)
fillers = st.lists(
    st.sampled_from(["glass", "Glass", "each piece", "USB"]), min_size=1, max_size=3, unique=True
)


def through_a_file(text, fillers, previous, suffix=".csv"):
    row = {"sentence": text, "fillers": json.dumps(fillers), "previous": previous}
    return read_items(write_table([row], suffix))[0]


@settings(max_examples=300)
@given(texts, fillers, sides)
def test_models_are_given_the_same_item_pasted_or_from_a_file(text, fillers, previous):
    pasted, notes = as_scored(typed_item(text, fillers, previous=previous))
    filed, filed_notes = as_scored(through_a_file(text, fillers, previous))
    assert (vars(filed) | {"id": ""}, filed_notes) == (vars(pasted), notes)


@pytest.mark.slow
@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(texts, fillers, sides, st.sampled_from([".csv", ".xlsx", ".jsonl"]))
@example(POTATOES, ["each piece"], "", ".csv")
def test_an_item_scores_the_same_through_score_a_file_and_a_study(
    float32, text, fillers, previous, suffix
):
    pasted = [one.score for one in scoring.score(text, fillers, previous=previous).fillers]
    item = through_a_file(text, fillers, previous, suffix)
    filed = [one.score for one in scoring.score_items([item])[0].fillers]
    study = manage.create(f"Study {len(manage.list_studies())}")
    manage.add_items(study, [item])
    scoring_jobs.score_study(study)
    stored = data.load(study).scores.query("model == 'ensemble'").sort_values("filler_id")
    assert filed == pytest.approx(pasted, abs=1e-4)
    assert stored["score"].tolist() == pytest.approx(pasted, abs=1e-4)


@pytest.mark.slow
def test_a_capitalised_filler_scores_as_the_plain_one_and_keeps_its_text():
    result = scoring.score("Pour the milk into the ___.", ["glass", "Glass"])
    plain, capitalised = result.fillers
    assert (capitalised.text, capitalised.score) == ("Glass", pytest.approx(plain.score, abs=0.01))
    assert any("“Glass” as “glass”" in note for note in result.notes)
