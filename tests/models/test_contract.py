"""Adding a kind of model as the manual says, what callers may pass, and how text is read."""

import hashlib
import re
import sys
from pathlib import Path

import pandas as pd
import pytest

import clozeplaus
from clozeplaus.errors import InputError
from clozeplaus.items import make_item
from clozeplaus.models import catalogue, registry, signals
from clozeplaus.models.contract import READING_VERSION
from clozeplaus.models.signals import ngrams, terms
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.preparation import as_scored
from clozeplaus.training import fitting

MANUAL = Path(__file__).parents[2] / "docs" / "development.md"


def test_the_worked_example_of_a_new_kind_of_model(tmp_path, monkeypatch, toy_claire):
    section = MANUAL.read_text("utf-8").partition("## Adding a kind of model")[2]
    module, row = re.findall(r"```python\n(.*?)```", section, re.DOTALL)[:2]
    (tmp_path / "repetition.py").write_text(module, "utf-8")
    monkeypatch.setattr(signals, "__path__", [*signals.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(registry, "KINDS", registry.KINDS | eval(f"{{{row}}}", vars(registry)))

    fitting.fit(fitting.own_model("repeats", "repetition", "", None, None))
    assert catalogue.entry("repeats").about.startswith("How often the text already uses")
    result = clozeplaus.score(
        "Peel the egg. Cut the egg on the ___.", ["egg", "board"], ["repeats"]
    )
    assert [one.models["repeats"].raw for one in result.fillers] == [2, 0]
    assert result.weights == {"repeats": 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([["Bake ___.", "Cut ___."]], "score_many"),
        ([pd.DataFrame({"sentence": ["Bake ___."]}), ["it"]], "not DataFrame"),
        (["Bake ___."], "no fillers"),
        (["Bake ___.", None], "list of strings"),
        (["Bake ___.", ["it", float("nan")]], "nan is not a string"),
        (["Bake ___.", ["it"], [3]], "models as a list of strings"),
    ],
)
def test_arguments_of_the_wrong_type(arguments, cause):
    with pytest.raises(InputError, match=cause):
        clozeplaus.score(*arguments)


def test_an_items_notes_reach_the_result_and_fillers_stay_as_typed():
    result = clozeplaus.score("Pour the milk into the ___.", ["Glass", "glass"], ["ngram-nb"])
    assert [one.text for one in result.fillers] == ["Glass", "glass"]
    assert "“Glass” as “glass”" in result.notes[0]
    assert "touches a word" in clozeplaus.score("eat a___.", ["pizza"], ["ngram-nb"]).notes[0]


def test_ngram_nb_keeps_its_verdict_and_orders_fillers_by_their_frequency():
    fillers = ["xqzvt", "volcano", "dog", "hair", "teeth"]
    result = clozeplaus.score("Brush your ___ twice a day.", fillers, ["ngram-nb"])
    found = sorted((one.models["ngram-nb"] for one in result.fillers), key=lambda one: one.raw)
    assert {one.verdict for one in found} == {"IMPLAUSIBLE"}
    shown = [round(one.score, 2) for one in found]
    assert shown == sorted(set(shown))


def test_a_change_in_how_text_is_read_needs_a_new_reading_version():
    """If this fails, stored scores are out of date: raise READING_VERSION and record both."""
    texts = [
        "3. ___ the\noven, e.g. now. Go.",
        "Mix. Stir in 1 tsp. ___ (...) and\u00a0mix.",
        "a___s",
    ]
    read = []
    for text in texts:
        item = as_scored(make_item(text, ["Glass  jar", "Paris", "it’s"], title="How to"))[0]
        passage = Passage.of(item)
        read += [passage.left, passage.right, *map(terms.words, terms.filled_texts(item))]
        read += [(passage.spelled(one), ngrams.phrase(item, one)) for one in item.fillers]
    assert (READING_VERSION, hashlib.sha256(repr(read).encode()).hexdigest()[:8]) == (2, "42e115b3")
