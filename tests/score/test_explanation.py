import json

import pytest

import clozeplaus
from clozeplaus import explanation
from clozeplaus.explanation import Explanation, Word

TEXT = "😀 Brush your [MASK] twice a day."


@pytest.mark.slow
def test_an_effect_is_what_deleting_the_word_does(cli, float32):
    fillers, models = ["teeth", "hair"], ["tuned-base"]
    arguments = ["-f", "teeth", "-f", "hair", "--title", "Dental care", "--model", *models]
    done = cli("score", TEXT, *arguments, "--explain", "--json")
    assert done.returncode == 0, done.stderr
    teeth, hair = json.loads(done.stdout)["fillers"]
    words = teeth["explanation"]
    assert sorted(one["text"] for one in words) == ["Brush", "a", "day", "twice", "your"]
    assert all(TEXT[one["start"] : one["end"]] == one["text"] for one in words)
    sizes = [abs(one["effect"]) for one in words]
    assert sizes == sorted(sizes, reverse=True)

    effects = {one["text"]: one for one in hair["explanation"] + hair["context_explanation"]}
    assert effects["Dental"]["field"] == "title"
    for word, text, title in [
        ("Dental", TEXT, "care"),
        ("day", "😀 Brush your ___ twice a.", "Dental care"),
    ]:
        without = clozeplaus.score(text, fillers, models, title=title).fillers[1].score
        assert effects[word]["effect"] == pytest.approx(hair["score"] - without, abs=1e-3)
    assert effects["Dental"]["effect"] < -0.1


def test_a_long_text_is_explained_near_its_blank_with_progress(monkeypatch):
    monkeypatch.setattr(explanation, "MAX_WORDS", 4)
    text, steps = "One two three four ___ five six __seven_ eight.", []
    result = clozeplaus.score(text, ["cups"], ["ngram-linear"])
    found = explanation.explain_result(
        {"text": text}, result, progress=lambda *at: steps.append(at[1:])
    ).explanations
    assert clozeplaus.explain(text, ["cups"], ["ngram-linear"]).explanations == found
    assert {word.text for word in found["cups"].effects} == {"three", "four", "five", "six"}
    assert "Only the 4 words nearest the blank" in found["cups"].summary()
    assert (steps[0], steps[-1]) == ((0, 4), (4, 4))


def test_deleting_a_word_makes_no_second_blank():
    word = Word("text", 2, 3, "a")
    assert explanation.item_without({"text": "__a_ ___."}, [word], ["x"]).sentence == "__ _ ______."


def test_the_summary_names_only_effects_that_can_be_seen():
    def summary(**effects):
        words = {Word("text", 0, 1, text): effect for text, effect in effects.items()}
        return Explanation(3.0, words, 0).summary()

    assert summary(oven=-1.2, pour=0.5, pan=0.2, a=0.04) == (
        "“oven” lowers the score most: without “oven” it would be 4.2. "
        "“pour” and “pan” raise the score most: without “pour” it would be 2.5."
    )
    assert summary(a=0.04) == "No single word moves the score by 0.1 or more."
