"""Sentences with no blank: last words, fragments and pairs."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clozeplaus.errors import InputError
from clozeplaus.formats import blanks
from clozeplaus.formats.options import ANY_SCALE, Question
from clozeplaus.items import BLANK
from tests.formats.reading import content, read, texts

LAST_WORDS = {
    "last-word-stop.csv": [
        ("She opened the window and took a ___", "deep"),
        ("He baked the bread in ___", "an oven."),
    ],
    "last-word-bracket.csv": [("Add the salt (___).", "optional")],
    "comprehension-answer.csv": [
        ("The cook stirred the ___.", "soup"),
        ("The boy kicked the ___.", "ball"),
    ],
    "ibex-comma.csv": [("Before you ride, pump up the ___.", "tire")],
    content("last-word-appends.csv").decode().partition("Put the")[0]: [
        ("She poured the tea into a ___.", "cup"),
        ("He locked the ___.", "door"),
        ("She fed the ___ yesterday.", "cat"),
    ],
    "sentence,question,answer\nThe cook stirred the soup.,Who stirred it?,The cook": [
        ("The cook stirred the ___.", "soup")
    ],
    'sentence\n"It costs $1,250.50."\nAdd 1/2.\nHe said “stop”!\nUse 50%\nCall the dog\'s vet\n': [
        ("It costs ___.", "$1,250.50"),
        ("Add ___.", "1/2"),
        ("He said “___”!", "stop"),
        ("Use ___", "50%"),
        ("Call the dog's ___", "vet"),
    ],
    "sentence\nPump up the tire.\nPump up the bell.": [("Pump up the ___.", "tire", "bell")],
    "sentence,fillers\nPump up the tire.,bell|tire": [("Pump up the ___.", "bell", "tire")],
    "sentence,filler\nPump up the tire.,bell\nPump up the tire.,tire": [
        ("Pump up the ___.", "bell", "tire")
    ],
    "sentence,fillers\nPump up the…,tire\nPump up the.,bell\nThe dog chased the,dog": [
        ("Pump up the ___", "tire"),
        ("Pump up the ___.", "bell"),
        ("The dog chased the ___", "dog"),
    ],
    "sentence,fillers\nDrop in a tea bag.,bag|tea bag": [("Drop in a ___.", "bag", "tea bag")],
    'sentence\n"It was -5."\n"Use #2."\nSee example.org.\nWait%2Cthen go.': [
        ("It was ___.", "-5"),
        ("Use ___.", "#2"),
        ("See ___.", "example.org"),
        ("Wait,then ___.", "go"),
    ],
    "sentence,compQ,answer\nThe cook ran home.,Who ran?,cook": [("The cook ran ___.", "home")],
    "sentence,target\nPut the BLANK0 on it.,lid": [("Put the ___ on it.", "lid")],
}


@pytest.mark.parametrize("source", LAST_WORDS)
def test_last_words(source):
    assert texts(read(source, last_word=True)) == LAST_WORDS[source]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("last-word-appends.csv", "one fault.*\nRow 5, column “sentence”: The text has 2 blanks"),
        ("fragments-only.csv", "Row 2, column “sentence”: This breaks off.*--own-word"),
        ("sentence,target\nHe locked the door.,key", "none of its fillers stands in it"),
        ("sentence,target\nA cat saw a cat there.,cat", "stand in several places"),
    ],
)
def test_a_last_word_is_not_guessed(source, cause):
    with pytest.raises(InputError, match=cause):
        read(source, last_word=True)


def test_the_last_word_is_the_blank_only_on_request():
    with pytest.raises(InputError, match="--last-word"):
        read("sentence,fillers\nPump up the tire.,tire|chain")


@pytest.mark.parametrize("last_word", [False, True])
def test_fragments_are_for_raters_to_complete(last_word):
    assert texts(read("fragments-only.csv", own_word=True, last_word=last_word)) == [
        ("Before the ride she pumped up the ___",),
        ("He could not read without his ___",),
    ]


def test_fragments_are_refused_elsewhere_with_the_right_advice():
    with pytest.raises(InputError, match="--own-word") as caught:
        read("fragments-only.csv")
    assert "--last-word" not in str(caught.value)


MEANS = """Sentence,Plausibility,Score,ItemNum
The baker sliced the loaf.,Plausible,6.5,7
The nurse is helping the patient.,Plausible,6.9,8
The baker sliced the cloud.,Implausible,1.25,7
The patient is helping the nurse.,Implausible,3,8
"""
PAIRS = [
    ("The baker sliced the ___.", "loaf", "cloud"),
    ("The ___.", "nurse is helping the patient", "patient is helping the nurse"),
]


def test_sentences_that_share_an_id_are_a_pair_and_their_means_are_gold():
    found = read(MEANS, pairs=True, scale=ANY_SCALE)
    assert texts(found) == PAIRS
    assert [(one.id, one.gold) for one in found.items] == [("7", (6.5, 1.25)), ("8", (6.9, 3))]
    assert found.items[1].filler_columns == (("Plausibility", ("Plausible", "Implausible")),)
    assert found.rating_options is None


def test_a_file_of_pairs_may_hold_its_ratings():
    header, *rows = MEANS.replace(".5,", ",").replace(".9,", ",").replace(".25,", ",").splitlines()
    lines = [f"id,WorkerId,{header}"]
    lines += (f"{who}{n},{who},{row}" for who in "AB" for n, row in enumerate(rows))
    found = read("\n".join(lines), pairs=True)
    assert texts(found) == PAIRS
    assert [(one.id, one.gold) for one in found.items] == [("7", ()), ("8", ())]
    assert set(found.rating_options.columns) == {("item", "ItemNum"), ("sentence", "Sentence")}


@pytest.mark.parametrize(
    ("good", "bad", "conditions"),
    [
        ("sentence_good", "sentence_bad", ("good", "bad")),
        ("Plausible", "Implausible", ("good", "bad")),
        ("sentence", "bad_sentence", ("good", "bad")),
        ("sent0", "sent1", ("sent0", "sent1")),
    ],
)
def test_a_pair_in_two_columns(good, bad, conditions):
    sentences = [("These cats sleep.", "These cats sleeps."), ("No change.", "No change.")]
    records = [{good: one, bad: other, "UID": "verbs", "pairID": "0"} for one, other in sentences]
    source = "\n".join(map(json.dumps, records))
    found = read(source, pairs=True)
    assert texts(found) == [("These cats ___.", "sleep", "sleeps")]
    assert found.items[0].filler_columns == (("condition", conditions),)
    assert (found.items[0].id, found.items[0].columns) == ("0", (("UID", "verbs"),))
    assert "Line 2" in found.notes[-1]
    assert "Left out" in found.notes[-1]
    with pytest.raises(Question, match="--pairs"):
        read(source)


def test_spaces_are_no_difference_in_a_pair():
    assert (
        texts(read(MEANS.replace("baker s", "baker\xa0 s", 1), pairs=True, scale=ANY_SCALE))
        == PAIRS
    )


@pytest.mark.parametrize("heading", ["rating", "score"])
def test_ratings_that_are_all_1_are_no_marks(heading):
    source = f"item,sentence,rater,{heading}\n7,He ate the cloth.,A,1\n7,He ate the pie.,A,1"
    assert read(source, pairs=True).rating_options


def test_pairs_are_offered_and_not_assumed():
    with pytest.raises(Question, match="--pairs") as caught:
        read(MEANS)
    assert caught.value.answers[0].switch == "pairs"


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["He did go.", "He did not go."], ("He did ___.", ["go", "not go"])),
        (["He ate.", "He ate it."], ("He ___.", ["ate", "ate it"])),
        (["Eat an egg now.", "Eat a rock now."], ("Eat ___ now.", ["an egg", "a rock"])),
        (["Cats purr.", "Cars purr.", "Cups purr."], ("___ purr.", ["Cats", "Cars", "Cups"])),
        (["It's Jo's dog.", "It's Jo's cat's dog."], ("It's Jo's ___.", ["dog", "cat's dog"])),
    ],
)
def test_the_blank_runs_from_the_first_to_the_last_differing_word(sentences, expected):
    frame, stretches = blanks.differing(sentences)
    assert (frame.replace(BLANK, "___"), stretches) == expected


@given(
    st.lists(st.text("ab ,.'1", min_size=1).map(str.strip).filter(bool), min_size=2, unique=True)
)
def test_each_stretch_gives_back_its_sentence(sentences):
    frame, stretches = blanks.differing(sentences)
    assert [frame.replace(BLANK, one) for one in stretches] == sentences
    assert all(one and one == one.strip() for one in stretches)
